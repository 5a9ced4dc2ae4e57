#pragma once

// Copies rows of any layout into a tile.

#include <algorithm>
#include <array>

#include "linreg/core/view.hpp"
#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// Copies whole packs of contiguous columns, and returns the number of rows done.
template <class Target, class Scalar, class Word>
LINREG_INLINE Index copy_columns(const View<Scalar> from, const Tile<Word> to) {
  using Words = Lanes<Word, Target>;
  const Index rows = from.rows - from.rows % Words::count;
  for (Index j = 0; j < from.columns; ++j) {
    const Scalar* column = &from(0, j);
    for (Index i = 0; i < rows; i += Words::count) to.store(i, j, Words::load(column + i));
  }
  return rows;
}

/// Transposes squares of contiguous rows, and returns the number of rows done. The last square of a row runs on
/// into the rows below, so it stops while `readable_rows` still has enough of them.
template <class Target, class Scalar, class Word>
LINREG_INLINE Index copy_rows(const View<Scalar> from, Index readable_rows, const Tile<Word> to) {
  using Words = Lanes<Word, Target>;
  constexpr Index width = Words::count;
  const Index overrun = round_up(from.columns, width) - from.columns;
  const Index safe_rows = std::clamp(readable_rows - divide_up(overrun, from.row_step), Index{0}, from.rows);
  const Index rows = safe_rows - safe_rows % width;
  for (Index i = 0; i < rows; i += width) {
    for (Index j = 0; j < from.columns; j += width) {
      std::array<Words, Words::count> square;  // NOLINT(*-member-init)
      const Scalar* row = &from(i, j);
      LINREG_UNROLL
      for (Words& lanes : square) {
        lanes = Words::load(row);
        prefetch_ahead(row, 4096);
        row += from.row_step;
      }
      transpose(square);
      LINREG_UNROLL
      for (std::size_t k = 0; k < square.size(); ++k) {
        const Index column = j + static_cast<Index>(k);
        if (column < from.columns) to.store(i, column, square[k]);
      }
    }
  }
  return rows;
}

/// Copies the rows of `source` from `first` on into a tile, and pads with zeros if they run out.
template <class Scalar, class Word>
void copy_tile(View<Scalar> source, Index first, Tile<Word> to) {
  const Index remaining = source.rows - first;
  const View<Scalar> from = source.middle_rows(first, std::min(remaining, to.rows));
  const Index done = dispatch([&]<class Target>(Target) LINREG_INLINE -> Index {
    if (from.row_step == 1) return copy_columns<Target>(from, to);
    if (from.column_step == 1 && from.row_step > 0) return copy_rows<Target>(from, remaining, to);
    return 0;
  });
  if (done == to.rows) return;
  for (Index j = 0; j < from.columns; ++j) {
    const Scalar* values = &from(0, j);
    Word* column = to.column(j);
    for (Index i = done; i < from.rows; ++i) column[i] = static_cast<Word>(values[i * from.row_step]);
    for (Index i = from.rows; i < to.rows; ++i) column[i] = pinned(Word{0});  // Too few to be worth a call to memset.
  }
}

/// Copies the first rows of a tile out to any layout.
template <class Word, class Scalar>
void store_tile(Tile<Word> tile, Strided<Scalar> to) {
  const View<Word> from{tile.data, to.rows, to.columns, 1, tile.stride};
  if (to.row_step != 1) return copy_values(from.transposed(), to.transposed());
  for (Index j = 0; j < to.columns; ++j) {
    if constexpr (std::same_as<Word, Scalar>) {
      if (&from(0, j) != &to(0, j)) std::copy_n(&from(0, j), to.rows, &to(0, j));
    } else {
      std::transform(&from(0, j), &from(to.rows, j), &to(0, j), as<Scalar, Word>);
    }
  }
}

template <class Real>
void fill_column(Tile<Real> column, Real value) {
  using P = Packs<Real, Baseline>;
  for (Index i = 0; i < column.rows; i += P::width) column.store(i, 0, P::all(value));
}

/// The same rows as `copy_tile` would put in `spare`, read in place if they already lie as a tile does.
template <class Scalar, class Word>
Tile<Word> borrow_tile(View<Scalar> source, Index first, Tile<Word> spare) {
  if constexpr (std::same_as<Scalar, Word>) {
    if (source.row_step == 1 && first + spare.rows <= source.rows) {
      // NOLINTNEXTLINE(*-const-cast): kernels never write to the tile that they read.
      return {const_cast<Word*>(source.moved(first)), spare.rows, source.columns, source.column_step};
    }
  }
  copy_tile(source, first, spare);
  return spare;
}

}  // namespace linreg::detail
