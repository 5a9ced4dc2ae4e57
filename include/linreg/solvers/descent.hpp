#pragma once

// Steps of batch gradient descent on a SquaredCost.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "linreg/solvers/squared_cost.hpp"

namespace linreg::detail {

/// The state of a descent, in the cost's units. Given a rate it takes the textbook's steps, in the caller's units.
/// Without one it keeps the intercept at its best, and steps by the reciprocal of the largest curvature.
class Descent {
 public:
  Descent(SquaredCost& cost, bool fit_intercept, std::optional<double> rate)
      : cost_(&cost),
        p_(cost.features()),
        free_intercept_(fit_intercept && rate),
        point_(p_ + 1, 0.0),
        gradient_(p_ + 1, 0.0),
        centred_gradient_(p_),
        reach_(p_ + 1, 1.0),
        inverse_curvatures_(p_) {
    int widest = -exponent_limit<double>;
    for (Index j = 0; j < p_; ++j)
      widest = cost.column(j).variance > 0 ? std::max(widest, cost.column(j).exponent) : widest;
    for (Index j = 0; j < p_; ++j) {
      const SquaredCost::Column& column = cost.column(j);
      const double curvature = column.variance + column.penalty;
      inverse_curvatures_[j] = curvature > 0 ? 1 / curvature : 0;
      const double plain =
          times_power_of_two(1.0, 2 * (rate ? column.exponent : std::min(column.exponent - widest, 0)));
      reach_[j] = rate || !cost.allows_scaling() ? plain : inverse_curvatures_[j];
    }
    rate_ = rate ? *rate : 1 / std::max(largest_curvature(start_pattern(), 1e-2), 0x1p-1000);
  }

  /// Moves to a point in the caller's units. No slopes means zeros.
  void start_at(const double* slopes, double intercept) {
    const int exponent = cost_->target().exponent;
    for (Index j = 0; j < p_; ++j) {
      point_[j] = slopes == nullptr ? 0 : times_power_of_two(slopes[j], cost_->column(j).exponent - exponent);
    }
    point_[p_] = free_intercept_ ? times_power_of_two(intercept, -exponent) : 0;
    value_ = evaluate(point_, 1, gradient_);
  }

  void step() {
    for (Index j = 0; j <= p_; ++j) point_[j] -= rate_ * reach_[j] * gradient_[j];
    value_ = evaluate(point_, 1, gradient_);
  }

  /// J in the caller's units, where it may overflow, and in the cost's.
  [[nodiscard]] double cost() const { return times_power_of_two(value_, 2 * cost_->target().exponent); }
  [[nodiscard]] double scaled_cost() const { return value_; }

  [[nodiscard]] double slope(Index j) const {
    return times_power_of_two(point_[j], cost_->target().exponent - cost_->column(j).exponent);
  }

  [[nodiscard]] double intercept() const {
    auto best = as<Doubled>(cost_->target().mean);
    for (Index j = 0; j < p_; ++j) best = best - as<Doubled>(cost_->column(j).mean) * as<Doubled>(point_[j]);
    return times_power_of_two(free_intercept_ ? point_[p_] : as<double>(best), cost_->target().exponent);
  }

  /// The norm of the gradient with respect to standardised columns, which does not depend on their units.
  [[nodiscard]] double gradient_norm() const {
    double squares = square(gradient_[p_]);
    for (Index j = 0; j < p_; ++j) squares += square(centred_gradient_[j]) * inverse_curvatures_[j];
    return std::sqrt(squares);
  }

  /// The norm of the gradient in the units that steps are taken in. Its logarithm falls ever more slowly.
  [[nodiscard]] double step_norm() const { return std::sqrt(weighted_squares(gradient_)); }

  /// The gradient norm that rounding alone can cause.
  [[nodiscard]] double gradient_noise() const {
    double size = free_intercept_ ? std::abs(cost_->target().mean) : 0;
    for (Index j = 0; j < p_; ++j) {
      const SquaredCost::Column& column = cost_->column(j);
      size += std::abs(point_[j]) *
              (std::sqrt(column.variance + column.penalty) + (free_intercept_ ? std::abs(column.mean) : 0));
    }
    return 4 * epsilon<double> * (size + deviation());
  }

  [[nodiscard]] double deviation() const { return std::sqrt(cost_->target().variance); }
  [[nodiscard]] double distance() const { return cost_->distance(centred_gradient_.data()); }
  void shorten() { cost_->shorten(point_.data()); }

  /// The rate above which steps grow. After the cost has risen, the gradient points along what made it rise.
  [[nodiscard]] double largest_stable_rate() {
    const bool usable = is_finite(step_norm()) && step_norm() > 0;
    const Buffer<double> centred = centred_gradient_;
    const double curvature = largest_curvature(usable ? gradient_ : start_pattern(), 1e-9);
    centred_gradient_ = centred;
    return is_finite(curvature) ? 2 / curvature : 0;
  }

 private:
  double evaluate(const Buffer<double>& point, double times, Buffer<double>& gradient) {
    double value = cost_->evaluate(point.data(), times, centred_gradient_.data());
    double mean_residual = point[p_] - times * cost_->target().mean;
    for (Index j = 0; j < p_; ++j) mean_residual += cost_->column(j).mean * point[j];
    gradient[p_] = free_intercept_ ? mean_residual : 0;
    for (Index j = 0; j < p_; ++j) {
      const SquaredCost::Column& column = cost_->column(j);
      centred_gradient_[j] += column.penalty * point[j];
      value += column.penalty * square(point[j]) / 2;
      gradient[j] = centred_gradient_[j] + column.mean * gradient[p_];
    }
    return value + square(gradient[p_]) / 2;
  }

  [[nodiscard]] double weighted_squares(const Buffer<double>& gradient) const {
    double squares = 0;
    for (Index j = 0; j <= p_; ++j) squares += reach_[j] * square(gradient[j]);
    return squares;
  }

  [[nodiscard]] Buffer<double> start_pattern() const {
    Buffer<double> pattern(p_ + 1, 0.0);
    for (Index j = 0; j < p_ + (free_intercept_ ? 1 : 0); ++j) {
      pattern[j] = reach_[j] > 0 ? golden_pattern(j) / std::sqrt(reach_[j]) : 0;
    }
    return pattern;
  }

  /// The largest eigenvalue of reach times the Hessian, by power iteration from a gradient.
  double largest_curvature(Buffer<double> gradient, double tolerance) {
    // By the least, the estimate is past half the truth from any fair start; by the most, within half a percent.
    constexpr int least_rounds = 16;
    constexpr int most_rounds = 300;
    Buffer<double> direction(p_ + 1);
    double curvature = std::sqrt(weighted_squares(gradient));
    for (int round = 0; round < most_rounds && curvature > 0 && is_finite(curvature); ++round) {
      for (Index j = 0; j <= p_; ++j) direction[j] = reach_[j] * gradient[j] / curvature;
      evaluate(direction, 0, gradient);
      const double before = std::exchange(curvature, std::sqrt(weighted_squares(gradient)));
      if (round >= least_rounds && curvature - before <= tolerance * curvature) break;
    }
    return curvature;
  }

  SquaredCost* cost_;
  Index p_;
  bool free_intercept_;
  Buffer<double> point_;  ///< The slopes, then the intercept.
  Buffer<double> gradient_;
  Buffer<double> centred_gradient_;
  Buffer<double> reach_;  ///< How far each entry moves for a unit of rate times gradient.
  Buffer<double> inverse_curvatures_;
  double rate_ = 0;
  double value_ = 0;
};

}  // namespace linreg::detail
