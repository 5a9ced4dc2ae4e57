#pragma once

#include "linreg/solvers/least_squares.hpp"

namespace linreg {

/// Minimises |y - Xw - b|² + alpha |w|², as accurately as LinearRegression. The intercept b is not penalised.
struct Ridge {
  double alpha = 1.0;  ///< Strength of the penalty; at least 0.
  bool fit_intercept = true;

  template <FeatureTable XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] ModelFor<XType, YType> fit(const XType& X, const YType& y, const WType& weights = {}) const {
    return detail::fit_least_squares(name, problem(), X, y, weights);
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] LinearModel<Scalar, Features, Targets> fit(const Moments<Scalar, Features, Targets>& moments) const {
    return detail::fit_least_squares(name, problem(), moments);
  }

  static constexpr bool reads_plans = true;

 private:
  static constexpr const char* name = "Ridge";

  [[nodiscard]] detail::LeastSquares problem() const {
    detail::check_non_negative(name, "alpha", alpha);
    return {alpha, fit_intercept};
  }
};

}  // namespace linreg
