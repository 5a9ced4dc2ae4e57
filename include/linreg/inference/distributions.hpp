#pragma once

#include <Eigen/Core>
#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "linreg/core/checks.hpp"

namespace linreg {

/// A test statistic with its degrees of freedom: F if it has two, and chi-square if the second is 0.
struct TestResult {
  double statistic = 0;
  double df = 0;
  double residual_df = 0;
  double p_value = 0;
};

namespace detail {

inline double chi_square_tail(double value, double df) {
  if (is_nan(value) || df == 0) return undefined;
  return is_finite(value) ? Eigen::numext::igammac(df / 2, value / 2) : 0;
}

/// The chance of an F above `value`. With df 1 it is that of a |t| above its root.
inline double f_tail(double value, double df, double residual_df) {
  if (is_nan(value) || df == 0 || residual_df <= 0) return undefined;
  if (!is_finite(value)) return 0;
  // The incomplete beta loses a digit for each that residual_df gains, and Bartlett's limit gains two.
  if (residual_df > 1e6 * df)
    return chi_square_tail((residual_df + df / 2 - 1) * std::log1p(df * value / residual_df), df);
  return Eigen::numext::betainc(residual_df / 2, df / 2, residual_df / (residual_df + df * value));
}

inline TestResult f_result(double value, double df, double residual_df) {
  return {value, df, residual_df, f_tail(value, df, residual_df)};
}

inline void check_level(std::string_view who, double level) {
  check_setting(level > 0 && level < 1, who, "level", level, "above 0 and below 1, such as 0.95");
}

/// The t that |t| stays below with this chance, by bisection of its logarithm.
inline double t_bound(double chance, double df) {
  if (df <= 0) return undefined;
  double low = -60;
  double high = 60;
  for (int round = 0; round < 60; ++round) {
    const double middle = (low + high) / 2;
    (f_tail(std::exp2(2 * middle), 1, df) > 1 - chance ? low : high) = middle;
  }
  return std::exp2(low);
}

}  // namespace detail
}  // namespace linreg
