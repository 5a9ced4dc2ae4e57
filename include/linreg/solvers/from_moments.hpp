#pragma once

// Least squares and ridge when the rows are gone. With a fixed size, nothing here allocates.

#include <algorithm>
#include <string_view>

#include "linreg/moments/moments.hpp"
#include "linreg/solvers/normal_equations.hpp"
#include "linreg/solvers/sweep.hpp"

namespace linreg::detail {

/// Tries the shortcut, on sums of one target that are about the means if there is an intercept.
template <class Scalar, class Real, Index Room>
bool sweep_sums(const CentredSums<Real, Room>& sums, const LeastSquares& problem, SolutionFor<Room>& solution) {
  constexpr Index p = Room - 1;
  // Sums at doubled precision are expected to give all of a Scalar's digits, or nearly.
  constexpr double tolerance = std::same_as<Scalar, float> ? epsilon<float> : 1e-13;
  Sweep<double, Room> sweep(p);
  sweep.cells[0] = as<double>(sums.weight);
  LINREG_UNROLL
  for (Index i = 0; i <= p; ++i) {
    if (!(sums.columns[i].gross <= 64 * as<double>(sums.products(i, i)))) return false;
    sweep.shifts[i + 1] = sums.columns[i].mean.high;
    if (problem.alpha > 0)
      sweep.penalties[i + 1] = times_power_of_two(problem.alpha, -sums.weight_exponent - 2 * sums.columns[i].exponent);
    LINREG_UNROLL
    for (Index j = 0; j <= i; ++j) sweep.cells[packed(i + 1, j + 1)] = as<double>(sums.products(i, j));
  }
  const SweepRules rules{problem.fit_intercept, kernel_roundoff<double> + 64 * sums.roundoff, tolerance,
                         epsilon<Scalar>};
  sweep.solve(rules);
  if (!trusted(sweep.doubt)) return false;
  const int unit = sums.columns[p].exponent;
  solution.intercept(0) = times_power_of_two(sweep.parameters[0], unit);
  LINREG_UNROLL
  for (Index j = 0; j < p; ++j) {
    solution.coefficient(j, 0) = times_power_of_two(sweep.parameters[j + 1], unit - sums.columns[j].exponent);
  }
  solution.report() = sweep_report(p, sweep.inflation, problem.alpha, problem.fit_intercept);
  solution.report().origin = provenance_of(sums, problem.fit_intercept);
  return true;
}

/// The sums are about the means, and hold some row.
template <class Scalar, class Real, Index Room>
SolutionFor<Room> solve_sums(CentredSums<Real, Room> sums, const LeastSquares& problem) {
  if (!problem.fit_intercept) sums.uncentre();
  if constexpr (Room != any_size) {
    SolutionFor<Room> solution(Room - 1, 1);
    const auto sweep = [&](auto /*target*/) LINREG_INLINE { return sweep_sums<Scalar>(sums, problem, solution); };
    if (sums.targets() == 1 && !problem.standardize && dispatch(sweep)) return solution;
  }
  NormalEquations<Real, Scalar, Room> equations(sums, problem);
  equations.solve();
  return equations.solution(Method::doubled_cholesky, 0);
}

template <class Scalar, int Features, int Targets>
auto fit_ridge(std::string_view who, const LeastSquares& problem, const Moments<Scalar, Features, Targets>& moments) {
  if (moments.rows() == 0) check_has_rows(who, "moments", 0);
  return solve_sums<Scalar>(moments.sums(), problem).template model<LinearModel<Scalar, Features, Targets>>(who);
}

template <class Scalar, int Features, int Targets>
Result<LinearModel<Scalar, Features, Targets>> try_fit_ridge(const LeastSquares& problem,
                                                             const Moments<Scalar, Features, Targets>& moments) {
  if (!is_finite(problem.alpha) || problem.alpha < 0) return Status::bad_setting;
  if (moments.rows() == 0) return Status::too_few_rows;
  return solve_sums<Scalar>(moments.sums(), problem).template try_model<LinearModel<Scalar, Features, Targets>>();
}

}  // namespace linreg::detail
