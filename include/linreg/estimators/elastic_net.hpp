#pragma once

#include <optional>

#include "linreg/solvers/net_path.hpp"

namespace linreg {

/// Minimises |y - Xw - b|² / 2n + alpha (l1_ratio |w|₁ + (1 - l1_ratio) |w|² / 2). The other fields are Lasso's.
struct ElasticNet {
  double alpha = 1.0;     ///< Strength of the penalty; at least 0.
  double l1_ratio = 0.5;  ///< From 0, a ridge, to 1, a lasso.
  bool fit_intercept = true;
  bool standardize = false;
  List penalty_factors{};
  List lower_bounds{};
  List upper_bounds{};
  std::optional<Index> max_iterations{};
  Progress progress{};

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] ModelFor<XType, YType> fit(const XType& X, const YType& y, const WType& weights = {}) const {
    return detail::fit_net(name, *this, l1_ratio, X, y, weights);
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] LinearModel<Scalar, Features, Targets> fit(const Moments<Scalar, Features, Targets>& moments) const {
    return detail::fit_net(name, *this, l1_ratio, moments);
  }

  /// One model for each of the alphas, in place of `alpha`.
  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto path(const XType& X, const YType& y, const Alphas& alphas = {}, const WType& weights = {}) const {
    return detail::fit_net_path(name, *this, l1_ratio, alphas, X, y, weights);
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] auto path(const Moments<Scalar, Features, Targets>& moments, const Alphas& alphas = {}) const {
    return detail::fit_net_path(name, *this, l1_ratio, alphas, moments);
  }

  static constexpr const char* name = "ElasticNet";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
