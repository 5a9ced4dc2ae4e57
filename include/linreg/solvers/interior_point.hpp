#pragma once

// A primal-dual interior-point method, with Mehrotra's predictor and corrector, for sums of hinges.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "linreg/solvers/stored_rows.hpp"

namespace linreg::detail {

/// Minimise the sum over rows of max(target - row · θ, 0), plus linear · θ, plus θᵀ penalty θ / 2.
/// At the minimum the rows' shares x, each from 0 to 1, satisfy rowsᵀ x = linear + penalty θ.
struct Hinges {
  Matrix<double> rows;
  Vector<double> targets;
  Vector<double> linear;
  Matrix<double> penalty;
};

template <std::same_as<double> Word = double>
class InteriorPoint {
 public:
  InteriorPoint(const Hinges& problem, Vector<Word> start)
      : problem_(&problem), point_(std::move(start)), share_(Array::Constant(problem.rows.rows(), 0.5)), rest_(share_) {
    const Array residuals = this->residuals();
    const double margin = std::max(residuals.abs().mean(), 1e-6);
    over_ = residuals.max(0.0) + margin;
    under_ = over_ - residuals;
  }

  [[nodiscard]] const Vector<Word>& point() const { return point_; }
  [[nodiscard]] Index iterations() const { return iterations_; }

  /// Steps until a row's mean part in the duality gap is below `tolerance`. Returns whether it got near enough.
  bool run(double tolerance) {
    constexpr Index most_iterations = 1000;
    double best = gap();
    // Rounding can stop the last few digits from coming.
    for (int idle = 0; iterations_ < most_iterations && (idle < 5 || best > 1e4 * tolerance); ++iterations_) {
      if (gap() <= tolerance && infeasibility_ <= 1e3 * tolerance) return true;
      if (!step()) break;
      idle = gap() < 0.9 * best ? 0 : idle + 1;
      best = std::min(best, gap());
    }
    return gap() <= 1e4 * tolerance && infeasibility_ <= 1e6 * tolerance;
  }

 private:
  using Array = Eigen::Array<Word, Eigen::Dynamic, 1>;

  struct Step {
    Vector<Word> point;
    Array share;
    Array under;
    Array over;
    double share_length = 1;  ///< How far each side may go and stay inside its bounds.
    double point_length = 1;
  };

  [[nodiscard]] Array residuals() const { return problem_->targets - times(problem_->rows, point_); }
  [[nodiscard]] double gap() const { return (share_ * under_ + rest_ * over_).mean() / 2; }

  bool step() {
    const Array per_share = share_.inverse();
    const Array per_rest = rest_.inverse();
    const Array weights = (under_ * per_share + over_ * per_rest).inverse();
    const SmallSystem<Word> system(gram_of<Word>(problem_->rows, weights.matrix()) + problem_->penalty);
    const Array residuals = this->residuals();
    const Vector<Word> pull = problem_->linear + problem_->penalty.lazyProduct(point_);

    // Newton's direction toward share under = rest over = the goals, which come divided by share and rest.
    const auto toward = [&](const auto& under_goal, const auto& over_goal) {
      Step d;
      d.share = weights * (residuals + under_goal - over_goal);
      d.point = system.solve(transposed_times<Word>(problem_->rows, (share_ + d.share).matrix()) - pull);
      d.share -= weights * times(problem_->rows, d.point).array();
      d.under = under_goal - under_ * (1 + d.share * per_share);
      d.over = over_goal - over_ * (1 - d.share * per_rest);
      constexpr double stay_inside = 0.9995;
      d.share_length = stay_inside / std::max((-d.share * per_share).max(d.share * per_rest).maxCoeff(), stay_inside);
      d.point_length = stay_inside / std::max(-(d.under / under_).min(d.over / over_).minCoeff(), stay_inside);
      // A penalty ties the two sides together.
      if (!problem_->penalty.isZero(0)) d.share_length = d.point_length = std::min(d.share_length, d.point_length);
      return d;
    };

    const Step guess = toward(0.0, 0.0);
    const auto moved = guess.share_length * guess.share;
    const double reached = ((share_ + moved) * (under_ + guess.point_length * guess.under) +
                            (rest_ - moved) * (over_ + guess.point_length * guess.over))
                               .mean() /
                           2;
    const double now = gap();
    const double goal = now * std::pow(std::min(reached / now, 1.0), 3);
    // The second-order terms describe a full step, and mislead when only a small part of one can be taken.
    const double trust =
        std::min(guess.share_length, guess.point_length) < 0.1 ? guess.share_length * guess.point_length : 1;
    const Step d = toward(Array((goal - trust * guess.share * guess.under) * per_share),
                          Array((goal + trust * guess.share * guess.over) * per_rest));
    if (!is_finite(d.point.sum() + d.share_length + d.point_length)) return false;
    share_ += d.share_length * d.share;
    rest_ -= d.share_length * d.share;
    point_ += d.point_length * d.point;
    under_ += d.point_length * d.under;
    over_ += d.point_length * d.over;
    infeasibility_ *= 1 - d.share_length;
    return true;
  }

  const Hinges* problem_;
  Vector<Word> point_;
  Array share_;
  Array rest_;   ///< 1 - share, kept apart so that it keeps its digits near 0.
  Array under_;  ///< The residual is over - under.
  Array over_;
  double infeasibility_ = 1;  ///< The part that is left of the starting shares' error in their equations.
  Index iterations_ = 0;
};

}  // namespace linreg::detail
