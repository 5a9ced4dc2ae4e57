#pragma once

#include "linreg/solvers/hinge_fit.hpp"

namespace linreg {

/// Minimises the sum of quantile max(r, 0) + (1 - quantile) max(-r, 0) over the residuals r of one target, so that
/// this share of the rows lies below the fit. Where many fits do that equally well, it returns one from among them.
struct QuantileRegression {
  double quantile = 0.5;  ///< The default, the median, is least absolute error.
  bool fit_intercept = true;

  template <FeatureTable XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] LinearModel<detail::ScalarOf<XType>> fit(const XType& X, const YType& y,
                                                         const WType& weights = {}) const {
    using Scalar = detail::ScalarOf<XType>;
    detail::check_setting(quantile > 0 && quantile < 1, name, "quantile", quantile, "above 0 and below 1");
    const detail::Arguments<Scalar> arguments(name, X, y, weights);
    return detail::solve_hinges(arguments.data(), fit_intercept, quantile, 0, 0)
        .template model<LinearModel<Scalar>>(name);
  }

  static constexpr const char* name = "QuantileRegression";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
