#pragma once

// The elastic-net problem, and a point on the way to its minimum.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "linreg/core/list.hpp"
#include "linreg/solvers/design.hpp"

namespace linreg::detail {

/// Minimise |y - Xw - b|² / 2n + alpha Σ f_j (l1_ratio |s_j w_j| + (1 - l1_ratio) (s_j w_j)² / 2) within bounds,
/// where s_j is column j's deviation if `standardize`, and else 1. A list is empty, one value for all, or one each.
struct NetProblem {
  std::string_view who;
  double l1_ratio = 1;
  bool fit_intercept = true;
  bool standardize = false;
  List factors;
  List lower_bounds;
  List upper_bounds;
  std::optional<Index> max_iterations;

  /// Stands for infinity, which -ffast-math does not keep, and leaves room to multiply.
  static constexpr double huge = 1e150;

  [[nodiscard]] double factor(Index j) const { return entry(factors, j, 1); }
  [[nodiscard]] double lower(Index j) const { return entry(lower_bounds, j, -std::numeric_limits<double>::max()); }
  [[nodiscard]] double upper(Index j) const { return entry(upper_bounds, j, std::numeric_limits<double>::max()); }

  void check(Index features) const {
    check_setting(l1_ratio >= 0 && l1_ratio <= 1, who, "l1_ratio", l1_ratio, "from 0 to 1");
    check_non_negative(who, "max_iterations", static_cast<double>(max_iterations.value_or(0)));
    const auto check_size = [&](std::string_view name, const List& list) {
      if (list.size() > 1) check_count(who, name, std::ssize(list), features, "feature (or one for all)");
    };
    check_size("penalty_factors", factors);
    check_size("lower_bounds", lower_bounds);
    check_size("upper_bounds", upper_bounds);
    for (Index j = 0; j < std::ssize(factors); ++j) {
      if (!is_finite(factor(j)) || factor(j) < 0)
        check_non_negative(who, join({"penalty_factors(", j, ")"}), factor(j));
    }
    for (Index j = 0; j < std::max(std::ssize(lower_bounds), std::ssize(upper_bounds)); ++j) {
      const bool numbers = !is_nan(lower(j)) && !is_nan(upper(j));
      if (numbers && lower(j) <= upper(j) && lower(j) < huge && upper(j) > -huge) continue;
      fail<SettingError>(who, "coefficient ", j, " has the bounds ", lower(j), " and ", upper(j),
                         "; the lower must not be above the upper, and a finite value must lie within them");
    }
  }

 private:
  static double entry(const List& list, Index j, double otherwise) {
    return list.empty() ? otherwise : list(list.size() == 1 ? 0 : j);
  }
};

/// Slopes for one target in the Design's units, with what optimality asks of each.
template <class Real>
class NetPoint {
 public:
  /// Starts at the feasible point nearest zero.
  NetPoint(Design<Real>& design, const NetProblem& problem, Index target)
      : design_(&design),
        target_(target),
        slopes_(design.features(), 0.0),
        coordinates_(design.features()),
        l1_(design.features(), 0.0) {
    const int unit = design.target(target).exponent;
    const auto limited = [](double value, int exponent) {
      const double scaled = times_power_of_two(value, exponent);
      return is_finite(scaled) ? std::clamp(scaled, -NetProblem::huge, NetProblem::huge)
                               : std::copysign(NetProblem::huge, value);
    };
    for (Index j = 0; j < design.features(); ++j) {
      DesignColumn column = design.column(j);
      // The unit of a column of zeros is the lowest of all, in which its bounds would underflow.
      if (column.variance == 0 && column.mean.high == 0) column.exponent = unit;
      const double deviation = std::sqrt(column.variance);
      const double scale = problem.standardize ? deviation : 1;
      Coordinate& coordinate = coordinates_[j];
      coordinate = {
          problem.l1_ratio * problem.factor(j) * scale,      (1 - problem.l1_ratio) * problem.factor(j) * square(scale),
          problem.standardize ? 0 : -column.exponent,        limited(problem.lower(j), column.exponent - unit),
          limited(problem.upper(j), column.exponent - unit), deviation};
      slopes_[j] = std::clamp(0.0, coordinate.lower, coordinate.upper);
      if (deviation == 0) coordinate.lower = coordinate.upper = slopes_[j];
      if (slopes_[j] != 0) working_.push_back(j);
    }
    refresh();
  }

