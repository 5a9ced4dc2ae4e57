#pragma once

// An oracle that shares no arithmetic and no method with the library: Gram-Schmidt in 113-bit floating point.

#include <Eigen/Core>
#include <algorithm>
#include <cfloat>
#include <cmath>

namespace linreg::test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

#if LDBL_MANT_DIG >= 113
using Quad = long double;
#else
using Quad = __float128;
#endif

/// x, x² ... each rounded once.
MatrixXd rounded_powers(const VectorXd& x, Index degree);

/// The minimiser for data of full rank, or with alpha > 0: the intercept, then the coefficients.
VectorXd exact_ridge(const MatrixXd& X, const VectorXd& y, const VectorXd& weights, double alpha, bool fit_intercept);

/// The relative error in the norm of the column-scaled coefficients. The intercept's counts against the larger of
/// its own size and that norm.
inline double scaled_error(const VectorXd& actual, const VectorXd& exact, const MatrixXd& X, const VectorXd& weights,
                           bool fit_intercept) {
  const VectorXd shares = weights / weights.sum();
  VectorXd scales(X.cols());
  for (Index j = 0; j < X.cols(); ++j) {
    const double mean = fit_intercept ? shares.dot(X.col(j)) : 0;
    scales(j) = std::sqrt(shares.dot((X.col(j).array() - mean).square().matrix()));
  }
  const double size = scales.cwiseProduct(exact.tail(X.cols())).norm();
  const double slopes = scales.cwiseProduct((actual - exact).tail(X.cols())).norm() / size;
  return std::max(slopes, std::abs(actual(0) - exact(0)) / std::max(size, std::abs(exact(0))));
}

}  // namespace linreg::test
