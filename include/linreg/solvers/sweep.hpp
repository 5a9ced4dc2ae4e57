#pragma once

// A shortcut below the ladder, for fits that must take a tenth of a microsecond: windows, groups and fixed sizes.
// With no pivoting it has no branch, so each lane can hold a problem of its own. It answers only where a bound on
// its error keeps the promise, and leaves rank, range and conditioning to the ladder.

#include <algorithm>
#include <cmath>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/few_rows.hpp"
#include "linreg/model/fit_report.hpp"

namespace linreg::detail {

struct SweepRules {
  bool fit_intercept = true;
  double roundoff = 0;   ///< Of the sums, relative to their diagonal.
  double tolerance = 0;  ///< For the coefficients, as in the accuracy promise.
  double input_epsilon = 0;
  bool statistics = false;  ///< Whether the residual squares and the variances are wanted too.
};

/// Goodnight's sweep operator on numbers or lanes. Index 0 is the intercept, then come the features and the target.
template <class T, Index Room = any_size>
class Sweep {
  template <Index Inline = inline_columns>
  using Array = BufferFor<T, Room == any_size ? any_size : Room + 1, Inline>;

 public:
  // To be filled in.
  BufferFor<T, packed_room<Room>, packed(inline_columns)> cells;  ///< The products of the shifted columns.
  Array<> shifts;
  Array<> penalties;

  // The results.
  Array<> parameters;
  Array<> variances;  ///< Of the parameters, for errors of variance 1.
  T residual_squares{};
  T target_squares{};
  T inflation{};      ///< The largest variance inflation, which is at most the squared condition number.
  T contraction{};    ///< The relative error of a solve.
  T error_squares{};  ///< A bound, in the norm of the column-scaled parameters.
  T size_squares{};   ///< Of the slopes, in that norm.
  T gain{};           ///< From that to the square of the scaled intercept's error.
  T doubt{};          ///< The results stand if `trusted(doubt)`.

  LINREG_INLINE explicit Sweep(Index features)
      : cells(packed(features + 2)),
        shifts(features + 2),
        penalties(features + 2),
        parameters(features + 1),
        variances(features + 1),
        columns_(features + 1),
        gross_(features + 2),
        centred_(features + 2),
        pivot_row_(features + 2) {}

  LINREG_INLINE void solve(const SweepRules& rules) {
    const Index y = target();
    if (!rules.fit_intercept) repeat<Room>(1, y + 1, [&](Index i) LINREG_INLINE { cells[packed(i)] = T{}; });
    repeat<Room>(1, y, [&](Index j) LINREG_INLINE { cell(j, j) = cell(j, j) + penalties[j]; });
    repeat<Room>(0, y + 1, [&](Index j) LINREG_INLINE { gross_[j] = cell(j, j); });
    sweep(0);
    repeat<Room>(1, y + 1, [&](Index j) LINREG_INLINE { centred_[j] = cell(j, j); });
    repeat<Room>(1, y, [&](Index k) LINREG_INLINE { sweep(k); });

    target_squares = centred_[y];
    residual_squares = cell(y, y);
    parameters[0] = shifts[y] + cell(y, 0);
    repeat<Room>(1, y, [&](Index j) LINREG_INLINE {
      parameters[j] = cell(y, j);
      parameters[0] = parameters[0] - shifts[j] * parameters[j];
      residual_squares = residual_squares - penalties[j] * square(parameters[j]);
    });
    if (!rules.fit_intercept) parameters[0] = T{};
    judge(rules);
    if (rules.statistics) find_intercept_variance();
  }

  [[nodiscard]] LINREG_INLINE T inverse(Index i, Index j) { return -cell(i, j); }

 private:
  [[nodiscard]] LINREG_INLINE Index target() const { return unrolled<Room>(columns_); }
  LINREG_INLINE T& cell(Index i, Index j) { return cells[packed(std::max(i, j), std::min(i, j))]; }

