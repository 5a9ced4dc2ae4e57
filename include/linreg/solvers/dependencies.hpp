#pragma once

// Fast sums cannot tell a dependent column from one that is nearly so, but they can name the suspects. One pass at
// doubled precision then tries each against the rank rule, which for a few suspects is much less than a doubled Gram
// matrix.

#include <cmath>

#include "linreg/solvers/gram_system.hpp"
#include "linreg/solvers/ladder.hpp"
#include "linreg/solvers/normal_products.hpp"

namespace linreg::detail {

/// Corrects the shares of suspect j, given the products of each column with its residuals. Returns whether what is
/// then left meets the rule.
template <class Real>
bool confirm_dependency(const CentredSums<Real>& sums, bool centre, GramSystem<Real>& system, Index j,
                        const Doubled* null, const Doubled* products) {
  Cholesky<Real>& factor = system.factor();
  const Doubled total = centre ? products[sums.size()] : Doubled{};
  Doubled squares = -square(total) / as<Doubled>(sums.weight);
  Buffer<Real> step(sums.features);
  for (Index i = 0; i < sums.features; ++i) {
    squares = squares + null[i] * products[i];
    step[i] = as<Real>(products[i] - as<Doubled>(sums.columns[i].mean.low) * total);
  }
  const Buffer<Real> gradient = step;
  system.solve(step.data());

  double left = as<double>(squares) * (1 + system.contraction());
  double threshold = 2 * epsilon<Real> * sums.uncentred_norm(factor.order(j));
  for (Index k = 0; k < factor.rank(); ++k) {
    const Index i = factor.order(k);
    left -= gradient[i] * step[i];
    factor.dependency(j, k) += step[i];
    threshold += 2 * epsilon<Real> * sums.uncentred_norm(i) * std::abs(factor.dependency(j, k));
  }
  // The least-norm step will be in plain double, which units far apart would not survive.
  constexpr int widest_units = 8;
  bool near_units = true;
  for (Index k = 0; k < factor.rank(); ++k) {
    if (std::abs(factor.dependency(j, k)) * factor.norm(k) <= threshold) factor.dependency(j, k) = 0;
    near_units = near_units &&
                 (factor.dependency(j, k) == 0 || std::abs(factor.exponent(k) - factor.exponent(j)) <= widest_units);
  }
  return near_units && left <= square(threshold);
}

/// Whether every column that the system set aside is truly dependent.
template <std::same_as<double> Scalar>
bool confirm_dependencies(const Dataset<Scalar>& data, const CentredSums<Scalar>& sums, bool centre,
                          GramSystem<Scalar>& system) {
  const Cholesky<Scalar>& factor = system.factor();
  const Index suspects = system.size() - system.rank();
  if (suspects == 0 || 12 * suspects > system.size() || !(system.contraction() < 1e-6)) return false;
  Grid<Doubled> nulls(sums.size() + 1, suspects);
  for (Index s = 0; s < suspects; ++s) {
    nulls(factor.order(system.rank() + s), s) = {1, 0};
    for (Index k = 0; k < system.rank(); ++k) nulls(factor.order(k), s) = {-factor.dependency(system.rank() + s, k), 0};
  }
  const Grid<Doubled> products = centred_normal_products(data, sums, nulls);
  for (Index s = 0; s < suspects; ++s) {
    if (!confirm_dependency(sums, centre, system, system.rank() + s, nulls.column(s), products.column(s))) return false;
  }
  return true;
}

}  // namespace linreg::detail
