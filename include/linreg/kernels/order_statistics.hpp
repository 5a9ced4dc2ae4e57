#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace linreg::detail {

struct WeightedValue {
  double value;
  double weight;  ///< Above 0.
};

/// The median that repeating each value by its weight would give, in linear time. Reorders the values, of which
/// there is at least one. Weights within `slack` of each other are equal. `excess` is the weight of other values known
/// to lie above them, less that below.
inline double weighted_median(std::span<WeightedValue> values, double slack = 0, double excess = 0) {
  const auto total = [](std::span<const WeightedValue> part) {
    return std::accumulate(part.begin(), part.end(), 0.0, [](double sum, auto next) { return sum + next.weight; });
  };
  const auto by_value = [](const WeightedValue& a, const WeightedValue& b) { return a.value < b.value; };
  while (values.size() > 1) {
    const std::span<WeightedValue> lower = values.first(values.size() / 2);
    const std::span<WeightedValue> upper = values.subspan(lower.size());
    std::nth_element(values.begin(), values.begin() + std::ssize(lower), values.end(), by_value);
    const double below = total(lower);
    const double above = total(upper);
    if (std::abs(below - above - excess) <= slack)
      return std::midpoint(std::ranges::max(lower, by_value).value, upper[0].value);
    const bool in_lower = below > above + excess;
    excess += in_lower ? above : -below;
    values = in_lower ? lower : upper;
  }
  return values[0].value;
}

}  // namespace linreg::detail
