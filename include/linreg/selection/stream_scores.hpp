#pragma once

// A model's error on rows that are known only by their sums.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>
#include <vector>

#include "linreg/moments/moments.hpp"
#include "linreg/solvers/solution.hpp"

namespace linreg {
namespace detail {

/// A solution's mean squared error over some rows and the targets, with y in units of 2^y_unit, from the rows' sums.
/// `precise` is cleared if rounding in the sums may have reached its ninth digit.
template <class Real>
double error_from_sums(const CentredSums<Real>& sums, const Solution& solution, int y_unit,
                       std::atomic<bool>& precise) {
  double total = 0;
  std::vector<std::pair<Index, double>> terms;
  for (Index t = 0; t < solution.targets(); ++t) {
    // Units of the largest term: a fold's own y may be all zero.
    terms.assign(1, {sums.features + t, -1.0});
    for (Index j = 0; j < sums.features; ++j) {
      if (solution.coefficient(j, t) != 0) terms.emplace_back(j, solution.coefficient(j, t));
    }
    int unit = exponent_of(solution.intercept(t));
    for (const auto& [j, value] : terms) unit = std::max(unit, exponent_of(value) + sums.columns[j].exponent);
    auto mean = as<Doubled>(times_power_of_two(solution.intercept(t), -unit));
    double gross = 0;
    for (auto& [j, value] : terms) {
      value = times_power_of_two(value, sums.columns[j].exponent - unit);
      mean = mean + sums.columns[j].mean * as<Doubled>(value);
      gross += sums.columns[j].gross * square(value);
    }
    const double error = std::max(as<double>(sums.squares_of(terms) / sums.weight), 0.0) + square(as<double>(mean));
    if (error * as<double>(sums.weight) * 1e-9 < sums.roundoff * gross) precise = false;
    total += times_power_of_two(error, 2 * (unit - y_unit));
  }
  return total / static_cast<double>(solution.targets());
}

/// The mean squared error and the variance of the target, in units of 2^unit.
struct StreamError {
  double error = 0;
  double variance = 0;
  int unit = 0;

  template <class Model, class Scalar, int Features>
  StreamError(std::string_view who, const Model& model, const Moments<Scalar, Features>& moments) {
    check_columns(who, "moments", moments.features(), model.features());
    const auto sums = sums_for<Wider<Scalar>>(who, moments, true);
    const Index p = sums.features;
    Solution solution(p, 1);
    solution.intercept(0) = model.intercept();
    for (Index j = 0; j < p; ++j) solution.coefficient(j, 0) = model.coefficients()(j);
    std::atomic<bool> precise;
    unit = std::max(sums.columns[p].exponent, exponent_of(model.intercept()) - 256);
    error = error_from_sums(sums, solution, unit, precise);
    variance = times_power_of_two(as<double>(sums.products(p, p) / sums.weight), 2 * (sums.columns[p].exponent - unit));
  }
};

}  // namespace detail

/// The metrics of a model of one target on the rows that a Moments has seen.
template <class Scalar, int Features>
[[nodiscard]] double root_mean_squared_error(const LinearModel<Scalar, Features>& model,
                                             const Moments<Scalar, Features>& moments) {
  const detail::StreamError found("root_mean_squared_error", model, moments);
  return detail::times_power_of_two(std::sqrt(found.error), found.unit);
}

template <class Scalar, int Features>
[[nodiscard]] double r2_score(const LinearModel<Scalar, Features>& model, const Moments<Scalar, Features>& moments) {
  const detail::StreamError found("r2_score", model, moments);
  return found.variance > 0 ? 1 - found.error / found.variance : static_cast<double>(found.error == 0);
}

}  // namespace linreg
