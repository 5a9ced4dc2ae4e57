#pragma once

// When a descent stops, and what it says when it cannot go on.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/solvers/descent.hpp"

namespace linreg {

/// What a callback is shown after each step.
struct DescentStep {
  Index iteration = 0;  ///< The steps taken, from 1.
  double cost = 0;
  Vector<double> coefficients;
  double intercept = 0;
};

/// The learning rate is too large for the data.
struct DivergenceError : ConvergenceError {
  DivergenceError(const std::string& message, double stable_rate, std::vector<double> history)
      : ConvergenceError(message), largest_stable_rate(stable_rate), costs(std::move(history)) {}

  double largest_stable_rate;
  std::vector<double> costs;  ///< After each step that was taken.
};

namespace detail {

struct DescentRules {
  std::string_view who;
  std::optional<double> rate;
  std::optional<Index> max_iterations;
  std::optional<double> tolerance;
  double min_cost_decrease = 0;
  std::function<bool(const DescentStep&)> callback;
};

/// The most steps that a descent takes unless the caller allows more.
inline constexpr Index most_descent_steps = 2'000'000;

class DescentRun {
 public:
  DescentRun(Descent& descent, Index features, DescentRules rules)
      : descent_(&descent),
        features_(features),
        rules_(std::move(rules)),
        // Steps at a given rate can be too small to change a coefficient before the gradient is as low as 1e-12.
        tolerance_(rules_.tolerance.value_or(rules_.rate ? 1e-10 : 1e-12)) {}

  /// Steps until a rule stops it, and returns whether it converged.
  bool run() {
    while (!at_minimum()) {
      if (steps() == rules_.max_iterations) return false;
      const double before = descent_->scaled_cost();
      const double unscaled_before = descent_->cost();
      descent_->step();
      costs_.push_back(descent_->cost());
      if (!is_finite(descent_->scaled_cost()) || descent_->scaled_cost() > before) check_stable();
      if (rules_.callback && !rules_.callback(progress())) return at_minimum();
      if (rules_.min_cost_decrease > 0 && unscaled_before - costs_.back() < rules_.min_cost_decrease) return true;
      if (!rules_.max_iterations) check_pace();
    }
    return true;
  }

  [[nodiscard]] std::vector<double> costs() && { return std::move(costs_); }

 private:
  [[nodiscard]] Index steps() const { return std::ssize(costs_); }

  [[nodiscard]] DescentStep progress() const {
    DescentStep step{steps(), costs_.back(), Vector<double>(features_), descent_->intercept()};
    for (Index j = 0; j < features_; ++j) step.coefficients(j) = descent_->slope(j);
    return step;
  }

  bool at_minimum() {
    const double gradient = descent_->gradient_norm();
    const double wanted = tolerance_ * descent_->deviation();
    // The noise costs as much to find as a small step does, and matters only near the end.
    if (gradient > wanted && steps() % 16 != 0) return false;
    if (!is_finite(gradient)) return false;
    if (rules_.tolerance) return gradient <= wanted + (wanted > 0 ? descent_->gradient_noise() : 0);
    const double noise = descent_->gradient_noise();
    if (gradient > wanted + noise) return false;

    // In a long, flat valley a small gradient does not mean that the minimum is near.
    constexpr double nearness = 1e-8;
    const double excess = descent_->distance() / (nearness * descent_->deviation() + noise);
    if (gradient == 0 || excess <= 1) return true;
    if (gradient <= noise && !rules_.max_iterations) fail_too_slow();
    tolerance_ = std::min(tolerance_, gradient / descent_->deviation() / excess / 2);
    return false;
  }

  /// At a stable rate the cost rises only by rounding.
  void check_stable() {
    if (!rules_.rate || (known_stable_ && is_finite(descent_->scaled_cost()))) return;
    const double limit = descent_->largest_stable_rate();
    known_stable_ = *rules_.rate <= limit && is_finite(descent_->scaled_cost());
    if (known_stable_) return;
    const double unit = limit > 0 ? std::pow(10.0, std::floor(std::log10(limit)) - 2) : 1;
    const std::string message =
        join({rules_.who, ": learning_rate ", *rules_.rate, " diverges on this data; use less than ",
              std::floor(limit / unit) * unit, ", or scale the features"});
    raise(DivergenceError(message, limit, std::move(costs_)));
  }

  /// Gives up as soon as even the present pace, which only slows, would not be enough.
  void check_pace() {
    constexpr Index interval = 1024;
    if (steps() >= most_descent_steps) fail_too_slow();
    if (steps() % interval != 0 || rules_.callback || rules_.min_cost_decrease > 0) return;
    const double norm = descent_->step_norm();
    const double pace = std::log(std::exchange(checked_norm_, norm) / norm) / interval;
    const double goal = tolerance_ * descent_->deviation() + descent_->gradient_noise();
    // The two norms of the gradient may differ by as much as this.
    constexpr double leeway = 1000;
    const double left = std::log(descent_->gradient_norm() / goal / leeway);
    if (steps() > interval && left > 0 && left > pace * most_descent_steps) fail_too_slow();
  }

  [[noreturn]] void fail_too_slow() const {
    fail<ConvergenceError>(
        rules_.who, "descent cannot reach the minimum in ", grouped(most_descent_steps), " steps, as ",
        rules_.rate ? "learning_rate is too small for this data or " : "",
        "the columns are too ill-conditioned; use LinearRegression or Ridge, which solve it directly");
  }

  Descent* descent_;
  Index features_;
  DescentRules rules_;
  double tolerance_;
  std::vector<double> costs_;
  double checked_norm_ = 1;
  bool known_stable_ = false;
};

}  // namespace detail
}  // namespace linreg
