#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "linreg/core/column_plan.hpp"
#include "linreg/kernels/threads.hpp"
#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// Whether a plan's shifts and scales are applied or undone.
enum class Direction : std::uint8_t { forward, inverse };

/// The product of some columns, for `Height` packs of rows: they share the cost of looping over the factors. The first
/// column of the tile is input `first_input`.
template <class Real, class Target, std::size_t Height, class From>
LINREG_INLINE auto multiply_factors(const Tile<From>& tile, Index first_input, std::span<const Index> factors,
                                    Index row) {
  using P = Packs<Real, Target>;
  const auto input = [&](std::size_t r, std::size_t k) LINREG_INLINE {
    return tile.template load<Target, Real>(row + static_cast<Index>(r) * P::width, factors[k] - first_input);
  };
  std::array<typename P::Pack, Height> products;  // NOLINT(*-member-init)
  LINREG_UNROLL
  for (std::size_t r = 0; r < Height; ++r) products[r] = factors.empty() ? P::all(as<Real>(1.0)) : input(r, 0);
  for (std::size_t k = 1; k < factors.size(); ++k) {
    LINREG_UNROLL
    for (std::size_t r = 0; r < Height; ++r) products[r] = pinned(products[r] * input(r, k));
  }
  return products;
}

/// Writes a window of a plan's columns, with products at the precision Real. The first column of `from` is input
/// `first_input`. The two tiles may be the same if the plan is elementwise.
template <class From, class Real>
void expand_tile(Tile<From> from, Index first_input, const ColumnPlan& plan, Direction direction, Span window,
                 Tile<Real> to) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using P = Packs<Real, Target>;
    const Tile<From> source = from;
    const Tile<Real> result = to;
    for (Index j = 0; j < window.size(); ++j) {
      const ColumnPlan::Column& column = plan.column(window.first + j);
      const std::span<const Index> factors = plan.factors(window.first + j);
      const bool scaled = column.shift != 0 || column.scale != 1;
      const auto shift = P::all(as<Real>(column.shift));
      const auto scale = P::all(as<Real>(column.scale));
      for_row_blocks<Target, is_doubled<Real> ? 1 : 8>(result.rows, [&](auto height, Index row) LINREG_INLINE {
        auto products = multiply_factors<Real, Target, height>(source, first_input, factors, row);
        LINREG_UNROLL
        for (auto& value : products) {
          if (scaled)
            value = direction == Direction::forward ? pinned(value - shift) / pinned(scale) : value * scale + shift;
          result.store(row, j, value);
          row += P::width;
        }
      });
    }
  });
}

}  // namespace linreg::detail
