#pragma once

// Least squares and ridge for data of any shape.

#include <algorithm>
#include <string_view>

#include "linreg/moments/moments.hpp"
#include "linreg/moments/write_features.hpp"
#include "linreg/solvers/tall_least_squares.hpp"
#include "linreg/solvers/wide_least_squares.hpp"

namespace linreg::detail {

/// Targets that share one pass. The products among them are wasted, so they should not outnumber the features.
inline Index targets_per_pass(Index features) { return std::max(features, Index{64}); }

template <class Scalar>
Solution<Scalar> solve_least_squares(const Dataset<Scalar>& data, const LeastSquares& problem) {
  data.check_not_empty();
  if (is_wide(data)) {
    if (auto solution = solve_wide(data, problem)) return *std::move(solution);
  }
  const Index step = targets_per_pass(data.features());
  if (data.targets() <= step) return solve_tall(data, problem);

  Solution<Scalar> all(data.features(), data.targets());
  for (Index first = 0; first < data.targets(); first += step) {
    Dataset<Scalar> part = data;
    part.origin = &data;
    part.Y = data.Y.middle_columns(first, std::min(step, data.targets() - first));
    Solution<Scalar> some = solve_tall(part, problem);
    std::copy_n(&some.coefficient(0, 0), (data.features() + 1) * part.targets(), &all.coefficient(0, first));
    if (some.report().method >= all.report().method) all.report() = some.report();
  }
  return all;
}

template <class XType, class YType, class WType>
ModelFor<XType, YType> fit_least_squares(std::string_view who, const LeastSquares& problem, const XType& X,
                                         const YType& y, const WType& weights) {
  const Arguments<ScalarOf<XType>> arguments(who, X, y, weights);
  if constexpr (!Numbers<XType>) {
    // Tiles of rows cannot be turned on their side, so a wide expansion is stored.
    if (is_wide(arguments.data()))
      return fit_least_squares(who, problem, stored_features(arguments.data()), y, weights);
  }
  return solve_least_squares(arguments.data(), problem).template model<Eigen::Dynamic, targets_of<YType>>(who);
}

template <class Scalar, int Features, int Targets>
auto fit_least_squares(std::string_view who, const LeastSquares& problem,
                       const Moments<Scalar, Features, Targets>& moments) {
  return solve_sums<Scalar>(sums_for(who, moments, problem.fit_intercept), problem)
      .template model<Features, Targets>(who);
}

}  // namespace linreg::detail
