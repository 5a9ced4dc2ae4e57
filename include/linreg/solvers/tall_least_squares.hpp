#pragma once

// The ladder for data with more rows than columns.

#include <optional>
#include <utility>

#include "linreg/moments/sum_products.hpp"
#include "linreg/solvers/normal_equations.hpp"

namespace linreg::detail {

/// Up to this many values a pass takes microseconds, so refinement goes on until each coefficient is at rounding level.
inline constexpr Index small_data = 8192;

/// One step of the ladder: sums at the precision Real, refined as needed. Gives nothing if a higher step must take
/// over.
template <class Real, class Scalar>
std::optional<Solution<Scalar>> try_tall(const Dataset<Scalar>& data, const LeastSquares& problem, Frames& frames) {
  constexpr bool last = is_last_step<Real, Scalar>;
  auto sums = sum_products<Real>(data, problem.fit_intercept, frames);
  NormalEquations<TotalOf<Real>, Scalar> equations(sums, problem);
  const double contraction = equations.system().contraction();
  if (!last && (equations.system().deficient() || !(contraction < slowest_contraction))) return std::nullopt;

  equations.solve();
  const bool small = data.rows() * data.columns() <= small_data;
  Index passes = 0;
  // Refinement diverges on data so far past the promise that the factorisation has no correct digit.
  for (bool helping = contraction < 1; !equations.accurate(small); ++passes) {
    if (!helping || passes == most_refinements) {
      if (last) break;
      return std::nullopt;
    }
    helping = equations.refine(data);
  }
  const Method fast = passes == 0 ? Method::cholesky : Method::refined_cholesky;
  return equations.solution(last ? Method::doubled_cholesky : fast, passes);
}

template <class Scalar>
Solution<Scalar> solve_tall(const Dataset<Scalar>& data, const LeastSquares& problem) {
  Frames frames = guess_frames(data, problem.fit_intercept);
  std::optional<Solution<Scalar>> solution;
  if (std::same_as<Scalar, double> || data.expansion == nullptr) solution = try_tall<Scalar>(data, problem, frames);
  if (!solution) solution = try_tall<Wider<Scalar>>(data, problem, frames);
  return *std::move(solution);
}

/// Least squares from sums at doubled precision, when the rows are gone.
template <class Scalar>
Solution<Scalar> solve_sums(CentredSums<Wider<Scalar>> sums, const LeastSquares& problem) {
  NormalEquations<Wider<Scalar>, Scalar> equations(sums, problem);
  equations.solve();
  return equations.solution(Method::doubled_cholesky, 0);
}

}  // namespace linreg::detail