  LINREG_INLINE static T all(double value) {
    if constexpr (std::floating_point<T>) {
      return value;
    } else {
      return T::all(value);
    }
  }
  LINREG_INLINE static T larger(const T& a, const T& b) {
    if constexpr (std::floating_point<T>) {
      return std::max(a, b);
    } else {
      return greater(a, b);
    }
  }

  /// Once every parameter is swept, the cells hold minus the inverse, the solution and the residual squares.
  LINREG_INLINE void sweep(Index k) {
    const T reciprocal = all(1) / cell(k, k);
    repeat<Room>(0, target() + 1, [&](Index i) LINREG_INLINE { pivot_row_[i] = cell(i, k); });
    repeat<Room>(0, target() + 1, [&](Index i) LINREG_INLINE {
      const T factor = -pivot_row_[i] * reciprocal;
      T* row = &cells[packed(i)];
      repeat<Room>(0, i + 1, [&](Index j) LINREG_INLINE { row[j] = multiply_add(factor, pivot_row_[j], row[j]); });
    });
    repeat<Room>(0, target() + 1, [&](Index i) LINREG_INLINE { cell(i, k) = pivot_row_[i] * reciprocal; });
    cell(k, k) = -reciprocal;
    variances[k] = larger(reciprocal, -reciprocal);  // A pivot that rounding made negative must count too.
  }

  /// Each term of the doubt is a ratio that must stay below 1. NaN in the data or from 0 / 0 reaches it too.
  LINREG_INLINE void judge(const SweepRules& rules) {
    const Index y = target();
    const T weight = gross_[0];
    T trace{};                 // Of the inverse, with the diagonal scaled to 1.
    T gross_size = gross_[y];  // What the errors scale with.
    T size{};                  // What the promise scales with.
    T uncentred{};             // What the rank rule scales with.
    T range = gross_[y] + all(1) / gross_[y] + weight + all(1) / weight;
    inflation = gain = all(1);
    repeat<Room>(0, y, [&](Index j) LINREG_INLINE {
      variances[j] = larger(variances[j], -cell(j, j));
      trace = trace + gross_[j] * variances[j];
      gross_size = gross_size + gross_[j] * square(cell(y, j));
      if (j == 0) return;
      const T reciprocal = all(1) / gross_[j];
      const T offset = weight * square(shifts[j]);
      size = size + centred_[j] * square(parameters[j]);
      gain = gain + offset * reciprocal;
      uncentred = uncentred + (gross_[j] + offset) * variances[j];
      range = range + gross_[j] + reciprocal;
      inflation = larger(inflation, centred_[j] * variances[j]);
    });
    size_squares = size = larger(size, -size);
    contraction = trace * all(rules.roundoff);
    error_squares = square(contraction) * gross_size;
    const T error = error_squares * all(1 / square(rules.tolerance));
    doubt = error / size + error * gain / (size + weight * square(parameters[0])) + range * all(0x1p-300) +
            uncentred * all(64 * static_cast<double>(y) * square(rules.input_epsilon));
    constexpr double statistics_tolerance = 1e-10;
    if (rules.statistics)
      doubt = doubt + square(gross_size / residual_squares * all(rules.roundoff / statistics_tolerance));
  }

  LINREG_INLINE void find_intercept_variance() {
    T variance = variances[0];
    repeat<Room>(1, target(), [&](Index i) LINREG_INLINE {
      T across = cell(i, 0);
      repeat<Room>(1, i, [&](Index j) LINREG_INLINE { across = across - cell(i, j) * shifts[j]; });
      variance = variance + shifts[i] * (across + across + shifts[i] * variances[i]);
    });
    variances[0] = variance;
  }

  Index columns_;
  Array<> gross_;
  Array<> centred_;
  Array<> pivot_row_;
};

inline bool trusted(double doubt) { return is_finite(doubt) && doubt < 1; }

inline FitReport sweep_report(Index features, double inflation, double alpha, bool fit_intercept) {
  return {.method = Method::cholesky,
          .rank = features,
          .condition = std::sqrt(inflation),
          .least_squares = alpha == 0,
          .provenance = Provenance{.fit_intercept = fit_intercept}};
}

}  // namespace linreg::detail
