#pragma once

#include <cstdint>
#include <string_view>

#include "linreg/core/compiler.hpp"

namespace linreg {

/// How a model's coefficients were found. The three Cholesky methods are the steps of one ladder, which a fit
/// climbs only as far as its error estimate demands.
enum class Method : std::uint8_t {
  given,             ///< Passed to the model's constructor.
  cholesky,          ///< One pass over the data, in its own precision.
  refined_cholesky,  ///< That, or a pass in float, and then corrected with residuals at doubled precision.
  doubled_cholesky,  ///< The whole solve at doubled precision.
  gradient_descent,
  coordinate_descent,  ///< With an exact solve on the nonzero coefficients.
  conjugate_gradients,
  reweighted_least_squares,
  interior_point,
};

inline std::string_view to_string(Method method) {
  switch (method) {
    case Method::cholesky: return "Cholesky";
    case Method::refined_cholesky: return "Cholesky with refinement";
    case Method::doubled_cholesky: return "Cholesky at doubled precision";
    case Method::gradient_descent: return "gradient descent";
    case Method::coordinate_descent: return "coordinate descent";
    case Method::conjugate_gradients: return "conjugate gradients";
    case Method::reweighted_least_squares: return "reweighted least squares";
    case Method::interior_point: return "an interior-point method";
    case Method::given: break;
  }
  return "given coefficients";
}

/// What a least-squares model was fitted on, by which `summarize` knows the same data again.
struct Provenance {
  bool fit_intercept = true;
  std::int64_t rows = 0;  ///< Of positive weight. If 0, the rest was not recorded.
  double weight = 0;
  double target_deviation = 0;  ///< Of the first target.
};

/// What a fit learned besides the coefficients.
struct FitReport {
  Method method = Method::given;
  /// Of X, centred if the model has an intercept. A ridge penalty makes it full. It is 0
  /// if the method factors no matrix of all the columns.
  Index rank = 0;
  /// An estimate, a little low, of the condition number of the independent columns once centred and scaled to unit
  /// length, with any ridge penalty. On wide data it is that of the rows.
  double condition = 0;
  /// The steps of an iterative method; for least squares, the passes of refinement.
  Index iterations = 0;
  /// False only if a limit that the caller set stopped the fit.
  bool converged = true;
  /// For a lasso or elastic net, how far the objective can be above its minimum.
  double duality_gap = 0;
  bool least_squares = false;  ///< Whether the model minimises the squared residuals with no penalty.
  Provenance provenance{};
};

}  // namespace linreg
