#pragma once

#include <array>
#include <cstdint>

#include "linreg/core/column_plan.hpp"
#include "linreg/kernels/threads.hpp"
#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// Whether a plan's shifts and scales are applied or undone.
enum class Direction : std::uint8_t { forward, inverse };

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
      const auto one = P::all(as<Real>(1.0));
      // Several packs at a time share the cost of looping over the factors.
      for_row_blocks<Target, is_doubled<Real> ? 1 : 8>(result.rows, [&](auto height, Index row) LINREG_INLINE {
        std::array<typename P::Pack, height> values;  // NOLINT(*-member-init)
        const auto each = [&](const auto& visit) LINREG_INLINE {
          LINREG_UNROLL
          for (std::size_t r = 0; r < values.size(); ++r) visit(values[r], row + static_cast<Index>(r) * P::width);
        };
        const auto input = [&](Index i, std::size_t k) LINREG_INLINE {
          return source.template load<Target, Real>(i, factors[k] - first_input);
        };
        each([&](auto& value, Index i) LINREG_INLINE { value = factors.empty() ? one : input(i, 0); });
        for (std::size_t k = 1; k < factors.size(); ++k)
          each([&](auto& value, Index i) LINREG_INLINE { value = pinned(value * input(i, k)); });
        each([&](auto& value, Index i) LINREG_INLINE {
          if (scaled)
            value = direction == Direction::forward ? pinned(value - shift) / pinned(scale) : value * scale + shift;
          result.store(i, j, value);
        });
      });
    }
  });
}

}  // namespace linreg::detail
