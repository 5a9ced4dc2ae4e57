#pragma once

#include <optional>

#include "linreg/selection/tune.hpp"

namespace linreg {

/// An ElasticNet whose alpha has the least cross-validated squared error. The other fields are LassoCV's.
struct ElasticNetCV {
  double l1_ratio = 0.5;  ///< From 0, a ridge, to 1, a lasso.
  Alphas alphas{};
  Splitter folds = KFold{};
  bool fit_intercept = true;
  bool standardize = false;
  List penalty_factors{};
  List lower_bounds{};
  List upper_bounds{};
  std::optional<Index> max_iterations{};
  Progress progress{};

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit(const XType& X, const YType& y, const WType& weights = {}) const {
    return detail::tune_net(name, *this, l1_ratio, X, y, weights);
  }

  /// Tunes on a stream's own folds, in place of `folds`.
  template <class Scalar, int Targets>
  [[nodiscard]] auto fit(const FoldMoments<Scalar, Targets>& stream) const {
    return detail::tune_net(name, *this, l1_ratio, stream);
  }

  static constexpr const char* name = "ElasticNetCV";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
