#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

#include "linreg/core/checks.hpp"
#include "linreg/core/view.hpp"
#include "linreg/kernels/column_statistics.hpp"
#include "linreg/kernels/copy.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg::detail {

/// Row weights that have been checked, or the absence of weights.
template <class Scalar>
struct Weights {
  View<Scalar> values;  ///< No rows if there are no weights.
  Index positive = 0;   ///< The rows that count.
  int exponent = 0;     ///< Even. Weights are used divided by 2^exponent, which brings the largest near 1.

  [[nodiscard]] bool given() const { return values.rows > 0; }
  [[nodiscard]] bool counts(Index row) const { return !given() || values(row) > 0; }
  [[nodiscard]] double scaled(Index row) const { return given() ? values(row) * power_of_two(-exponent) : 1.0; }

  [[nodiscard]] Index heaviest_row() const {
    Index heaviest = 0;
    for (Index i = 1; i < values.rows; ++i) heaviest = values(i) > values(heaviest) ? i : heaviest;
    return heaviest;
  }
};

/// The sum of the logarithms of the positive weights, for a likelihood.
template <class Scalar>
double sum_of_logarithms(const Weights<Scalar>& weights) {
  // A running product, with its exponent kept apart, takes one logarithm in all.
  double product = 1;
  double exponent = 0;
  for (Index i = 0; i < weights.values.rows; ++i) {
    const int own = exponent_of(weights.values(i));
    if (!weights.counts(i)) continue;
    product *= weights.values(i) * power_of_two(-own);
    exponent += own;
    if (product > 0x1p-500 && product < 0x1p500) continue;
    const int carried = exponent_of(product);
    product *= power_of_two(-carried);
    exponent += carried;
  }
  return std::log(product) + exponent * std::numbers::ln2;
}

struct WeightScan {
  Range range;
  Index zeros = 0;

  WeightScan& operator+=(const WeightScan& other) { return *this = {range + other.range, zeros + other.zeros}; }
};

template <class Scalar>
WeightScan scan_weights(View<Scalar> weights) {
  const Index height = std::min(weights.rows, Index{1024});
  TileBuffer<Scalar> storage(height, 2);
  const Tile<Scalar> spare = storage.tile(height).middle_columns(0, 1);
  const Tile<Scalar> present = storage.tile(height).middle_columns(1, 1);
  std::fill_n(present.data, height, Scalar{1});
  WeightScan scan;
  for (Index first = 0; first < weights.rows; first += height) {
    const Index count = std::min(height, weights.rows - first);
    std::fill(present.data + count, present.data + present.rows, Scalar{0});
    const Tile<Scalar> tile = borrow_tile(weights, first, spare);
    Range range;
    add_ranges(tile, present, &range);
    scan += {range, range.lowest == 0 ? std::count(tile.data, tile.data + count, Scalar{0}) : 0};
  }
  return scan;
}

template <class Scalar>
void check_weight_shape(std::string_view who, View<Scalar> weights, std::string_view table, Index rows) {
  check_same_rows(who, "weights", weights.rows, table, rows);
  if (rows > 0) check_columns(who, "weights", weights.columns, 1);
}

/// Checks one weight for each of `rows` rows. They may all be zero.
template <class Scalar>
Weights<Scalar> check_weights(std::string_view who, View<Scalar> weights, std::string_view table, Index rows) {
  check_weight_shape(who, weights, table, rows);
  if (rows == 0) return {};
  const auto scan = parallel_sum<WeightScan>({0, rows}, task_count(rows, rows), [&](Span part) {
    return scan_weights(weights.middle_rows(part.first, part.size()));
  });
  if (!scan.range.finite) check_finite(who, "weights", weights);
  for (Index i = 0; scan.range.lowest < 0 && i < rows; ++i) {
    if (weights(i) < 0) fail<DataError>(who, "weights(", i, ") is ", weights(i), "; weights must be at least 0");
  }
  return {weights, rows - scan.zeros, exponent_of<Scalar>(scan.range.highest) / 2 * 2};
}

}  // namespace linreg::detail
