#pragma once

// Conjugate gradients for wide sparse ridge. With D the inverse of the penalties, the slopes are D Xᵀa where
// (X D Xᵀ + 1) a = y. These vectors are the shorter ones, and what is left of y bounds the error by the root of the
// condition number, not by all of it.

#include <algorithm>
#include <cmath>

#include "linreg/solvers/conjugate_gradients.hpp"
#include "linreg/solvers/sparse_problem.hpp"

namespace linreg::detail {

/// With a fainter penalty, rounding would keep the bound on the error above the promise.
template <class Word>
bool suits_rows(const SparseProblem<Word>& problem) {
  return problem.least_share >= 1e-6 && !problem.capped;
}

template <class Word>
SparseFit iterate_on_rows(const SparseProblem<Word>& problem, Index t) {
  const ColumnDesign& columns = *problem.columns;
  const Vector<Word> inverses = (problem.penalties.array() > 0).select(problem.penalties.cwiseInverse(), 0);
  SparseFit fit{Vector<Word>(inverses.size())};
  Range stretches;
  const auto centre = [&](Vector<double>& values) { columns.centre(values); };
  // This leaves the slopes of its argument in `fit`.
  const auto multiply = [&](const Vector<Word>& duals, Vector<Word>& out) {
    out =
        duals + columns.combine(duals, [&](Index j, double product) { return fit.slopes(j) = inverses(j) * product; });
    const double stretch = out.dot(duals) / duals.squaredNorm();
    if (is_finite(stretch)) stretches = stretches + Range{stretch, stretch};
  };

  // What is left reaches the slopes through s / (s² + 1), for the singular values s of X times the root of D.
  const double trace = problem.variances.dot(inverses);
  const double gain = std::sqrt(std::min(trace, 0.25) / problem.least_share);
  const Vector<Word> target = columns.target_values(t);
  // The first round guesses the size of the slopes, and a second mends that if need be.
  constexpr int rounds = 2;
  double size = target.norm() * std::sqrt(std::min(trace / static_cast<double>(target.size()), 0.25));
  double aim = size * problem.tolerance;
  Vector<Word> duals = Vector<Word>::Zero(target.size());
  Vector<Word> left = target;
  for (int round = 0; round == 0 || (round < rounds && gain * left.norm() > aim); ++round) {
    const auto go_on = [&](Index step, Vector<Word> residuals) {
      centre(residuals);  // No step can lessen what rounding has left along the ones.
      const bool needed = gain * residuals.norm() > aim / 2 && step < problem.most_steps / rounds;
      fit.steps += needed ? 1 : 0;
      return needed;
    };
    duals += conjugate_gradients(left, multiply, centre, go_on);
    multiply(duals, left);
    left = target - left;
    centre(left);
    size = problem.size_of(fit.slopes);
    aim = size * problem.tolerance / problem.intercept_gain(fit.slopes, t);
  }
  fit.error = size == 0 ? 0 : gain * std::max(left.norm(), epsilon<Word> * target.norm()) / size;
  fit.condition = std::max(stretches.highest / stretches.lowest, 1.0);
  return fit;
}

}  // namespace linreg::detail