  [[nodiscard]] Design<Real>& design() const { return *design_; }
  [[nodiscard]] double slope(Index j) const { return slopes_[j]; }
  [[nodiscard]] double deviation(Index j) const { return coordinates_[j].deviation; }

  /// The columns being worked on. Every slope outside them is 0.
  [[nodiscard]] std::vector<Index>& working_set() { return working_; }

  void set_alpha(double alpha) {
    alpha_ = alpha;
    const int unit = design_->target(target_).exponent;
    for (Index j = 0; j < l1_.size(); ++j) l1_[j] = penalty(coordinates_[j].l1, coordinates_[j].exponent - unit);
  }
  [[nodiscard]] double alpha() const { return alpha_; }

  /// The weights of |slope| and of slope² / 2.
  [[nodiscard]] double l1(Index j) const { return l1_[j]; }
  [[nodiscard]] const double* l1s() const { return l1_.data(); }
  [[nodiscard]] double l2(Index j) const { return penalty(coordinates_[j].l2, 2 * coordinates_[j].exponent); }

  /// The alpha at which l1(j) is this large.
  [[nodiscard]] double alpha_for(Index j, double l1) const {
    return coordinates_[j].l1 == 0 ? 0
                                   : times_power_of_two(l1 / coordinates_[j].l1,
                                                        design_->target(target_).exponent - coordinates_[j].exponent);
  }

  /// The interval around slope j in which the objective is smooth.
  [[nodiscard]] double floor(Index j) const {
    return slopes_[j] >= 0 && l1(j) > 0 ? std::max(coordinates_[j].lower, 0.0) : coordinates_[j].lower;
  }
  [[nodiscard]] double ceiling(Index j) const {
    return slopes_[j] <= 0 && l1(j) > 0 ? std::min(coordinates_[j].upper, 0.0) : coordinates_[j].upper;
  }
  [[nodiscard]] bool is_free(Index j) const { return floor(j) < slopes_[j] && slopes_[j] < ceiling(j); }

  /// Minus the objective's derivative in a free slope.
  [[nodiscard]] double pull(Index j, double correlation) const {
    return correlation - l2(j) * slopes_[j] - std::copysign(l1(j), slopes_[j]);
  }

  /// How fast the objective falls as slope j moves the better way that its bounds allow; not above 0 at the minimum.
  [[nodiscard]] double violation(Index j, double correlation) const {
    const double slope = slopes_[j];
    const double smooth = slope == 0 ? correlation : correlation - l2(j) * slope;
    const double kink = l1(j);
    const double up = slope < coordinates_[j].upper ? smooth - (slope < 0 ? -kink : kink) : -NetProblem::huge;
    const double down = slope > coordinates_[j].lower ? -smooth - (slope > 0 ? -kink : kink) : -NetProblem::huge;
    return std::max(up, down);
  }

  /// The error that rounding leaves in column j's correlation.
  [[nodiscard]] double noise(Index j) const { return 16 * epsilon<double> * size_ * deviation(j); }

  /// Moves slope j to its best value given the others. Returns whether it reached or left a kink or a bound.
  bool minimise(Index j) {
    const double correlation = design_->correlation(j);
    if (violation(j, correlation) <= noise(j)) return false;
    const double old = slopes_[j];
    const bool was_free = is_free(j);
    const double variance = square(deviation(j));
    slopes_[j] = best_slope(j, correlation + variance * old, variance);
    design_->move(j, slopes_[j] - old);
    return !was_free || !is_free(j) || old * slopes_[j] < 0;
  }

  /// Sets a slope without telling the Design. Call `refresh` afterwards.
  void set(Index j, double slope) { slopes_[j] = slope; }

