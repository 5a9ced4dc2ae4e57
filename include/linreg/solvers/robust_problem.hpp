#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "linreg/kernels/order_statistics.hpp"
#include "linreg/solvers/orthonormal_basis.hpp"

namespace linreg::detail {

/// The weighted median of some values.
inline double median_of(const Vector<double>& values, const Vector<double>& weights) {
  Buffer<WeightedValue> pairs(values.size());
  for (Index i = 0; i < values.size(); ++i) pairs[i] = {values(i), weights(i)};
  return weighted_median({pairs.begin(), pairs.end()});
}

/// The rows that count, in orthonormal coordinates: the one copy of X that a robust fit makes. The target is taken
/// about its median and in units of its typical size, neither of which an outlier moves.
struct RobustProblem {
  OrthonormalBasis basis;
  Matrix<double> rows;
  Vector<double> target;
  Vector<double> weights;
  double centre = 0;
  int unit = 0;

  template <class Scalar>
  static RobustProblem of(const Dataset<Scalar>& data, bool fit_intercept) {
    RobustProblem problem{with_basis(
                              data, fit_intercept, [](const auto&...) { return true; },
                              [](const auto& /*sums*/, auto basis) { return basis; }),
                          {},
                          {},
                          {}};
    Rows counted;
    std::tie(counted, problem.weights) = counted_rows(data);
    problem.rows = problem.basis.coordinates(data, counted);
    Vector<double>& y = problem.target;
    y.resize(std::ssize(counted));
    gather_rows(data.Y, counted, strided(y));

    // A few hundred rows place the centre and the unit well enough.
    const auto sample = Eigen::seq(0, y.size() - 1, 1 + y.size() / 256);
    problem.centre = fit_intercept ? median_of(y(sample), problem.weights(sample)) : 0;
    y = y.array() / 2 - problem.centre / 2;
    const double largest = y.cwiseAbs().maxCoeff();
    const double typical = median_of(y(sample).cwiseAbs(), problem.weights(sample));
    constexpr int widest_range = 400;  // Of exponents, so that squares stay finite.
    problem.unit = 1 + std::max(exponent_of(typical > 0 ? typical : largest), exponent_of(largest) - widest_range);
    y *= power_of_two(1 - problem.unit);
    return problem;
  }

  /// The model with these coordinates, in the caller's units.
  [[nodiscard]] Solution solution(const Vector<double>& coordinates, Method method, Index iterations) const {
    Solution result(basis.features(), 1);
    result.report() = {method, basis.size() - (basis.has_intercept() ? 1 : 0), basis.condition(), iterations};
    const auto parameter = [&](Index k) {
      return times_power_of_two(basis.to_parameters().row(k).dot(coordinates), basis.exponent(k, unit));
    };
    result.intercept(0) = centre + parameter(0);
    for (Index j = 0; j < basis.features(); ++j) result.coefficient(j, 0) = parameter(j + 1);
    return result;
  }
};

}  // namespace linreg::detail
