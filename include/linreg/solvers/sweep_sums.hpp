#pragma once

// The sweep for one problem whose sums are at doubled precision: those of a fixed Moments, or of a few short columns.

#include <algorithm>

#include "linreg/moments/sum_in_place.hpp"
#include "linreg/solvers/normal_equations.hpp"
#include "linreg/solvers/sweep.hpp"

namespace linreg::detail {

/// Corrects the sweep's slopes with what they leave of the equations, and returns the intercept.
template <class Real, Index Room>
LINREG_INLINE double correct_sweep(const CentredSums<Real, Room>& sums, Sweep<double, Room>& sweep) {
  const Index y = sums.size() - 1;
  BufferFor<double, Room> left(y);
  repeat<Room>(0, y, [&](Index i) LINREG_INLINE {
    const auto slope = [&](Index j) LINREG_INLINE { return as<Real>(-sweep.parameters[j + 1]); };
    Real sum = multiply_add(as<Real>(sweep.penalties[i + 1]), slope(i), sums.products(y, i));
    repeat<Room>(0, y,
                 [&](Index j) LINREG_INLINE { sum = multiply_add(sums.products.symmetric(i, j), slope(j), sum); });
    left[i] = as<double>(sum);
  });
  Doubled intercept = sums.columns[y].mean;
  repeat<Room>(0, y, [&](Index i) LINREG_INLINE {
    double step = 0;
    repeat<Room>(0, y, [&](Index j) LINREG_INLINE { step += sweep.inverse(i + 1, j + 1) * left[j]; });
    const Doubled slope = exact_sum(sweep.parameters[i + 1], step);
    sweep.parameters[i + 1] = slope.high;
    intercept = multiply_add(-sums.columns[i].mean, slope, intercept);
  });
  return as<double>(intercept);
}

/// Solves sums of one target, which are about the means if there is an intercept. Returns false unless each
/// coefficient is at rounding level.
template <class Scalar, class Real, Index Room>
LINREG_INLINE bool sweep_sums(const CentredSums<Real, Room>& sums, const LeastSquares& problem,
                              SolutionFor<Room>& solution) {
  const Index p = sums.size() - 1;
  Sweep<double, Room> sweep(p);
  constexpr double most_cancellation = 64;
  bool usable = true;
  sweep.cells[0] = as<double>(sums.weight);
  repeat<Room>(0, p + 1, [&](Index i) LINREG_INLINE {
    usable = usable && sums.columns[i].gross <= most_cancellation * as<double>(sums.products(i, i));
    sweep.shifts[i + 1] = sums.columns[i].mean.high;
    sweep.penalties[i + 1] =
        problem.alpha > 0 ? times_power_of_two(problem.alpha, -sums.weight_exponent - 2 * sums.columns[i].exponent) : 0;
    sweep.cells[packed(i + 1)] = 0;
    repeat<Room>(0, i + 1,
                 [&](Index j) LINREG_INLINE { sweep.cells[packed(i + 1, j + 1)] = as<double>(sums.products(i, j)); });
  });
  const double roundoff = kernel_roundoff<double> + most_cancellation * sums.roundoff;
  sweep.solve({problem.fit_intercept, roundoff, 1e-8, epsilon<Scalar>});
  if (!usable || !trusted(sweep.doubt)) return false;

  double error_squares = sweep.error_squares;
  if constexpr (is_doubled<Real>) {
    sweep.parameters[0] = correct_sweep(sums, sweep);
    error_squares *= square(sweep.contraction + most_cancellation * sums.roundoff / roundoff);
  }
  const int unit = sums.columns[p].exponent;
  // A coefficient that is tiny beside the whole need be no more accurate than a small one, and one within the error is
  // 0.
  const double floor = epsilon<Scalar> * sweep.size_squares;
  const auto settled = [&](double value, double squares) LINREG_INLINE {
    usable = usable && square(epsilon<Scalar> / 4) * std::max(square(value) * squares, floor) > error_squares;
    return square(value) * squares > error_squares ? value : 0;
  };
  const double intercept =
      problem.fit_intercept ? settled(sweep.parameters[0], as<double>(sums.weight) / sweep.gain) : 0;
  solution.intercept(0) = times_power_of_two(intercept, unit);
  repeat<Room>(0, p, [&](Index j) LINREG_INLINE {
    const double slope = settled(sweep.parameters[j + 1], as<double>(sums.products(j, j)) + sweep.penalties[j + 1]);
    solution.coefficient(j, 0) = times_power_of_two(slope, unit - sums.columns[j].exponent);
  });
  solution.report() = sweep_report(p, sweep.inflation, problem.alpha, problem.fit_intercept);
  solution.report().provenance = provenance_of(sums, problem.fit_intercept);
  return usable;
}

/// A classroom's worth of rows is summed once at doubled precision, which takes less time than setting up two passes.
template <class Scalar>
bool sweep_few_rows(const Dataset<Scalar>& data, const LeastSquares& problem, Solution& solution) {
  constexpr Index most_columns = 8;
  const bool plain = data.targets() == 1 && data.expansion == nullptr && !problem.standardize;
  if (!plain || data.columns() > most_columns || data.rows() > most_few_rows<Wider<Scalar>>()) return false;
  auto sums = CentredSums<Wider<Scalar>>::none(data.features(), 1);
  sums.rows = data.weights.positive;
  if (!sum_framed(FewRows<Scalar>{data.X, data.Y, data.weights.values}, data.weights.heaviest_row(), sums))
    return false;
  if (!problem.fit_intercept) sums.uncentre();
  solution = Solution(data.features(), 1);
  return dispatch([&](auto /*target*/) LINREG_INLINE { return sweep_sums<Scalar>(sums, problem, solution); });
}

}  // namespace linreg::detail
