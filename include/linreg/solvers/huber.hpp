#pragma once

// Huber's M-estimate by reweighted least squares, with the scale taken afresh from each step's residuals.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "linreg/solvers/robust_problem.hpp"
#include "linreg/solvers/stored_rows.hpp"

namespace linreg::detail {

/// The weighted median of `values`, given that it is probably within `reach` of `guess`.
inline double median_near(const Vector<double>& values, const Vector<double>& weights, double guess, double reach) {
  Buffer<WeightedValue> inside(values.size());
  Index count = 0;
  double excess = 0;
  for (Index i = 0; i < values.size(); ++i) {
    const double gap = values(i) - guess;
    const bool near = std::abs(gap) <= reach;
    inside[count] = {values(i), weights(i)};
    count += static_cast<Index>(near);
    excess += std::copysign(weights(i), gap);
  }
  double weight = 0;
  for (Index k = 0; k < count; ++k) {
    weight += inside[k].weight;
    excess -= std::copysign(inside[k].weight, inside[k].value - guess);
  }
  const double slack = tie_slack(weights);
  return std::abs(excess) + slack < weight ? weighted_median({inside.data(), inside.data() + count}, slack, excess)
                                           : median_of(values, weights);
}

struct HuberFit {
  Solution solution;
  double scale = 0;
};

template <std::same_as<double> Word = double>
HuberFit solve_huber(std::string_view who, const RobustProblem& problem, Word threshold,
                     std::optional<Index> max_iterations) {
  constexpr double normal_mad = 0.6745;  // The median magnitude of a standard normal value, as R rounds it.
  constexpr Index most_iterations = 100'000;
  const Matrix<Word>& rows = problem.rows;
  Vector<Word> coordinates =
      transposed_times<Word>(rows, problem.weights.cwiseProduct(problem.target)) / problem.weights.sum();
  double median = 0;
  double last_step = std::numeric_limits<double>::max();
  Index iteration = 0;
  bool converged = false;
  do {
    if (iteration == most_iterations && !max_iterations) {
      fail<ConvergenceError>(who, "the fit has not settled in ", most_iterations,
                             " steps; raise threshold, or use QuantileRegression");
    }
    const Vector<Word> residuals = problem.target - times(rows, coordinates);
    const Vector<Word> sizes = residuals.cwiseAbs();
    median = iteration == 0 ? median_of(sizes, problem.weights)
                            : median_near(sizes, problem.weights, median, last_step + 1e-3 * median);
    const double noise = 4 * epsilon<Word> * (1 + coordinates.template lpNorm<1>());
    // Half of the rows lie on the fit, and the weights of the others vanish.
    if (median <= noise) return {problem.solution(who, coordinates, Method::reweighted_least_squares, iteration), 0};
    if (max_iterations == 0) break;

    const double corner = threshold * median / normal_mad;
    const Vector<Word> weights = problem.weights.array() * corner / sizes.array().max(corner);
    const Vector<Word> step =
        SmallSystem<Word>(gram_of(rows, weights)).solve(transposed_times<Word>(rows, weights.cwiseProduct(residuals)));
    coordinates += step;
    // The steps shrink geometrically, so their ratio tells how far there is still to go.
    const double ratio = std::min(step.norm() / last_step, 0.999);
    last_step = step.norm();
    converged = last_step <= noise || (iteration > 0 && last_step * ratio / (1 - ratio) <= 1e-10 * median);
  } while (++iteration != max_iterations && !converged);
  HuberFit fit{problem.solution(who, coordinates, Method::reweighted_least_squares, iteration),
               times_power_of_two(median / normal_mad, problem.unit)};
  fit.solution.report().converged = converged;
  return fit;
}

}  // namespace linreg::detail
