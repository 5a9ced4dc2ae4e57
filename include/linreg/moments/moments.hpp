#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/checks.hpp"
#include "linreg/core/input.hpp"
#include "linreg/moments/sum_products.hpp"

namespace linreg {

/// All that a least-squares or ridge fit needs to know about its rows: their weighted means and centred
/// cross-products. Rows are added in batches and then forgotten, so the sums are kept at twice Scalar's precision.
template <std::floating_point Scalar = double, int Features = Eigen::Dynamic, int Targets = 1>
class Moments {
 public:
  using Sums = detail::CentredSums<detail::Wider<Scalar>>;

  Moments()
    requires(Features != Eigen::Dynamic && Targets != Eigen::Dynamic)
      : Moments(Features, Targets) {}

  explicit Moments(Index features, Index targets = Targets) : features_(features), targets_(targets) {
    check_size("features", features, Features, 0);
    check_size("targets", targets, Targets, 1);
    detail::check_gram_size(name, features + targets);
  }

  /// Adds a batch of rows, which may be empty. If this throws, nothing was added.
  template <Numbers XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  void add(const XType& X, const YType& y, const WType& weights = {}) {
    const detail::Arguments<Scalar> arguments(name, X, y, weights);
    const detail::Dataset<Scalar>& data = arguments.data();
    if (data.rows() == 0) return;
    detail::check_columns(name, "X", data.features(), features_);
    detail::check_columns(name, "y", data.targets(), targets_);
    if (data.weights.positive == 0) return;
    detail::Frames frames = detail::guess_frames(data, true);
    absorb(detail::sum_products<detail::Wider<Scalar>>(data, true, frames));
    log_weights_ += detail::sum_of_logarithms(data.weights);
  }

  /// Adds the rows that `other` has seen.
  void merge(const Moments& other) {
    if (other.features_ != features_ || other.targets_ != targets_) {
      detail::fail<ShapeError>(name, "other has ", other.features_, " features and ", other.targets_,
                               " targets but this has ", features_, " and ", targets_, "; both must match to merge");
    }
    if (other.rows() > 0) absorb(other.sums());
    log_weights_ += other.log_weights_;
  }

  [[nodiscard]] Index features() const { return features_; }
  [[nodiscard]] Index targets() const { return targets_; }

  /// The rows of positive weight seen so far.
  [[nodiscard]] std::int64_t rows() const {
    std::int64_t total = 0;
    for (const Level& level : levels_) total += level.sums.rows;
    return total;
  }

  /// The sum of the logarithms of those rows' weights, which a likelihood needs.
  [[nodiscard]] double log_weights() const { return log_weights_; }

  /// The totals, in the form that solvers take.
  [[nodiscard]] Sums sums() const {
    Sums total{};
    for (const Level& level : levels_) total += level.sums;
    return total;
  }

 private:
  /// Each level takes a few parts and then carries into the next, so that error grows with log n and not with n.
  struct Level {
    Sums sums{};
    int parts = 0;
  };
  static constexpr int parts_per_level = 32;
  static constexpr const char* name = "Moments";

  static void check_size(const char* what, Index size, int fixed, Index least) {
    const bool holds = fixed == Eigen::Dynamic ? size >= least : size == fixed;
    if (holds) return;
    detail::fail<SettingError>(name, what, " is ", size, "; it must be ", fixed == Eigen::Dynamic ? "at least " : "",
                               fixed == Eigen::Dynamic ? least : fixed, " for this type");
  }

  void absorb(Sums part) {
    if (levels_.empty() || levels_.back().parts == parts_per_level - 1) levels_.emplace_back();
    for (Level& level : levels_) {
      level.sums += std::move(part);
      if (++level.parts < parts_per_level) return;
      part = std::exchange(level, {}).sums;
    }
  }

  Index features_;
  Index targets_;
  std::vector<Level> levels_;
  double log_weights_ = 0;
};

namespace detail {

/// The sums that a fit needs: about the means, or about zero if it has no intercept.
template <class Scalar, int Features, int Targets>
auto sums_for(std::string_view who, const Moments<Scalar, Features, Targets>& moments, bool fit_intercept) {
  check_has_rows(who, "moments", moments.rows());
  auto sums = moments.sums();
  if (!fit_intercept) sums.uncentre();
  return sums;
}

}  // namespace detail
}  // namespace linreg
