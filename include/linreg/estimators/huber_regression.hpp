#pragma once

#include <optional>
#include <utility>

#include "linreg/solvers/huber.hpp"

namespace linreg {

/// A LinearModel with the robust scale of its residuals.
template <class Scalar = double>
class HuberModel : public LinearModel<Scalar> {
 public:
  HuberModel(LinearModel<Scalar> model, double scale) : LinearModel<Scalar>(std::move(model)), scale_(scale) {}

  /// The median of |residual| over 0.6745; 0 if half of the rows lie on the fit.
  [[nodiscard]] double scale() const { return scale_; }

 private:
  double scale_;
};

/// Huber's M-estimate for one target, as R's MASS::rlm defines it: residuals count as squares up to `threshold`
/// scales, and beyond that as magnitudes. It resists outliers in y, but not in X.
struct HuberRegression {
  double threshold = 1.345;  ///< The default keeps 95% of least squares' efficiency on normal errors.
  bool fit_intercept = true;
  std::optional<Index> max_iterations{};  ///< If set, a fit returns after this many steps, converged or not.

  template <FeatureTable XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] HuberModel<detail::ScalarOf<XType>> fit(const XType& X, const YType& y,
                                                        const WType& weights = {}) const {
    using Scalar = detail::ScalarOf<XType>;
    detail::check_setting(threshold > 0, name, "threshold", threshold, "finite and above 0");
    detail::check_non_negative(name, "max_iterations", static_cast<double>(max_iterations.value_or(0)));
    const detail::Arguments<Scalar> arguments(name, X, y, weights);
    const auto found = detail::solve_huber(name, detail::RobustProblem::of(arguments.data(), fit_intercept),
                                           detail::WordOf<detail::TotalOf<Scalar>>{threshold}, max_iterations);
    return {found.solution.template model<LinearModel<Scalar>>(name), found.scale};
  }

  static constexpr const char* name = "HuberRegression";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
