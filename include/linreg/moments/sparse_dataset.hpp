#pragma once

// The door for sparse X. Solvers see compressed columns of doubles: the caller's own, or one copy of its entries.

#include <Eigen/SparseCore>
#include <concepts>
#include <string_view>
#include <type_traits>

#include "linreg/moments/dataset.hpp"

namespace linreg::detail {

using SparseColumns = Eigen::SparseMatrix<double>;

template <class Scalar>
struct SparseDataset {
  std::string_view who;
  const SparseColumns* X = nullptr;
  View<Scalar> Y;
  Weights<Scalar> weights;

  [[nodiscard]] Index rows() const { return X->rows(); }
  [[nodiscard]] Index features() const { return X->cols(); }
  [[nodiscard]] Index targets() const { return Y.columns; }

  /// Column j's entries are numbered from first(j) up to first(j + 1).
  [[nodiscard]] Index first(Index j) const { return X->outerIndexPtr()[j]; }
  [[nodiscard]] Index row(Index entry) const { return X->innerIndexPtr()[entry]; }
  [[nodiscard]] double value(Index entry) const { return X->valuePtr()[entry]; }

  /// The same rows without X.
  [[nodiscard]] Dataset<Scalar> targets_only() const { return {who, {nullptr, rows(), 0}, Y, weights}; }

  void check_not_empty() const { targets_only().check_not_empty(); }

  void check_values() const {
    for (Index j = 0; j < features(); ++j) {
      for (Index entry = first(j); entry < first(j + 1); ++entry) {
        if (!is_finite(value(entry)) && weights.counts(row(entry)))
          fail_not_finite(who, join({"X(", row(entry), ", ", j, ")"}), value(entry));
      }
    }
    targets_only().check_values();
  }
};

template <class Scalar>
class SparseArguments {
 public:
  template <class XType, class YType, class WType>
  SparseArguments(std::string_view who, const XType& X, const YType& y, const WType& weights)
      : rest_(who, Expanded<Scalar>{{nullptr, X.rows(), 0}}, y, weights),
        data_{who, &copy_, rest_.data().Y, rest_.data().weights} {
    if constexpr (std::same_as<XType, SparseColumns>) {
      if (X.isCompressed()) data_.X = &X;
    }
    if (data_.X == &copy_) {
      copy_ = X.template cast<double>();
      copy_.makeCompressed();
    }
  }

  [[nodiscard]] const SparseDataset<Scalar>& data() const { return data_; }

 private:
  Arguments<Scalar> rest_;
  SparseColumns copy_;
  SparseDataset<Scalar> data_;
};

template <class XType>
using ArgumentsFor = std::conditional_t<Sparse<XType>, SparseArguments<ScalarOf<XType>>, Arguments<ScalarOf<XType>>>;

}  // namespace linreg::detail
