#pragma once

#include <optional>

#include "linreg/solvers/net_path.hpp"

namespace linreg {

/// Minimises |y - Xw - b|² / 2n + alpha |w|₁. The intercept b is not penalised.
/// With alpha 0 and a lower bound of 0 it is non-negative least squares.
struct Lasso {
  double alpha = 1.0;  ///< Strength of the penalty; at least 0.
  bool fit_intercept = true;
  bool standardize = false;  ///< Penalises as if each column had unit deviation. Coefficients keep their units.
  List penalty_factors{};    ///< Multiply each coefficient's penalty; 0 frees it.
  List lower_bounds{};       ///< On the coefficients. Like the factors: none, one for all, or one each.
  List upper_bounds{};
  std::optional<Index> max_iterations{};  ///< If set, a fit returns after this many sweeps, converged or not.
  Progress progress{};

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] ModelFor<XType, YType> fit(const XType& X, const YType& y, const WType& weights = {}) const {
    return detail::fit_net(name, *this, 1, X, y, weights);
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] LinearModel<Scalar, Features, Targets> fit(const Moments<Scalar, Features, Targets>& moments) const {
    return detail::fit_net(name, *this, 1, moments);
  }

  /// One model for each of the alphas, in place of `alpha`.
  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto path(const XType& X, const YType& y, const Alphas& alphas = {}, const WType& weights = {}) const {
    return detail::fit_net_path(name, *this, 1, alphas, X, y, weights);
  }

  template <class Scalar, int Features, int Targets>
  [[nodiscard]] auto path(const Moments<Scalar, Features, Targets>& moments, const Alphas& alphas = {}) const {
    return detail::fit_net_path(name, *this, 1, alphas, moments);
  }

  static constexpr const char* name = "Lasso";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
