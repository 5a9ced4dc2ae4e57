#pragma once

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "linreg/kernels/order_statistics.hpp"
#include "linreg/solvers/orthonormal_basis.hpp"

namespace linreg::detail {

/// Two sums of these weights that are this close are equal but for their rounding.
inline double tie_slack(const Vector<double>& weights) {
  const auto count = static_cast<double>(weights.size());
  return weights.sum() * std::min(count * epsilon<double>, 0.25 / count);
}

/// The weighted median of some values.
inline double median_of(const Vector<double>& values, const Vector<double>& weights) {
  Buffer<WeightedValue> pairs(values.size());
  for (Index i = 0; i < values.size(); ++i) pairs[i] = {values(i), weights(i)};
  return weighted_median({pairs.begin(), pairs.end()}, tie_slack(weights));
}

/// The median magnitude of the values that are not 0; or 1.
inline double typical_nonzero(const Vector<double>& values) {
  std::vector<WeightedValue> sizes;
  for (const double value : values) {
    if (value != 0) sizes.push_back({std::abs(value), 1});
  }
  return sizes.empty() ? 1 : weighted_median(sizes);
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
  bool clipped = false;

  /// Targets are clipped here, so that squares stay finite. That does not move a fit which they are outliers to.
  static constexpr double farthest = 0x1p300;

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
    double typical = median_of(y(sample).cwiseAbs(), problem.weights(sample));
    if (typical == 0) typical = typical_nonzero(y);
    problem.unit = 1 + exponent_of(typical);
    const double limit = times_power_of_two(farthest, problem.unit - 1);
    problem.clipped = y.cwiseAbs().maxCoeff() > limit;
    y = y.cwiseMax(-limit).cwiseMin(limit) * power_of_two(1 - problem.unit);
    return problem;
  }

  /// The model with these coordinates, in the caller's units.
  [[nodiscard]] Solution solution(std::string_view who, const Vector<double>& coordinates, Method method,
                                  Index iterations) const {
    if (clipped && coordinates.norm() > std::sqrt(farthest)) {
      fail<DataError>(who, "the fit follows values of y that are over 1e90 times the typical one; drop those rows");
    }
    Solution result(basis.features(), 1);
    result.report() = {method, basis.rank(), basis.condition(), iterations};
    const auto parameter = [&](Index k) {
      return times_power_of_two(basis.to_parameters().row(k).dot(coordinates), basis.exponent(k, unit));
    };
    result.intercept(0) = centre + parameter(0);
    for (Index j = 0; j < basis.features(); ++j) result.coefficient(j, 0) = parameter(j + 1);
    return result;
  }
};

}  // namespace linreg::detail
