#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "linreg/features/map_values.hpp"
#include "linreg/features/transformer.hpp"

namespace linreg {

class FittedOneHotEncoder;

/// Treats each column as category codes, and gives each of its levels, in increasing order, a column of 0 and 1.
struct OneHotEncoder {
  bool drop_first = false;      ///< Leaves out each column's lowest level, which becomes the reference.
  bool ignore_unknown = false;  ///< A level that the fit did not see gives all zeros, and not an error.

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] FittedOneHotEncoder fit(const XType& X, const WType& weights = {}) const;

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_transform(const XType& X, const WType& weights = {}) const {
    return fit(X, weights).transform(X);
  }
};

class FittedOneHotEncoder {
 public:
  using Levels = std::vector<std::vector<double>>;

  /// Each column has at least one level, and they rise.
  FittedOneHotEncoder(const OneHotEncoder& settings, Levels levels) : settings_(settings), levels_(std::move(levels)) {
    if (levels_.empty()) detail::fail<ShapeError>(name, "X has no columns; at least one is needed");
    for (const std::vector<double>& own : levels_) {
      if (own.empty() || std::ranges::adjacent_find(own, std::greater_equal<>{}) != own.end()) {
        detail::fail<SettingError>(name, "each column needs at least one level, and they must rise");
      }
      first_outputs_.push_back(outputs() + std::ssize(own) - dropped());
    }
  }

  [[nodiscard]] OneHotEncoder settings() const { return settings_; }

  /// Each column's levels, in increasing order.
  [[nodiscard]] const Levels& levels() const& { return levels_; }
  [[nodiscard]] Levels levels() && { return std::move(levels_); }

