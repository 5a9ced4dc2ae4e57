#pragma once

// Conjugate gradients for sparse least squares, on the columns' system (CGLS) or the rows'. Either is arranged so that
// a step reads X once.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>
#include <random>
#include <utility>

#include "linreg/solvers/column_design.hpp"
#include "linreg/solvers/conjugate_gradients.hpp"
#include "linreg/solvers/ladder.hpp"

namespace linreg::detail {

template <std::same_as<double> Word = double>
class SparseIteration {
 public:
  SparseIteration(ColumnDesign& columns, const LeastSquares& problem, bool tall, Word tolerance, Index most_steps)
      : columns_(&columns),
        tolerance_(tolerance),
        most_steps_(most_steps),
        ridge_(columns.features()),
        inverse_curvatures_(ridge_.size()),
        reach_(ridge_.size()),
        pulls_(Vector<Word>::Zero(ridge_.size())) {
    describe(problem, tall);
    // The penalty bounds the condition number. Where that says too little, noise is fitted first: unlike y, it
    // pulls on every direction, so the weakest shows itself.
    const double least =
        (inverse_curvatures_.array() > 0).select(ridge_.cwiseProduct(inverse_curvatures_), 1).minCoeff();
    by_rows_ = !tall && least >= 1e-6;
    if (least >= 1e-2 || by_rows_) {
      condition_ = std::max(condition_, 1 / least);
    } else {
      std::mt19937_64 engine(0);
      run(Vector<Word>::NullaryExpr(columns.rows(),
                                    [&] { return static_cast<double>(engine() >> 11U) * 0x1p-52 - 1; }));
    }
  }

  /// Writes one target's solution, and returns an estimate of its relative error.
  double solve(Index t, Solution& solution) {
    Rows all(static_cast<std::size_t>(ridge_.size()));
    std::iota(all.begin(), all.end(), 0);
    Vector<Word> slopes(ridge_.size());
    double error = by_rows_ ? solve_rows(t, slopes) : 1;
    if (!(error <= tolerance_)) error = solve_columns(t, all, slopes);
    columns_->write(all, slopes.data(), t, solution);
    solution.report() =
        FitReport{.method = Method::conjugate_gradients, .condition = std::sqrt(condition_), .iterations = steps_};
    return error;
  }

 private:
  double solve_columns(Index t, const Rows& all, Vector<Word>& slopes) {
    slopes = run(columns_->target_values(t));
    // The residuals that the iteration keeps can drift from the true ones.
    columns_->reset(all, slopes.data(), t);
    columns_->correlations(all, pulls_.data());
    pulls_ -= ridge_.cwiseProduct(slopes);
    return start_ == 0 ? 0 : std::max(gradient_norm() / start_, epsilon<Word>) * condition_;
  }

  /// With D the inverse of the penalties, the slopes are D Xᵀa where (X D Xᵀ + 1) a = y. On wide data those vectors are
  /// the shorter ones, and what is left of y bounds the error by the root of the condition number, not by all of it.
  double solve_rows(Index t, Vector<Word>& slopes) {
    const Vector<Word> inverses = (ridge_.array() > 0).select(ridge_.cwiseInverse(), 0);
    const auto multiply = [&](const Vector<double>& duals, Vector<double>& out) {
      out = duals + columns_->combine(duals, [&](Index j, double product) { return inverses(j) * product; });
    };
    const Vector<Word> target = columns_->target_values(t);
    // What is left reaches the slopes through s / (s² + 1), for the singular values s of X times the root of D.
    double trace = 0;
    for (Index j = 0; j < inverses.size(); ++j) trace += columns_->column(j).variance * inverses(j);
    const double gain = std::sqrt(condition_ * std::min(trace, 0.25));
    Vector<Word> duals = Vector<Word>::Zero(target.size());
    Vector<Word> left = target;
    // The norm of the column-scaled slopes, guessed until there are some.
    double size = target.norm() * std::sqrt(std::min(trace / static_cast<double>(target.size()), 0.25));
    double error = 1;
    constexpr int rounds = 2;
    for (int round = 0; round < rounds && error > tolerance_; ++round) {
      const auto go_on = [&](Index step, const Vector<double>& residuals) {
        const bool needed = gain * residuals.norm() > size * tolerance_ / 2 && step < most_steps_ / rounds;
        steps_ += needed ? 1 : 0;
        return needed;
      };
      duals += conjugate_gradients(left, multiply, [&](Vector<double>& values) { columns_->centre(values); }, go_on);
      left = target - duals -
             columns_->combine(duals, [&](Index j, double product) { return slopes(j) = inverses(j) * product; });
      columns_->centre(left);
      size = slopes.cwiseProduct(curvatures().cwiseSqrt()).norm();
      error = size == 0 ? 0 : gain * std::max(left.norm(), epsilon<Word> * target.norm()) / size;
    }
    return error;
  }

