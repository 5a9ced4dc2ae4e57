#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/list.hpp"
#include "linreg/moments/moments.hpp"
#include "linreg/solvers/descent_run.hpp"

namespace linreg {

/// A LinearModel with the costs on the way to it.
template <class Scalar = double>
class DescentModel : public LinearModel<Scalar> {
 public:
  DescentModel(LinearModel<Scalar> model, double initial_cost, std::vector<double> costs)
      : LinearModel<Scalar>(std::move(model)), initial_cost_(initial_cost), costs_(std::move(costs)) {}

  /// J at the starting point.
  [[nodiscard]] double initial_cost() const { return initial_cost_; }

  /// J after each step.
  [[nodiscard]] const std::vector<double>& cost_history() const& { return costs_; }
  [[nodiscard]] std::vector<double> cost_history() && { return std::move(costs_); }

 private:
  double initial_cost_;
  std::vector<double> costs_;
};

/// The costs of descent at one rate.
struct RateCurve {
  double learning_rate = 0;
  std::vector<double> costs;  ///< J after each step, until it overflows.
  bool diverges = false;
};

/// Minimises J = (|y - Xw - b|² + alpha |w|²) / 2n by batch gradient descent, for one target.
struct GradientDescent {
  /// If set, each step is the textbook's: (w, b) -= learning_rate ∇J. If not, descent chooses its own scaling and step.
  std::optional<double> learning_rate{};
  /// If set, descent returns after this many steps, converged or not. If not, it converges or throws.
  std::optional<Index> max_iterations{};
  double alpha = 0;  ///< Strength of the penalty, as in Ridge.
  bool fit_intercept = true;
  /// Stops when |∇J| <= tolerance (deviation of y), with respect to standardised columns. If not set, it goes on
  /// until the standardised coefficients are within 1e-8 (deviation of y) of the minimiser.
  std::optional<double> tolerance{};
  double min_cost_decrease = 0;  ///< If above 0, stops when one step lowers J by less: the classroom test.
  List start_coefficients{};     ///< Zeros if empty.
  double start_intercept = 0;    ///< Used with a learning rate only.
  std::function<bool(const DescentStep&)> callback{};  ///< Called after each step; returning false stops the fit.

  template <FeatureTable XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] DescentModel<detail::ScalarOf<XType>> fit(const XType& X, const YType& y,
                                                          const WType& weights = {}) const {
    const detail::Arguments<detail::ScalarOf<XType>> arguments(name, X, y, weights);
    return descend<detail::ScalarOf<XType>>(*detail::cost_from_data(arguments.data(), problem()));
  }

  template <class Scalar, int Features>
  [[nodiscard]] DescentModel<Scalar> fit(const Moments<Scalar, Features>& moments) const {
    return descend<Scalar>(*detail::cost_from_sums<Scalar>(
        detail::sums_for<detail::Wider<Scalar>>(name, moments, fit_intercept), problem()));
  }

  /// The cost curve for each rate, over `max_iterations` steps (100 if that is not set). Nothing stops a curve early
  /// but overflow, and the data is read once for all of them.
  template <FeatureTable XType = detail::Braced, Numbers YType = detail::Braced, Numbers Rates = detail::Braced,
            RowWeights WType = Unweighted>
  [[nodiscard]] std::vector<RateCurve> sweep(const XType& X, const YType& y, const Rates& rates,
                                             const WType& weights = {}) const {
    const detail::Arguments<detail::ScalarOf<XType>> arguments(name, X, y, weights);
    const auto cost = detail::cost_from_data(arguments.data(), problem());
    std::vector<RateCurve> curves;
    for (const double rate : detail::finite_list(name, "rates", rates)) {
      detail::Descent descent = start(*cost, rate);
      RateCurve& curve = curves.emplace_back(RateCurve{rate, {}, rate > descent.largest_stable_rate()});
      while (std::ssize(curve.costs) < max_iterations.value_or(100)) {
        descent.step();
        if (!detail::is_finite(descent.cost())) break;
        curve.costs.push_back(descent.cost());
      }
    }
    return curves;
  }

  static constexpr bool reads_plans = true;

 private:
  static constexpr const char* name = "GradientDescent";

  [[nodiscard]] detail::LeastSquares problem() const {
    detail::check_non_negative(name, "alpha", alpha);
    detail::check_non_negative(name, "max_iterations", static_cast<double>(max_iterations.value_or(0)));
    detail::check_non_negative(name, "tolerance", tolerance.value_or(0));
    detail::check_non_negative(name, "min_cost_decrease", min_cost_decrease);
    detail::check_setting(fit_intercept || start_intercept == 0, name, "start_intercept", start_intercept,
                          "finite, and 0 without an intercept");
    return {alpha, fit_intercept};
  }

  [[nodiscard]] detail::Descent start(detail::SquaredCost& cost, std::optional<double> rate) const {
    detail::check_setting(rate.value_or(1) > 0, name, "learning_rate", rate.value_or(1), "finite and above 0");
    const Vector<double> slopes = detail::finite_list(name, "start_coefficients", start_coefficients);
    if (slopes.size() > 0) detail::check_count(name, "start_coefficients", slopes.size(), cost.features(), "feature");
    detail::Descent descent(cost, fit_intercept, rate);
    descent.start_at(slopes.size() > 0 ? slopes.data() : nullptr, start_intercept);
    return descent;
  }

  template <class Scalar>
  [[nodiscard]] DescentModel<Scalar> descend(detail::SquaredCost& cost) const {
    detail::Descent descent = start(cost, learning_rate);
    const double initial_cost = descent.cost();
    detail::DescentRun run(descent, cost.features(),
                           {name, learning_rate, max_iterations, tolerance, min_cost_decrease, callback});
    const bool converged = run.run();
    if (!learning_rate) descent.shorten();

    std::vector<double> costs = std::move(run).costs();
    detail::Solution solution(cost.features(), 1);
    solution.report() =
        FitReport{.method = Method::gradient_descent, .iterations = std::ssize(costs), .converged = converged};
    cost.describe(solution.report());
    for (Index j = 0; j < cost.features(); ++j) solution.coefficient(j, 0) = descent.slope(j);
    solution.intercept(0) = descent.intercept();
    return {solution.model<LinearModel<Scalar>>(name), initial_cost, std::move(costs)};
  }
};

}  // namespace linreg
