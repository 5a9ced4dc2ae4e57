#pragma once

// Products of a tile with a vector, from either side.

#include <algorithm>
#include <array>

#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// Independent sums that a loop keeps, to cover the latency of a multiply-add.
template <class Real>
inline constexpr std::size_t parallel_sums = is_doubled<Real> ? 2 : 8;

template <class Target, std::size_t Count, class Real>
LINREG_INLINE void combine_packs(const Tile<Real> tile, Index row, const Real* factors, const Real& constant,
                                 const Tile<Real> out) {
  using P = Packs<Real, Target>;
  const auto row_of = [row](std::size_t k) LINREG_INLINE { return row + static_cast<Index>(k) * P::width; };
  std::array<typename P::Pack, Count> sums{};
  for (Index j = 0; j < tile.columns; ++j) {
    const auto factor = P::all(factors[j]);
    LINREG_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      sums[k] = multiply_add(tile.template load<Target>(row_of(k), j), factor, sums[k]);
    }
  }
  LINREG_UNROLL
  for (std::size_t k = 0; k < Count; ++k) out.store(row_of(k), 0, normalised(sums[k]) + P::all(constant));
}

/// out = tile factors + constant, where `out` is one column.
template <class Real>
void combine_columns(Tile<Real> tile, const Real* factors, Real constant, Tile<Real> out, Lookahead next = {}) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    constexpr Index width = Packs<Real, Target>::width;
    constexpr Index step = width * static_cast<Index>(parallel_sums<Real>);
    Index row = 0;
    for (; row + step <= tile.rows; row += step) {
      for (Index line = 0; line < step; line += rows_per_line<Real>) next.fetch(row + line);
      combine_packs<Target, parallel_sums<Real>>(tile, row, factors, constant, out);
    }
    for (; row < tile.rows; row += width) combine_packs<Target, 1>(tile, row, factors, constant, out);
  });
}

/// sums += tileᵀ vector, where `vector` is one column.
template <class Real>
void add_column_products(Tile<Real> tile, Tile<Real> vector, TotalOf<Real>* sums, Lookahead next = {}) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using P = Packs<Real, Target>;
    constexpr std::size_t count = is_doubled<Real> ? 3 : 6;  // What 16 registers hold.
    constexpr auto step = static_cast<Index>(count);
    Rations rations(next, divide_up(tile.columns, step));
    for (Index j = 0; j < tile.columns; j += step) {
      const Lookahead share = rations.take();
      std::array<typename P::Pack, count> packs{};
      for (Index row = 0; row < tile.rows; row += P::width) {
        share.fetch(row);
        const auto factor = vector.template load<Target>(row, 0);
        LINREG_UNROLL
        for (std::size_t k = 0; k < count; ++k) {
          const Index column = std::min(j + static_cast<Index>(k), tile.columns - 1);
          packs[k] = multiply_add(tile.template load<Target>(row, column), factor, packs[k]);
        }
      }
      const std::array<Real, count> totals = P::sum_each(packs);
      for (Index k = 0; k < std::min(step, tile.columns - j); ++k) {
        sums[j + k] = sums[j + k] + as<TotalOf<Real>>(totals[static_cast<std::size_t>(k)]);
      }
    }
  });
}

}  // namespace linreg::detail
