#pragma once

// Conjugate gradients for least squares (CGLS), arranged so that one pass over X makes both the gradient and X times
// the next direction.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <random>
#include <span>
#include <utility>

#include "linreg/solvers/sparse_problem.hpp"

namespace linreg::detail {

template <std::same_as<double> Word = double>
class ColumnIteration {
 public:
  /// Scaling each column by its own size converges soonest on tall data. But it would change which of many solutions
  /// is found, and on wide data would spread the one eigenvalue that the penalty gives to all the null space.
  ColumnIteration(const SparseProblem<Word>& problem, bool own_sizes)
      : problem_(&problem),
        columns_(problem.columns),
        reach_(problem.inverse_curvatures),
        pulls_(Vector<Word>::Zero(reach_.size())) {
    int widest = -exponent_limit<double>;
    for (Index j = 0; j < reach_.size(); ++j) widest = std::max(widest, columns_->column(j).exponent);
    for (Index j = 0; !own_sizes && j < reach_.size(); ++j) {
      if (reach_(j) > 0) reach_(j) = times_power_of_two(1.0, 2 * (columns_->column(j).exponent - widest));
    }
    // The penalty bounds the condition number. Where that says too little, noise is fitted first: unlike y, it
    // pulls on every direction, so the weakest shows itself.
    if (problem.capped) {
      condition_ = 1e300;
    } else if (problem.least_share >= 1e-2) {
      condition_ = 1 / problem.least_share;
    } else {
      std::mt19937_64 engine(0);
      const auto noise = [&] { return static_cast<double>(engine() >> 11U) * 0x1p-52 - 1; };
      run(Vector<Word>::NullaryExpr(columns_->rows(), noise), 0);
    }
  }

  /// `all` numbers the columns.
  SparseFit solve(Index t, std::span<const Index> all) {
    Vector<Word> slopes = run(columns_->target_values(t), t);
    // The residuals that the iteration keeps can drift from the true ones.
    columns_->reset(all, slopes.data(), t);
    columns_->correlations(all, pulls_.data());
    pulls_ -= problem_->penalties.cwiseProduct(slopes);
    const double error = start_ == 0 ? 0 : std::max(gradient_norm() / start_, epsilon<Word>) * condition_;
    return {std::move(slopes), error, condition_, std::exchange(steps_, 0)};
  }

 private:
  [[nodiscard]] double gradient_norm() const { return std::sqrt(pulls_.cwiseAbs2().dot(problem_->inverse_curvatures)); }

  Vector<Word> run(Vector<Word> residuals, Index t) {
    const Vector<Word>& penalties = problem_->penalties;
    const Vector<Word> diagonal = problem_->variances + penalties;
    // The gradient of residuals of norm 1 that have nothing to do with X.
    const double chance =
        std::sqrt(problem_->variances.dot(problem_->inverse_curvatures) / static_cast<double>(residuals.size()));
    Vector<Word> slopes = Vector<Word>::Zero(penalties.size());
    Vector<Word> direction = slopes;
    Vector<Word> change = Vector<Word>::Zero(residuals.size());  // X times the direction.
    columns_->centre(residuals);
    double last_energy = 1;
    for (Index step = 0; step < problem_->most_steps && condition_ * epsilon<Word> < 1e-3; ++step, ++steps_) {
      const Vector<Word> fitted = columns_->combine(residuals, [&](Index j, double product) {
        return reach_(j) * (pulls_(j) = product - penalties(j) * slopes(j));
      });
      const double gradient = gradient_norm();
      if (step == 0) start_ = gradient;
      const double aim = start_ * problem_->tolerance / (2 * condition_);
      if (gradient <= aim && gradient * problem_->intercept_gain(slopes, t) <= aim) break;
      // Steps that chase the rounding of the products diverge.
      if (gradient <= epsilon<Word> * std::max(8 * start_, chance * residuals.norm())) break;
      const double energy = pulls_.cwiseAbs2().dot(reach_);
      direction = reach_.cwiseProduct(pulls_) + (energy / last_energy) * direction;
      change = fitted + (energy / std::exchange(last_energy, energy)) * change;
      const double curvature = change.squaredNorm() + direction.cwiseAbs2().dot(penalties);
      if (!(curvature > 0)) break;
      condition_ = std::max(condition_, direction.cwiseAbs2().dot(diagonal) / curvature);
      slopes += (energy / curvature) * direction;
      residuals -= (energy / curvature) * change;
    }
    return slopes;
  }

  const SparseProblem<Word>* problem_;
  ColumnDesign* columns_;
  Vector<Word> reach_;  ///< The preconditioner.
  Vector<Word> pulls_;
  double condition_ = 1;  ///< 1 / the least curvature seen, with the columns scaled to unit curvature.
  double start_ = 1;      ///< The latest run's first gradient.
  Index steps_ = 0;
};

}  // namespace linreg::detail
