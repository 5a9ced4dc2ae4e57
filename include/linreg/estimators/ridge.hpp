#pragma once

#include "linreg/solvers/fit_path.hpp"
#include "linreg/solvers/ridge_path.hpp"

namespace linreg {

/// Minimises |y - Xw - b|² + alpha |w|², as accurately as LinearRegression. The intercept b is not penalised.
struct Ridge {
  double alpha = 1.0;  ///< Strength of the penalty; at least 0.
  bool fit_intercept = true;
  bool standardize = false;  ///< Penalises as if each column had unit deviation. Coefficients keep their units.
  Progress progress{};       ///< Told of each alpha of a path.

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] ModelFor<XType, YType> fit(const XType& X, const YType& y, const WType& weights = {}) const {
    return detail::fit_ridge(name, problem(), X, y, weights);
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] LinearModel<Scalar, Features, Targets> fit(const Moments<Scalar, Features, Targets>& moments) const {
    return detail::fit_ridge(name, problem(), moments);
  }

  /// The same, with a status in place of an exception.
  template <class Scalar, int Features, int Targets>
  auto try_fit(const Moments<Scalar, Features, Targets>& moments) const {
    return detail::try_fit_ridge({alpha, fit_intercept, standardize}, moments);
  }

  /// One model for each of the alphas, in place of `alpha`.
  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto path(const XType& X, const YType& y, const Alphas& alphas = {}, const WType& weights = {}) const {
    return follow(alphas, X, y, weights);
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] auto path(const Moments<Scalar, Features, Targets>& moments, const Alphas& alphas = {}) const {
    return follow(alphas, moments);
  }

  static constexpr bool reads_plans = true;

 private:
  static constexpr const char* name = "Ridge";

  [[nodiscard]] auto follow(const Alphas& alphas, const auto&... data) const {
    detail::ProgressMeter meter(name, progress, alphas.size());
    return detail::fit_path(name, detail::RidgeFamily(name, problem(), meter), alphas, data...);
  }

  [[nodiscard]] detail::LeastSquares problem() const {
    detail::check_non_negative(name, "alpha", alpha);
    return {alpha, fit_intercept, standardize};
  }
};

}  // namespace linreg