  /// Recomputes the residuals, so that no error builds up, and returns the objective.
  double refresh() {
    mean_square_ = design_->reset(working_, slopes_.data(), target_);
    size_ = std::sqrt(design_->target(target_).variance);
    double objective = mean_square_ / 2;
    for (const Index j : working_) {
      size_ += std::abs(slopes_[j]) * deviation(j);
      objective += cost(j, slopes_[j]);
    }
    return objective;
  }

  /// How far the objective can be above its minimum. The dual point is the residuals, shrunk
  /// until they are feasible. An unpenalised, unbounded column is taken to be at its optimum.
  [[nodiscard]] double duality_gap(const double* correlations) const {
    double shrink = 1;
    for (Index j = 0; j < design_->features(); ++j) {
      if (shrink * std::abs(correlations[j]) <= l1(j)) continue;
      const double bound = correlations[j] > 0 ? coordinates_[j].upper : -coordinates_[j].lower;
      const bool limits = bound == NetProblem::huge && coordinates_[j].l2 == 0 && l1(j) > 0;
      if (limits) shrink = l1(j) / std::abs(correlations[j]);
    }
    double gap = square(1 - shrink) * mean_square_ / 2;
    for (Index j = 0; j < design_->features(); ++j) {
      const double dual = shrink * correlations[j];
      if (slopes_[j] == 0 && std::abs(dual) <= l1(j)) continue;
      double best = best_slope(j, dual, 0);
      if (std::abs(best) == NetProblem::huge) best = slopes_[j];
      gap += (dual * best - cost(j, best)) - (dual * slopes_[j] - cost(j, slopes_[j]));
    }
    return std::max(gap, 0.0);
  }

  void write(const NetProblem& problem, Solution& solution) const {
    design_->write(working_, slopes_.data(), target_, solution);
    for (const Index j : working_) {
      double& coefficient = solution.coefficient(j, target_);
      if (l2(j) == NetProblem::huge && is_free(j)) {
        // The weight was capped. It dwarfs the data either way, so the slope is inversely proportional to it.
        const int alpha_exponent = exponent_of(alpha_);
        const double weight = coordinates_[j].l2 * times_power_of_two(alpha_, -alpha_exponent);
        const int exponent =
            design_->target(target_).exponent - design_->column(j).exponent - 2 * coordinates_[j].exponent;
        coefficient = times_power_of_two(slopes_[j] * NetProblem::huge / weight, exponent - alpha_exponent);
      }
      // A constant column stays nearest 0, and rounding may have carried another's slope just past a bound.
      coefficient = std::clamp(deviation(j) == 0 ? 0 : coefficient, problem.lower(j), problem.upper(j));
    }
  }

 private:
  struct Coordinate {
    double l1;  ///< For alpha 1, before `exponent` is applied.
    double l2;
    int exponent;
    double lower;
    double upper;
    double deviation;
  };

  [[nodiscard]] double penalty(double unit, int exponent) const {
    const double value = unit == 0 ? 0 : times_power_of_two(alpha_ * unit, exponent);
    return is_finite(value) ? std::min(value, NetProblem::huge) : NetProblem::huge;
  }

  [[nodiscard]] double cost(Index j, double slope) const {
    return slope == 0 ? 0 : l1(j) * std::abs(slope) + l2(j) * square(slope) / 2;
  }

  /// The feasible minimiser of curvature s² / 2 - linear s + cost(s).
  [[nodiscard]] double best_slope(Index j, double linear, double curvature) const {
    const double excess = std::max(std::abs(linear) - l1(j), 0.0);
    const double size = excess == 0 ? 0 : excess / std::max(curvature + l2(j), excess / NetProblem::huge / 2);
    return std::clamp(size == 0 ? 0 : std::copysign(size, linear), coordinates_[j].lower, coordinates_[j].upper);
  }

  Design<Real>* design_;
  Index target_;
  Buffer<double> slopes_;
  Buffer<Coordinate> coordinates_;
  Buffer<double> l1_;
  std::vector<Index> working_;
  double alpha_ = 0;
  double mean_square_ = 0;
  double size_ = 0;  ///< Of the terms that make up a residual.
};

}  // namespace linreg::detail
