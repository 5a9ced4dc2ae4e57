#pragma once

// The pass that turns rows into CentredSums.

#include <algorithm>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "linreg/core/memory.hpp"
#include "linreg/kernels/gram.hpp"
#include "linreg/moments/centred_sums.hpp"
#include "linreg/moments/frames.hpp"

namespace linreg::detail {

/// The side of the largest Gram matrix. At doubled precision one copy of it takes 16 GiB.
inline constexpr Index largest_gram = Index{1} << 15;

inline void check_gram_size(std::string_view who, Index side) {
  if (side > largest_gram) {
    fail<LimitError>(who, "the fit needs a ", side, " x ", side, " matrix, and the limit is ", largest_gram,
                     " on a side; use fewer columns");
  }
  check_memory(who, side, side, 3 * sizeof(double));  // The sums, a partial sum and the factor.
}

template <class Real>
Tiling gram_tiling(Index rows, Index columns) {
  // The terms that each lane sums in sequence. More would lose accuracy; fewer would keep narrow tiles no closer
  // to the core, and on wide ones would not spread the cost of summing each block across its lanes.
  const Index steps = columns <= 128 ? 32 : 56;
  const Index height = rows_for_steps<WordOf<Real>>(steps);
  // A product costs a sixteenth of what reading a value does, and four times that at doubled precision.
  Tiling tiling = Tiling::of(rows, height, rows * columns * (32 + columns * (is_doubled<Real> ? 4 : 1)) / 32);
  // Each task keeps its own sums until all have ended. Together they may take a few megabytes, or up to eight may take
  // an eighth of X.
  const Index affordable = std::max((Index{4} << 20) / (columns * columns * Index{sizeof(TotalOf<Real>)}),
                                    std::min(rows / (8 * columns), Index{8}));
  tiling.tasks =
      std::min(tiling.tasks, power_of_two_below(std::max(affordable, Index{columns < shared_tile_columns ? 2 : 1})));
  tiling.parallel_tasks = columns < shared_tile_columns || tiling.tasks % thread_count() == 0;
  return tiling;
}

/// Centres the products of framed columns, the last of which is the column of ones.
template <class Total, class Scalar>
CentredSums<Total> centred_sums(Grid<Total> products, const Frames& frames, Index features,
                                const Weights<Scalar>& weights, bool centre, double roundoff) {
  const Index ones = frames.size();
  const Total weight = products(ones, ones);
  CentredSums<Total> sums{weights.positive,   features, weight, weights.exponent, roundoff, Buffer<ColumnMoments>(ones),
                          std::move(products)};
  Buffer<Total> offsets(ones);
  for (Index j = 0; j < ones; ++j) {
    offsets[j] = centre ? sums.products(ones, j) / weight : Total{};
    sums.columns[j] = ColumnMoments{.exponent = frames[j].exponent,
                                    .mean = as<Doubled>(frames[j].shift) + as<Doubled>(offsets[j]),
                                    .gross = as<double>(sums.products(j, j))};
  }
  if (centre) sums.add_outer_product(-weight, offsets);
  return sums;
}

/// Derived columns inherit the rounding of what they came from, and at the data's own precision add as much again.
template <class Scalar, class Total>
void allow_for_expansion(const Dataset<Scalar>& data, CentredSums<Total>& sums) {
  const SampleRows rows = sample_rows(data);
  for (Index j = 0; j < data.features(); ++j) {
    ColumnMoments& column = sums.columns[j];
    if (column.gross == 0) continue;
    for (const Index i : rows) column.origin += data.derive(i, j).magnitude / static_cast<double>(rows.size());
    column.origin = times_power_of_two(column.origin, -column.exponent);
    if (std::same_as<Total, Scalar>) column.gross += as<double>(sums.weight) * square(column.origin);
  }
}

/// The sums from pass(frames), which gives the products of the framed columns at the precision Real.
template <class Real, class Scalar>
CentredSums<TotalOf<Real>> sum_with(const Dataset<Scalar>& data, bool centre, Frames& frames,
                                    std::type_identity_t<Callback<Grid<TotalOf<Real>>(const Frames&)>> pass) {
  const Index ones = data.columns();
  const auto read = [ones](const Grid<TotalOf<Real>>& sums, Index j) {
    return ColumnSums{as<double>(sums(ones, ones)), as<double>(sums(ones, j)), as<double>(sums(j, j))};
  };
  Grid<TotalOf<Real>> products = run_framed(data, centre, frames, pass, read);
  double roundoff = kernel_roundoff<Real>;
  for (Index j = 0; std::same_as<Real, float> && j < ones; ++j) {
    // Only tiny weights can leave a column out of range, and only float is so narrow that it matters.
    const bool zero = frames[j].exponent == -exponent_limit<Scalar>;
    if (!zero && !in_range(read(products, j), frames[j].shift)) roundoff = 1;
  }
  return centred_sums(std::move(products), frames, data.features(), data.weights, centre, roundoff);
}

/// One pass of the Gram kernel over the framed columns and then ones. Doubles are framed before they become floats.
template <class Real, class Scalar>
Grid<TotalOf<Real>> framed_products(const Dataset<Scalar>& data, const Frames& frames) {
  using Read = std::conditional_t<sizeof(Real) < sizeof(Scalar), Scalar, Real>;
  const Index size = data.columns() + 1;
  const auto add = [&](TileReader<Read, Scalar>& reader, Grid<TotalOf<Real>>& sums) {
    // Framing takes about as long as the products with four columns do.
    constexpr Index framing = 4;
    Rations rations(reader.next(), framing + data.columns());
    const Lookahead early = rations.take(size <= 24 ? framing : 0);
    Tile<Real> tile;
    if constexpr (std::same_as<Read, Real>) {
      tile = reader.framed(frames.data(), early);
    } else {
      tile = reader.narrowed(frames.data(), early);
    }
    add_gram(tile, {sums.column(0), sums.rows()}, rations.rest());
  };
  return sum_over_tiles<Read, Scalar, TotalOf<Real>>(data, gram_tiling<Real>(data.rows(), size), size, size, add);
}

/// Sums the products of all columns at the precision Real, about their means or else about zero. `frames` holds a
/// guess, and is left with a better one if that failed. Some row must count. Throws if a value is not finite.
template <class Real, class Scalar>
CentredSums<TotalOf<Real>> sum_products(const Dataset<Scalar>& data, bool centre, Frames& frames) {
  check_gram_size(data.who, data.columns());
  std::optional<CentredSums<TotalOf<Real>>> sums;
  if constexpr (is_doubled<Real>) {
    // Values that are unshifted, or far from zero, or whole, are framed exactly, and then take a third less time.
    if (!data.weights.given() && data.expansion == nullptr) drop_small_shifts(data, frames, data.columns(), 2);
  } else if (data.expansion != nullptr && data.features() == data.expansion->outputs()) {
    sums = data.expansion->sum_by_structure(data, centre);
  }
  const auto pass = [&](const Frames& trial) { return framed_products<Real>(data, trial); };
  if (!sums) sums = sum_with<Real>(data, centre, frames, pass);
  if (data.expansion != nullptr) allow_for_expansion(data, *sums);
  return *std::move(sums);
}

}  // namespace linreg::detail
