#pragma once

// Least squares and ridge when the rows are gone. With a fixed size, nothing here allocates.

#include <optional>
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

/// The solution from a Moments' sums at the precision Real, if they settle it.
template <class Real, class Scalar, int Features, int Targets>
std::optional<Solution> solve_in(const Moments<Scalar, Features, Targets>& moments, const LeastSquares& problem) {
  CentredSums<Real> sums = sums_for<Real>({}, moments, problem.fit_intercept);
  NormalEquations<Real, Scalar> equations(sums, problem);
  equations.solve();
  if (!equations.settled()) return std::nullopt;
  return equations.solution(is_doubled<Real> ? Method::doubled_cholesky : Method::cholesky, 0);
}

/// Whether some of the sums were made only as precisely as fits of their own rows needed.
template <class Scalar, int Features, int Targets>
bool is_coarse(const Moments<Scalar, Features, Targets>& moments) {
  constexpr double finest = 0x1p-80;  // Far above what merging adds to doubled sums.
  return std::same_as<Scalar, double> && moments.roundoff() > finest;
}

/// Such sums may fall short once other rows have joined them.
template <class Scalar, int Features, int Targets>
bool too_coarse(const Moments<Scalar, Features, Targets>& moments) {
  return is_coarse(moments) && !solve_in<Doubled>(moments, {});
}

[[noreturn]] inline void fail_too_coarse(std::string_view who) {
  fail<DataError>(who,
                  "parts of these moments were summed only as precisely as their own rows needed, and all the rows "
                  "together need more; sum each part with `doubled` set");
}

/// There is some row. Only a Moments of a size that is not fixed can be large, or coarse.
template <class Scalar, int Features, int Targets>
auto solve_moments(const Moments<Scalar, Features, Targets>& moments, const LeastSquares& problem)
    -> std::optional<decltype(solve_sums<Scalar>(moments.sums(), problem))> {
  if constexpr (std::same_as<decltype(moments.sums()), CentredSums<Doubled>>) {
    std::optional<Solution> solution;
    if (moments.features() >= many_features) solution = solve_in<double>(moments, problem);
    if (!solution && is_coarse(moments)) solution = solve_in<Doubled>(moments, problem);
    if (solution || too_coarse(moments)) return solution;
  }
  return solve_sums<Scalar>(moments.sums(), problem);
}

template <class Scalar, int Features, int Targets>
auto fit_ridge(std::string_view who, const LeastSquares& problem, const Moments<Scalar, Features, Targets>& moments) {
  if (moments.rows() == 0) check_has_rows(who, "moments", 0);
  const auto solution = solve_moments(moments, problem);
  if (!solution) fail_too_coarse(who);
  return solution->template model<LinearModel<Scalar, Features, Targets>>(who);
}

template <class Scalar, int Features, int Targets>
Result<LinearModel<Scalar, Features, Targets>> try_fit_ridge(const LeastSquares& problem,
                                                             const Moments<Scalar, Features, Targets>& moments) {
  if (!is_finite(problem.alpha) || problem.alpha < 0) return Status::bad_setting;
  if (moments.rows() == 0) return Status::too_few_rows;
  const auto solution = solve_moments(moments, problem);
  if (!solution) return Status::failed;
  return solution->template try_model<LinearModel<Scalar, Features, Targets>>();
}

}  // namespace linreg::detail
