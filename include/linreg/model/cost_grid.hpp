#pragma once

#include <algorithm>

#include "linreg/core/memory.hpp"
#include "linreg/moments/moments.hpp"

namespace linreg {

/// The cost J = SSE / 2n of the line y = w x + b, with a row for each slope w and a column for each intercept b.
/// The data is read once, however fine the grid.
template <Numbers XType = detail::Braced, Numbers YType = detail::Braced, Numbers Slopes = detail::Braced,
          Numbers Intercepts = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] Matrix<double> cost_grid(const XType& x, const YType& y, const Slopes& slopes,
                                       const Intercepts& intercepts, const WType& weights = {}) {
  using detail::as;
  using detail::Doubled;
  constexpr const char* name = "cost_grid";
  const detail::Arguments<double> arguments(name, x, y, weights);
  const detail::Dataset<double>& data = arguments.data();
  data.check_not_empty();
  detail::check_columns(name, "x", data.features(), 1);
  detail::check_columns(name, "y", data.targets(), 1);
  detail::Frames frames = detail::guess_frames(data, true);
  const auto sums = detail::sum_products<Doubled>(data, true, frames);
  const auto mean = [&](Index j) { return detail::times_power_of_two(sums.columns[j].mean, sums.columns[j].exponent); };
  const auto covariance = [&](Index i, Index j) { return sums.products(i, j) / sums.weight; };

  const Vector<double> ws = detail::finite_list(name, "slopes", slopes);
  const Vector<double> bs = detail::finite_list(name, "intercepts", intercepts);
  Matrix<double> costs = detail::allocate_matrix<double>(name, ws.size(), bs.size());
  detail::Buffer<double> least(ws.size());  // Twice the cost at each slope's best intercept.
  detail::Buffer<Doubled> best(ws.size());
  for (Index i = 0; i < ws.size(); ++i) {
    // In the units of the larger of y and w x, since the squares of either may not exist in the caller's.
    const int x_unit = sums.columns[0].exponent;
    const int unit = std::max(sums.columns[1].exponent, detail::exponent_of(ws(i)) + x_unit);
    const auto a = as<Doubled>(detail::times_power_of_two(ws(i), x_unit - unit));
    const auto b = as<Doubled>(detail::times_power_of_two(1.0, sums.columns[1].exponent - unit));
    const Doubled cross = b * covariance(1, 0);
    const auto squares = as<double>(b * b * covariance(1, 1) + a * (a * covariance(0, 0) - cross - cross));
    least[i] = detail::times_power_of_two(std::max(squares, 0.0), 2 * unit);
    best[i] = mean(1) - as<Doubled>(ws(i)) * mean(0);
  }
  for (Index j = 0; j < bs.size(); ++j) {
    for (Index i = 0; i < ws.size(); ++i) {
      costs(i, j) = (least[i] + detail::square(detail::pinned(bs(j) - best[i].high) - best[i].low)) / 2;
    }
  }
  return costs;
}

}  // namespace linreg
