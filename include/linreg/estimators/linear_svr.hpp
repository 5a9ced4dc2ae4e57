#pragma once

#include "linreg/solvers/hinge_fit.hpp"

namespace linreg {

/// Minimises |w|² / 2 + C Σ max(|r| - epsilon, 0) over the residuals r of one target. The intercept is not penalised.
struct LinearSVR {
  double epsilon = 0;  ///< Residuals up to this size cost nothing.
  double C = 1;        ///< The weight of the loss against the penalty; above 0.
  bool fit_intercept = true;

  template <FeatureTable XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] LinearModel<detail::ScalarOf<XType>> fit(const XType& X, const YType& y,
                                                         const WType& weights = {}) const {
    using Scalar = detail::ScalarOf<XType>;
    detail::check_non_negative(name, "epsilon", epsilon);
    detail::check_setting(C > 0, name, "C", C, "finite and above 0");
    const detail::Arguments<Scalar> arguments(name, X, y, weights);
    // The median's loss is half of this one.
    return detail::solve_hinges(arguments.data(), fit_intercept, 0.5, epsilon, 0.5 / C)
        .template model<LinearModel<Scalar>>(name);
  }

  static constexpr const char* name = "LinearSVR";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