  [[nodiscard]] Vector<Word> curvatures() const {
    return (inverse_curvatures_.array() > 0).select(inverse_curvatures_.cwiseInverse(), 0);
  }

  /// Scaling each column by its own size converges soonest on tall data. But it would change which of many solutions
  /// is found, and on wide data would spread the one eigenvalue that the penalty gives to all the null space.
  void describe(const LeastSquares& problem, bool tall) {
    int widest = -exponent_limit<double>;
    for (Index j = 0; j < ridge_.size(); ++j) widest = std::max(widest, columns_->column(j).exponent);
    const double alpha = problem.alpha / columns_->total_weight();
    const bool own_sizes = problem.standardize || (alpha > 0 && tall);
    for (Index j = 0; j < ridge_.size(); ++j) {
      const DesignColumn& column = columns_->column(j);
      const bool constant = column.variance == 0;
      const double penalty =
          problem.standardize ? alpha * column.variance : times_power_of_two(alpha, -2 * column.exponent);
      ridge_(j) = constant ? 0 : std::min(penalty, 1e300);
      inverse_curvatures_(j) = constant ? 0 : 1 / (column.variance + ridge_(j));
      reach_(j) =
          own_sizes || constant ? inverse_curvatures_(j) : times_power_of_two(1.0, 2 * (column.exponent - widest));
      // A penalty that had to be capped would give the wrong slope.
      if (!constant && penalty > ridge_(j)) condition_ = 1e300;
    }
  }

  [[nodiscard]] double gradient_norm() const { return std::sqrt(pulls_.cwiseAbs2().dot(inverse_curvatures_)); }

  Vector<Word> run(Vector<Word> residuals) {
    Vector<Word> slopes = Vector<Word>::Zero(ridge_.size());
    Vector<Word> direction = slopes;
    Vector<Word> change = Vector<Word>::Zero(residuals.size());  // X times the direction.
    const Vector<Word> diagonal = curvatures();
    columns_->centre(residuals);
    double last_energy = 1;
    for (Index step = 0; step < most_steps_ && condition_ * epsilon<Word> < 1e-3; ++step, ++steps_) {
      const Vector<Word> fitted = columns_->combine(residuals, [&](Index j, double product) {
        return reach_(j) * (pulls_(j) = product - ridge_(j) * slopes(j));
      });
      const double gradient = gradient_norm();
      if (step == 0) start_ = gradient;
      if (gradient * condition_ <= start_ * tolerance_ / 2 || gradient <= start_ * 8 * epsilon<Word>) break;
      const double energy = pulls_.cwiseAbs2().dot(reach_);
      direction = reach_.cwiseProduct(pulls_) + (energy / last_energy) * direction;
      change = fitted + (energy / std::exchange(last_energy, energy)) * change;
      const double curvature = change.squaredNorm() + direction.cwiseAbs2().dot(ridge_);
      if (!(curvature > 0)) break;
      condition_ = std::max(condition_, direction.cwiseAbs2().dot(diagonal) / curvature);
      slopes += (energy / curvature) * direction;
      residuals -= (energy / curvature) * change;
    }
    return slopes;
  }

  ColumnDesign* columns_;
  double tolerance_;
  Index most_steps_;
  Vector<Word> ridge_;
  Vector<Word> inverse_curvatures_;
  Vector<Word> reach_;  ///< The preconditioner.
  Vector<Word> pulls_;
  double condition_ = 1;  ///< 1 / the least curvature seen, with the columns scaled to unit curvature.
  double start_ = 1;      ///< The latest run's first gradient.
  Index steps_ = 0;
  bool by_rows_ = false;  ///< Whether the rows' system is tried first.
};

}  // namespace linreg::detail