  [[nodiscard]] Index outputs() const { return first_outputs_.back(); }

  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    using Scalar = detail::ScalarOf<XType>;
    const detail::Buffer<Index> hot = hot_columns(detail::Input<Scalar>(name, X).view());
    const Index n = hot.size() / std::ssize(levels_);
    Matrix<Scalar> out = detail::allocate_matrix<Scalar>(name, n, outputs());
    const Index tasks = detail::task_count(out.size(), n);
    detail::parallel_for(tasks, [&](Index task) {
      const detail::Span rows = detail::Span{0, n}.piece(task, tasks);
      for (Index j = 0; j < outputs(); ++j) std::fill_n(out.col(j).data() + rows.first, rows.size(), Scalar{0});
      for (Index j = 0; j < std::ssize(levels_); ++j) {
        for (Index i = rows.first; i < rows.end; ++i) {
          if (hot[j * n + i] != none) out(i, hot[j * n + i]) = 1;
        }
      }
    });
    return out;
  }

  /// The same matrix, holding only its ones.
  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform_sparse(const XType& X) const {
    using Scalar = detail::ScalarOf<XType>;
    const detail::Buffer<Index> hot = hot_columns(detail::Input<Scalar>(name, X).view());
    if (hot.size() > std::numeric_limits<int>::max()) {
      detail::fail<LimitError>(name, "X has ", hot.size(), " values, and a sparse matrix holds fewer than 2^31");
    }
    const Index n = hot.size() / std::ssize(levels_);
    Eigen::VectorXi counts = Eigen::VectorXi::Zero(outputs());
    for (const Index column : hot) {
      if (column != none) ++counts(column);
    }
    Eigen::SparseMatrix<Scalar> out(n, outputs());
    if (outputs() > 0) out.reserve(counts);
    for (Index k = 0; k < hot.size(); ++k) {
      if (hot[k] != none) out.insert(k % n, hot[k]) = 1;
    }
    out.makeCompressed();
    return out;
  }

  /// Names such as `colour=2`.
  [[nodiscard]] Names names(const Names& inputs) const {
    detail::check_names(name, inputs, std::ssize(levels_));
    Names all;
    for (std::size_t j = 0; j < levels_.size(); ++j) {
      for (std::size_t k = settings_.drop_first ? 1 : 0; k < levels_[j].size(); ++k) {
        all.push_back(inputs[j] + "=" + detail::spell_exactly(levels_[j][k]));
      }
    }
    return all;
  }

 private:
  friend struct OneHotEncoder;
  static constexpr const char* name = "OneHotEncoder";
  static constexpr Index none = -1;

  template <class Scalar>
  static Levels levels_of(const detail::Dataset<Scalar>& data) {
    data.check_not_empty();
    Levels all(static_cast<std::size_t>(data.features()));
    const auto find_levels = [&](Index j) {
      std::unordered_set<double> seen;
      // Most values have just been seen, and comparing takes a fifth of the time of hashing.
      std::array<std::uint64_t, 256> recent{};
      recent.fill(detail::infinity_bits);
      for (Index i = 0; i < data.rows(); ++i) {
        if (!data.weights.counts(i)) continue;
        const double value = code(data.X, i, j);
        const auto bits = std::bit_cast<std::uint64_t>(value);
        if (std::exchange(recent[bits * 0x9e3779b97f4a7c15 >> 56U], bits) != bits) seen.insert(value);
      }
      std::vector<double>& levels = all[static_cast<std::size_t>(j)];
      levels.assign(seen.begin(), seen.end());
      std::ranges::sort(levels);
    };
    detail::parallel_for(data.features(), find_levels, detail::task_count(data.rows() * data.features(), 2) > 1);
    return all;
  }

  [[nodiscard]] Index dropped() const { return settings_.drop_first ? 1 : 0; }

  template <class Scalar>
  static double code(detail::View<Scalar> X, Index i, Index j) {
    if (!detail::is_finite(X(i, j))) detail::fail_on_value(name, X(i, j), i, j, "a level must be finite");
    return X(i, j);
  }

  /// The output column of each value, or `none`, stored by columns. An unknown level is found here, before the
  /// result is allocated.
  template <class Scalar>
  [[nodiscard]] detail::Buffer<Index> hot_columns(detail::View<Scalar> X) const {
    detail::check_columns(name, "X", X.columns, std::ssize(levels_));
    detail::Buffer<Index> hot(X.rows * X.columns);
    const Index tasks = detail::task_count(hot.size(), X.rows);
    detail::parallel_for(tasks, [&](Index task) {
      const detail::Span rows = detail::Span{0, X.rows}.piece(task, tasks);
      for (Index j = 0; j < X.columns; ++j) {
        for (Index i = rows.first; i < rows.end; ++i) hot[j * X.rows + i] = hot_column(code(X, i, j), i, j);
      }
    });
    return hot;
  }

  [[nodiscard]] Index hot_column(double value, Index i, Index j) const {
    const std::vector<double>& levels = levels_[static_cast<std::size_t>(j)];
    // Codes are usually consecutive whole numbers, which need no search.
    const double guess = std::clamp(value - levels.front(), 0.0, static_cast<double>(levels.size() - 1));
    auto found = levels.begin() + static_cast<Index>(guess);
    if (*found != value) found = std::ranges::lower_bound(levels, value);
    if (found == levels.end() || *found != value) {
      if (settings_.ignore_unknown) return none;
      detail::fail<DataError>(name, "X(", i, ", ", j, ") is ", detail::spell_exactly(value),
                              ", a level that the fit did not see; set ignore_unknown to encode it as zeros");
    }
    const Index kept = found - levels.begin() - dropped();
    return kept < 0 ? none : first_outputs_[static_cast<std::size_t>(j)] + kept;
  }

  OneHotEncoder settings_;
  Levels levels_;
  std::vector<Index> first_outputs_{0};
};

template <Numbers XType, RowWeights WType>
FittedOneHotEncoder OneHotEncoder::fit(const XType& X, const WType& weights) const {
  using Scalar = detail::ScalarOf<XType>;
  return {*this, FittedOneHotEncoder::levels_of(
                     detail::Arguments<Scalar>(FittedOneHotEncoder::name, X, detail::NoTargets{}, weights).data())};
}

}  // namespace linreg
