#pragma once

// The two steps from a tile's rows x to their quadratic forms xᵀ A⁻¹ x, where A⁻¹ = B L⁻ᵀ D⁻¹ L⁻¹ Bᵀ and L is unit
// bidiagonal.

#include <algorithm>
#include <array>
#include <concepts>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// Columns j onward of tile matrix, for `Height` packs of rows. Columns past the last repeat it.
template <class Target, std::size_t Height, std::size_t Width>
LINREG_INLINE void multiply_block(const Tile<double> tile, const Grid<double>& matrix, Index row, Index j,
                                  const Tile<double> out) {
  using Doubles = Lanes<double, Target>;
  const auto row_of = [&](std::size_t r) LINREG_INLINE { return row + static_cast<Index>(r) * Doubles::count; };
  const auto column_of = [&](std::size_t c)
                             LINREG_INLINE { return std::min(j + static_cast<Index>(c), matrix.columns() - 1); };
  std::array<const double*, Width> factors{};
  for (std::size_t c = 0; c < Width; ++c) factors[c] = matrix.column(column_of(c));
  std::array<std::array<Doubles, Height>, Width> sums{};
  for (Index k = 0; k < tile.columns; ++k) {
    std::array<Doubles, Height> values;  // NOLINT(*-member-init)
    LINREG_UNROLL
    for (std::size_t r = 0; r < Height; ++r) values[r] = pinned(tile.load<Target>(row_of(r), k));
    LINREG_UNROLL
    for (std::size_t c = 0; c < Width; ++c) {
      const Doubles factor = Doubles::all(factors[c][k]);
      LINREG_UNROLL
      for (std::size_t r = 0; r < Height; ++r) sums[c][r] = multiply_add(values[r], factor, sums[c][r]);
    }
  }
  LINREG_UNROLL
  for (std::size_t c = 0; c < Width; ++c) {
    LINREG_UNROLL
    for (std::size_t r = 0; r < Height; ++r) out.store(row_of(r), column_of(c), sums[c][r]);
  }
}

/// out = tile matrix.
template <std::same_as<double> Word>
void multiply_tile(Tile<Word> tile, const Grid<Word>& matrix, Tile<Word> out) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    constexpr std::size_t width = 6;
    for_row_blocks<Target, Target::registers / 8>(tile.rows, [&](auto height, Index row) LINREG_INLINE {
      for (Index j = 0; j < matrix.columns(); j += Index{width})
        multiply_block<Target, height, width>(tile, matrix, row, j, out);
    });
  });
}

/// For each row z of a tile and each column a of the two grids, writes zᵀ L⁻ᵀ D⁻¹ L⁻¹ z to column a of `out`, where
/// L(k, k - 1) = lower(k, a) and 1 / D(k) = reciprocals(k, a).
template <std::same_as<double> Word>
void bidiagonal_forms(Tile<Word> tile, const Grid<Word>& lower, const Grid<Word>& reciprocals, Tile<Word> out) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using Words = Lanes<Word, Target>;
    for_row_blocks<Target, Target::registers / 4>(tile.rows, [&](auto height, Index row) LINREG_INLINE {
      const auto row_of = [&](std::size_t r) LINREG_INLINE { return row + static_cast<Index>(r) * Words::count; };
      for (Index a = 0; a < lower.columns(); ++a) {
        std::array<Words, height> solved{};
        std::array<Words, height> forms{};
        for (Index k = 0; k < tile.columns; ++k) {
          const Words factor = Words::all(-lower(k, a));
          const Words reciprocal = Words::all(reciprocals(k, a));
          LINREG_UNROLL
          for (std::size_t r = 0; r < forms.size(); ++r) {
            solved[r] = multiply_add(solved[r], factor, tile.template load<Target>(row_of(r), k));
            forms[r] = multiply_add(solved[r] * reciprocal, solved[r], forms[r]);
          }
        }
        LINREG_UNROLL
        for (std::size_t r = 0; r < forms.size(); ++r) out.store(row_of(r), a, forms[r]);
      }
    });
  });
}

}  // namespace linreg::detail
