#pragma once

// Least squares and ridge for data of any shape.

#include <algorithm>
#include <string_view>

#include "linreg/moments/moments.hpp"
#include "linreg/solvers/tall_least_squares.hpp"
#include "linreg/solvers/wide_least_squares.hpp"

namespace linreg::detail {

/// Up to this many features the columns' own system is cheap even with few rows, and it judges each by its own size.
inline constexpr Index most_features_always_tall = 48;

/// Targets that share one pass. The products among them are wasted, so they should not outnumber the features.
inline Index targets_per_pass(Index features) { return std::max(features, Index{64}); }

template <class Scalar>
Solution<Scalar> solve_least_squares(const Dataset<Scalar>& data, const LeastSquares& problem) {
  data.check_not_empty();
  if (data.features() >= data.rows() && data.features() > most_features_always_tall) {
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
auto fit_least_squares(std::string_view who, const LeastSquares& problem, const XType& X, const YType& y,
                       const WType& weights) {
  const Arguments<ScalarOf<XType>> arguments(who, X, y, weights);
  return solve_least_squares(arguments.data(), problem).template model<Eigen::Dynamic, targets_of<YType>>(who);
}

template <class Scalar, int Features, int Targets>
auto fit_least_squares(std::string_view who, const LeastSquares& problem,
                       const Moments<Scalar, Features, Targets>& moments) {
  check_has_rows(who, "moments", moments.rows());
  return solve_sums<Scalar>(moments.sums(), problem).template model<Features, Targets>(who);
}

}  // namespace linreg::detail
