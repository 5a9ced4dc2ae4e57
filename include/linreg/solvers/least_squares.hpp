#pragma once

// Least squares and ridge for data of any shape.

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "linreg/solvers/sweep_sums.hpp"
#include "linreg/solvers/tall_least_squares.hpp"
#include "linreg/solvers/wide_least_squares.hpp"

namespace linreg::detail {

/// Solves at any number of alphas, from the smallest up to that of `largest`. Wide data must have no expansion, and
/// must not be standardised here.
template <class Scalar>
class LeastSquaresSolver {
 public:
  LeastSquaresSolver(const Dataset<Scalar>& data, const LeastSquares& largest) : data_(&data), problem_(largest) {
    data.check_not_empty();
  }

  [[nodiscard]] TallSolver<Scalar>& tall() { return tall_ ? *tall_ : tall_.emplace(*data_, problem_.fit_intercept); }
  [[nodiscard]] WideSolver<Scalar>& wide() {
    if (!wide_) wide_ = std::make_unique<WideSolver<Scalar>>(*data_, problem_);
    return *wide_;
  }

  [[nodiscard]] Solution solve(double alpha) { return solve(alpha, false); }

  /// Solves at the largest alpha, when no other is wanted.
  [[nodiscard]] Solution solve_once() { return solve(problem_.alpha, true); }

 private:
  [[nodiscard]] Solution solve(double alpha, bool once) {
    const LeastSquares problem{alpha, problem_.fit_intercept, problem_.standardize};
    if (Solution solution; sweep_few_rows(*data_, problem, solution)) return solution;
    if (is_wide(*data_)) {
      if (auto solution = wide().solve(problem)) return *std::move(solution);
    }
    // The products among the targets are wasted, so they should not much outnumber the features in one pass.
    const Index step = std::max(data_->features(), Index{64});
    if (data_->targets() > step) return solve_in_parts(problem, step);
    return once ? tall().solve_once(problem) : tall().solve(problem);
  }

  [[nodiscard]] Solution solve_in_parts(const LeastSquares& problem, Index step) const {
    const Dataset<Scalar>& data = *data_;
    Solution all(data.features(), data.targets());
    for (Index first = 0; first < data.targets(); first += step) {
      Dataset<Scalar> part = data;
      part.origin = &data;
      part.Y = data.Y.middle_columns(first, std::min(step, data.targets() - first));
      Solution some = TallSolver<Scalar>(part, problem.fit_intercept).solve(problem);
      std::copy_n(&some.coefficient(0, 0), (data.features() + 1) * part.targets(), &all.coefficient(0, first));
      if (first > 0) some.report().provenance = all.report().provenance;
      if (first == 0 || some.report().method >= all.report().method) all.report() = some.report();
    }
    return all;
  }

  const Dataset<Scalar>* data_;
  LeastSquares problem_;
  std::optional<TallSolver<Scalar>> tall_;
  std::unique_ptr<WideSolver<Scalar>> wide_;
};

}  // namespace linreg::detail
