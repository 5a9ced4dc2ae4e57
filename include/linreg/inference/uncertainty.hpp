#pragma once

#include <Eigen/Cholesky>
#include <cmath>
#include <string_view>

#include "linreg/inference/summary.hpp"

namespace linreg {
namespace detail {

/// Eigen's own product sums in an order that depends on the number of threads.
inline Matrix<double> stable_product(const Matrix<double>& left, const Matrix<double>& right) {
  Matrix<double> product(left.rows(), right.cols());
  for (Index j = 0; j < right.cols(); ++j) product.col(j) = times<double>(left, right.col(j));
  return product;
}

}  // namespace detail

/// What a fit's intervals need, in a form that can be stored. The variance of the fitted mean at a row x is
/// |(1, x - centre) root|². Unlike the covariance matrix, that loses no digits to large means or correlated columns.
struct Uncertainty {
  Vector<double> centre;
  Matrix<double> root;
  double sigma = 0;
  double degrees_of_freedom = 0;

  /// The summary has some degrees of freedom.
  static Uncertainty of(const Summary& summary) {
    const detail::OrthonormalBasis& basis = summary.facts().basis;
    const Index p = basis.features();
    const int unit = summary.facts().unit();
    Uncertainty result{Vector<double>(p), basis.to_parameters(), summary.sigma(), summary.degrees_of_freedom()};
    result.root.row(0).setZero();
    if (basis.has_intercept()) result.root(0, 0) = 1;
    if (summary.covariance_kind() == Covariance::classical) {
      if (basis.size() > 0) result.root *= std::sqrt(summary.spread()(0, 0));
    } else {
      const Eigen::LDLT<Matrix<double>> factors(summary.spread());
      const Matrix<double> lower = factors.transpositionsP().transpose() * Matrix<double>(factors.matrixL());
      result.root = detail::stable_product(result.root, lower * factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal());
    }
    for (Index k = 0; k <= p; ++k) {
      for (double& value : result.root.row(k)) value = detail::times_power_of_two(value, basis.exponent(k, unit));
      if (k < p) result.centre(k) = detail::times_power_of_two(basis.column(k).mean.high, basis.column(k).exponent);
    }
    return result;
  }

  void check(std::string_view who, Index features) const {
    detail::check_count(who, "the intervals' centre", centre.size(), features, "term");
    detail::check_count(who, "a column of the intervals' root", root.rows(), features + 1, "term and the intercept");
    detail::check_non_negative(who, "sigma", sigma);
    detail::check_setting(degrees_of_freedom > 0, who, "degrees_of_freedom", degrees_of_freedom, "above 0");
  }

  /// Half the width of each row's interval: for its mean, or with the error of a new observation.
  [[nodiscard]] Vector<double> reach(const Matrix<double>& X, double level, bool with_error) const {
    detail::check_level("intervals", level);
    const Matrix<double> parts =
        detail::stable_product(X.rowwise() - centre.transpose(), root.bottomRows(X.cols())).rowwise() + root.row(0);
    return detail::t_bound(level, degrees_of_freedom) *
           (parts.rowwise().squaredNorm().array() + (with_error ? sigma * sigma : 0)).sqrt();
  }
};

}  // namespace linreg
