#pragma once

// Sparse least squares as the two conjugate-gradient methods see it, in the units of a ColumnDesign.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

#include "linreg/solvers/column_design.hpp"
#include "linreg/solvers/ladder.hpp"

namespace linreg::detail {

struct SparseFit {
  Vector<double> slopes{};
  double error = std::numeric_limits<double>::max();  ///< Estimated, and relative.
  double condition = 1;                               ///< Of the system that was solved.
  Index steps = 0;
};

template <std::same_as<double> Word = double>
struct SparseProblem {
  ColumnDesign* columns;
  double tolerance;
  Index most_steps;
  Vector<Word> means;
  Vector<Word> variances;
  Vector<Word> penalties;           ///< 0 for a constant column.
  Vector<Word> inverse_curvatures;  ///< 1 / (variance + penalty); 0 for a constant column.
  double least_share = 1;           ///< The smallest part of a column's curvature that is its penalty.
  bool capped = false;              ///< Whether a penalty overflowed, so that its slope would be wrong.

  SparseProblem(ColumnDesign& design, const LeastSquares& problem, double aim, Index step_limit)
      : columns(&design),
        tolerance(aim),
        most_steps(step_limit),
        means(design.features()),
        variances(means.size()),
        penalties(Vector<Word>::Zero(means.size())),
        inverse_curvatures(penalties) {
    const double alpha = problem.alpha / design.total_weight();
    for (Index j = 0; j < means.size(); ++j) {
      const DesignColumn& column = design.column(j);
      means(j) = column.mean.high;
      variances(j) = column.variance;
      if (column.variance == 0) continue;
      const double penalty =
          problem.standardize ? alpha * column.variance : times_power_of_two(alpha, -2 * column.exponent);
      penalties(j) = std::min(penalty, 1e300);
      inverse_curvatures(j) = 1 / (column.variance + penalties(j));
      least_share = std::min(least_share, penalties(j) * inverse_curvatures(j));
      capped = capped || penalty > penalties(j);
    }
  }

  /// The norm of the column-scaled slopes.
  [[nodiscard]] double size_of(const Vector<Word>& slopes) const {
    return slopes.cwiseProduct((variances + penalties).cwiseSqrt()).norm();
  }

  /// How much larger the relative error of target t's intercept can be than its slopes': large means cancel.
  [[nodiscard]] double intercept_gain(const Vector<Word>& slopes, Index t) const {
    const double size = size_of(slopes);
    const double intercept = columns->target(t).mean.high - means.dot(slopes);
    const double reach = size * std::sqrt(means.cwiseAbs2().dot(inverse_curvatures));
    return size == 0 ? 1 : std::max(reach / std::max(size, std::abs(intercept)), 1.0);
  }
};

}  // namespace linreg::detail
