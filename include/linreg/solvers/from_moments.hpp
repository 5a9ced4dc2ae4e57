#pragma once

// Least squares and ridge when the rows are gone. With a fixed size, nothing here allocates.

#include <string_view>

#include "linreg/moments/moments.hpp"
#include "linreg/solvers/sweep_sums.hpp"

namespace linreg::detail {

/// The sums hold some row. With an intercept, they are about the means.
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

/// There is some row. Only a Moments of a size that is not fixed can be large.
template <class Scalar, int Features, int Targets>
auto solve_moments(const Moments<Scalar, Features, Targets>& moments, const LeastSquares& problem) {
  if constexpr (std::same_as<decltype(moments.sums()), CentredSums<Doubled>>) {
    if (moments.features() >= many_features) {
      CentredSums<double> rounded = sums_for<double>({}, moments, problem.fit_intercept);
      NormalEquations<double, Scalar> equations(rounded, problem);
      equations.solve();
      if (equations.settled()) return equations.solution(Method::cholesky, 0);
    }
  }
  return solve_sums<Scalar>(moments.sums(), problem);
}

template <class Scalar, int Features, int Targets>
auto fit_ridge(std::string_view who, const LeastSquares& problem, const Moments<Scalar, Features, Targets>& moments) {
  if (moments.rows() == 0) check_has_rows(who, "moments", 0);
  return solve_moments(moments, problem).template model<LinearModel<Scalar, Features, Targets>>(who);
}

template <class Scalar, int Features, int Targets>
Result<LinearModel<Scalar, Features, Targets>> try_fit_ridge(const LeastSquares& problem,
                                                             const Moments<Scalar, Features, Targets>& moments) {
  if (!is_finite(problem.alpha) || problem.alpha < 0) return Status::bad_setting;
  if (moments.rows() == 0) return Status::too_few_rows;
  return solve_moments(moments, problem).template try_model<LinearModel<Scalar, Features, Targets>>();
}

}  // namespace linreg::detail
