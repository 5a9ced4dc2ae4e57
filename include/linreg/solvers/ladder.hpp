#pragma once

// What the tall and the wide least-squares solvers share: the problem, and the rules for climbing from a fast
// solve through refinement to doubled precision. docs/architecture.md explains the ladder.

#include <algorithm>
#include <concepts>

#include "linreg/core/doubled.hpp"
#include "linreg/moments/dataset.hpp"

namespace linreg::detail {

/// Minimise the weighted sum of squared residuals plus alpha times the squared norm of the coefficients.
struct LeastSquares {
  double alpha = 0;
  bool fit_intercept = true;
  bool standardize = false;  ///< Penalises each coefficient times its column's deviation.
};

/// The relative error that a fit promises, in the norm of the column-scaled coefficients.
template <class Scalar>
inline constexpr double promised_error = std::same_as<Scalar, float> ? 1e-5 : 1e-11;

/// Enough to reach the promise at the slowest contraction.
inline constexpr Index most_refinements = 8;

/// Up to this many values a pass takes microseconds, so refinement goes on until each coefficient is at rounding level.
inline constexpr Index small_data = 8192;

/// From this many features on, doubled sums are first tried in double, where they factor five times as fast. With fewer
/// that saves microseconds, and the last digits are worth more.
inline constexpr Index many_features = 64;

/// Whether a fit works on the rows' system, or on the rows themselves, and not on the columns' sums. With few
/// features those are cheap however few the rows, and they judge each column by its own size.
template <class Scalar>
bool is_wide(const Dataset<Scalar>& data) {
  constexpr Index few_features = 48;
  return data.features() >= data.rows() && data.features() > few_features;
}

/// Whether Real is the top of Scalar's ladder.
template <class Real, class Scalar>
inline constexpr bool is_last_step = std::same_as<Real, Wider<Scalar>>;

/// A column's part in the rank rule. Rounding of the inputs counts only without a penalty, and rounding of the
/// sums only at the last step: an earlier one that is in doubt hands over.
template <class Scalar>
double rank_slack(const LeastSquares& problem, double uncentred_norm, double sum_error) {
  return std::max(problem.alpha > 0 ? 0.0 : 2 * epsilon<Scalar> * uncentred_norm, sum_error);
}

}  // namespace linreg::detail
