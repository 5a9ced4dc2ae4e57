#pragma once

#include "linreg/solvers/ridge_fit.hpp"

namespace linreg {

/// Minimises |y - Xw - b|², to a relative 1e-11 (float: 1e-5) up to a condition number of 1e10 (float: 1e5).
/// Where many w do that, it returns the one of least norm.
struct LinearRegression {
  bool fit_intercept = true;

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] ModelFor<XType, YType> fit(const XType& X, const YType& y, const WType& weights = {}) const {
    if constexpr (Numbers<XType>) {
      // Plain data needs nothing but the solver, and then nothing else is compiled.
      const detail::ArgumentsFor<XType> arguments(name, X, y, weights);
      detail::LeastSquaresSolver solver(arguments.data(), {0, fit_intercept});
      return solver.solve_once().template model<ModelFor<XType, YType>>(name);
    } else {
      return detail::fit_ridge(name, {0, fit_intercept}, X, y, weights);
    }
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] LinearModel<Scalar, Features, Targets> fit(const Moments<Scalar, Features, Targets>& moments) const {
    return detail::fit_ridge(name, {0, fit_intercept}, moments);
  }

  /// The same, with a status in place of an exception.
  template <class Scalar, int Features, int Targets>
  auto try_fit(const Moments<Scalar, Features, Targets>& moments) const {
    return detail::try_fit_ridge({0, fit_intercept}, moments);
  }

  static constexpr bool reads_plans = true;

 private:
  static constexpr const char* name = "LinearRegression";
};

}  // namespace linreg
