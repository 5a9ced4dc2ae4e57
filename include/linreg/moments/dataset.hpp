#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include "linreg/core/checks.hpp"
#include "linreg/core/input.hpp"
#include "linreg/moments/expansion.hpp"
#include "linreg/moments/weights.hpp"

namespace linreg::detail {

/// Rows whose shapes and weights have been checked. Its columns are the features, then the targets.
template <class Scalar>
struct Dataset {
  std::string_view who;  ///< The public name that errors are reported under.
  View<Scalar> X;
  View<Scalar> Y{};
  Weights<Scalar> weights{.values = {}, .positive = X.rows};
  std::string_view x_name = "X";
  std::string_view y_name = "y";
  const Dataset* origin = nullptr;  ///< The caller's own data, if these values were derived from it.

  const Expansion<Scalar>* expansion = nullptr;  ///< If set, the features are a window of this, made from X.
  Span window{};

  [[nodiscard]] Index rows() const { return X.rows; }
  [[nodiscard]] Index features() const { return expansion == nullptr ? X.columns : window.size(); }
  [[nodiscard]] Index targets() const { return Y.columns; }
  [[nodiscard]] Index columns() const { return features() + targets(); }

  [[nodiscard]] Derived derive(Index i, Index j) const {
    return expansion->derive([&](Index k) -> double { return X(i, k); }, window.first + j);
  }

  [[nodiscard]] double value(Index i, Index j) const {
    if (j >= features()) return Y(i, j - features());
    return expansion == nullptr ? X(i, j) : derive(i, j).value;
  }

  /// The same rows with only some of the columns.
  [[nodiscard]] Dataset band(Span span) const {
    const Span own{std::min(span.first, features()), std::min(span.end, features())};
    Dataset part = *this;
    part.Y = Y.middle_columns(span.first - own.first, span.size() - own.size());
    part.window = {window.first + own.first, window.first + own.end};
    if (expansion == nullptr) part.X = X.middle_columns(own.first, own.size());
    return part;
  }

  /// The same rows without X.
  [[nodiscard]] Dataset targets_only() const { return {who, X.middle_columns(0, 0), Y, weights}; }

  /// Throws unless some row counts.
  void check_not_empty() const {
    check_has_rows(who, x_name, rows());
    if (weights.positive == 0) fail<DataError>(who, "weights are all 0; at least one must be positive");
  }

  /// Throws for the first value that is not finite. Call it once a sum has shown that there may be one.
  void check_values() const {
    if (origin != nullptr) origin->check_values();
    check_finite(who, x_name, X, weights.values);
    check_finite(who, y_name, Y, weights.values);
    for (Index i = 0; expansion != nullptr && i < rows(); ++i) {
      for (Index j = 0; weights.counts(i) && j < features(); ++j) {
        if (is_finite(static_cast<Scalar>(value(i, j)))) continue;
        fail<DataError>(who, "derived column ", j, " overflows in row ", i, "; scale X before expanding it");
      }
    }
  }
};

/// Stands for y where a call has none.
using NoTargets = Unweighted;

/// The arguments of a call as a Dataset, with the storage for any that had to be converted.
template <class Scalar>
class Arguments {
 public:
  template <class XType, class YType = NoTargets, class WType = Unweighted>
  Arguments(std::string_view who, const XType& X, const YType& y = {}, const WType& weights = {})
      : X_(who, X), y_(who, y), weights_(who, weights), data_{who, X_.view()} {
    if constexpr (!Sample<XType>) {
      data_ = Dataset<Scalar>{.who = who, .X = X.X, .expansion = X.expansion};
      if (X.expansion != nullptr) data_.window = {0, X.expansion->outputs()};
    }
    if constexpr (!std::same_as<YType, NoTargets>) {
      data_.Y = targets_of<YType> == 1 ? y_.column() : y_.view();
      check_same_rows(who, "y", data_.Y.rows, "X", data_.rows());
      if (data_.rows() > 0 && data_.targets() == 0) fail<ShapeError>(who, "y has no columns; at least one is needed");
    }
    if constexpr (!std::same_as<WType, Unweighted>) {
      data_.weights = check_weights(who, weights_.column(), "X", data_.rows());
    }
  }

  [[nodiscard]] const Dataset<Scalar>& data() const { return data_; }

 private:
  Input<Scalar> X_;
  Input<Scalar> y_;
  Input<Scalar> weights_;
  Dataset<Scalar> data_;
};

}  // namespace linreg::detail
