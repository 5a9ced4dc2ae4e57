#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "linreg/moments/moments.hpp"
#include "linreg/moments/row_subsets.hpp"

namespace linreg {
namespace detail {

/// 32 bits that look random, and are the same for a number on every platform.
inline std::uint64_t scrambled(std::uint64_t number) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  number *= golden_ratio;
  return (number ^ (number >> 32U)) * golden_ratio >> 32U;
}

}  // namespace detail

/// A Moments for each fold of a cross-validation, so that RidgeCV, LassoCV and ElasticNetCV can tune on a stream.
/// If a call throws, nothing was added.
template <std::floating_point Scalar = double, int Targets = 1>
class FoldMoments {
 public:
  using Fold = Moments<Scalar, Eigen::Dynamic, Targets>;

  explicit FoldMoments(Index features, Index folds = 5, Index targets = Targets) {
    detail::check_setting(folds >= 2, name, "folds", static_cast<double>(folds), "at least 2");
    const Fold none(features, targets);
    detail::check_memory(name, 3 * folds, detail::square(features + targets + 8), sizeof(detail::Wider<Scalar>));
    folds_.assign(static_cast<std::size_t>(folds), none);
  }

  /// The fold that `add` gives to a row, counted from the first row that it was passed. Each run of `size()` rows
  /// has one in every fold, from a scrambled start, so that no period in the data lines up with the folds.
  [[nodiscard]] Index fold_of(std::int64_t row) const {
    const std::uint64_t start = detail::scrambled(static_cast<std::uint64_t>(row / size()));
    return static_cast<Index>((row + static_cast<std::int64_t>(start)) % size());
  }

  /// Deals a batch out among the folds.
  template <Numbers XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  void add(const XType& X, const YType& y, const WType& weights = {}) {
    const detail::Arguments<Scalar> arguments(name, X, y, weights);
    const detail::Dataset<Scalar>& data = arguments.data();
    if (data.rows() == 0) return;
    detail::check_columns(name, "X", data.features(), features());
    detail::check_columns(name, "y", data.targets(), targets());
    std::vector<Rows> rows(folds_.size());
    std::vector<double> log_weights(folds_.size());
    for (Index i = 0; i < data.rows(); ++i) {
      if (!data.weights.counts(i)) continue;
      const auto k = static_cast<std::size_t>(fold_of(dealt_ + i));
      rows[k].push_back(i);
      if (data.weights.given()) log_weights[k] += std::log(static_cast<double>(data.weights.values(i)));
    }
    std::vector<typename Fold::Sums> sums(folds_.size());
    const auto sum = [&](Index fold) {
      const auto k = static_cast<std::size_t>(fold);
      sums[k] = detail::sum_products_of_rows<detail::Wider<Scalar>>(data, rows[k], true);
    };
    detail::parallel_for(size(), sum, detail::task_count(data.rows() * data.columns(), 2) > 1);
    for (std::size_t k = 0; k < folds_.size(); ++k) {
      if (!rows[k].empty()) folds_[k].merge({detail::Checked{}, std::move(sums[k]), log_weights[k]});
    }
    dealt_ += data.rows();
  }

  /// Adds the folds of `other` to these, each to its own.
  void merge(const FoldMoments& other) {
    detail::check_count(name, "other", other.size(), size(), "fold");
    for (Index k = 0; k < size(); ++k) (*this)[k].merge(other[k]);
  }

  /// A fold. Add to it directly to choose the rows' folds yourself.
  [[nodiscard]] Fold& operator[](Index k) & { return folds_[checked(k)]; }
  [[nodiscard]] const Fold& operator[](Index k) const& { return folds_[checked(k)]; }
  [[nodiscard]] Fold operator[](Index k) && { return std::move(folds_[checked(k)]); }

  [[nodiscard]] Index size() const { return std::ssize(folds_); }
  [[nodiscard]] Index features() const { return folds_[0].features(); }
  [[nodiscard]] Index targets() const { return folds_[0].targets(); }

  /// The Moments of all rows.
  [[nodiscard]] Fold total() const {
    Fold all(features(), targets());
    for (const Fold& fold : folds_) all.merge(fold);
    return all;
  }

 private:
  static constexpr const char* name = "FoldMoments";

  [[nodiscard]] std::size_t checked(Index k) const {
    if (k < 0 || k >= size()) detail::fail<SettingError>(name, "there is no fold ", k, "; they are 0 to ", size() - 1);
    return static_cast<std::size_t>(k);
  }

  std::vector<Fold> folds_;
  std::int64_t dealt_ = 0;
};

}  // namespace linreg
