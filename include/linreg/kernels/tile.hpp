#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "linreg/core/buffer.hpp"
#include "linreg/core/doubled.hpp"
#include "linreg/kernels/packs.hpp"

namespace linreg::detail {

inline constexpr Index cache_line = 64;

/// Rows of a tile come in whole cache lines, which hold whole packs on every target: kernels have no tails.
template <class Real>
inline constexpr Index rows_per_line = cache_line / static_cast<Index>(sizeof(WordOf<Real>));

/// From this many columns on, a tile is worth sharing among threads.
inline constexpr Index shared_tile_columns = 400;

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return divide_up(value, step) * step; }

template <class Real>
constexpr Index whole_lines(Index rows) {
  return round_up(rows, rows_per_line<Real>);
}

/// A borrowed block of rows, stored by columns. A Doubled tile keeps its low words in a second plane.
template <class Real>
struct Tile {
  using Word = WordOf<Real>;

  Word* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;     ///< Words from one column to the next.
  Index low_plane = 0;  ///< Words from a high word to its low word.

  [[nodiscard]] LINREG_INLINE Word* column(Index j) const { return data + j * stride; }
  [[nodiscard]] LINREG_INLINE Tile middle_columns(Index first, Index count) const {
    return {column(first), rows, count, stride, low_plane};
  }

  /// The tile's first plane.
  [[nodiscard]] Tile<Word> high() const { return {data, rows, columns, stride}; }

  [[nodiscard]] Real get(Index i, Index j) const {
    if constexpr (is_doubled<Real>) {
      return {column(j)[i], column(j)[i + low_plane]};
    } else {
      return column(j)[i];
    }
  }

  void set(Index i, Index j, const Real& value) const {
    if constexpr (is_doubled<Real>) {
      column(j)[i] = value.high;
      column(j)[i + low_plane] = value.low;
    } else {
      column(j)[i] = value;
    }
  }

  /// The pack that starts at row i of column j, widened to the precision `As`.
  template <class Target, class As = Real>
  [[nodiscard]] LINREG_INLINE typename Packs<As, Target>::Pack load(Index i, Index j) const {
    using Words = Lanes<Word, Target>;
    const Words words = Words::load(column(j) + i);
    if constexpr (is_doubled<Real>) {
      return {words, Words::load(column(j) + i + low_plane)};
    } else {
      return Packs<As, Target>::widened(words);
    }
  }

  template <class Pack>
  LINREG_INLINE void store(Index i, Index j, const Pack& pack) const {
    if constexpr (is_doubled<Real>) {
      pack.high.store(column(j) + i);
      pack.low.store(column(j) + i + low_plane);
    } else {
      pack.store(column(j) + i);
    }
  }
};

/// Calls block(packs, row) over the rows of a tile of doubles: `Count` packs at a time while they last, and then one.
template <class Target, std::size_t Count, class Block>
LINREG_INLINE void for_row_blocks(Index rows, const Block& block) {
  constexpr Index width = Lanes<double, Target>::count;
  Index row = 0;
  for (; row + Index{Count} * width <= rows; row += Index{Count} * width)
    block(std::integral_constant<std::size_t, Count>{}, row);
  for (; row < rows; row += width) block(std::integral_constant<std::size_t, 1>{}, row);
}

/// The storage of a tile, aligned to cache lines.
template <class Real>
class TileBuffer {
 public:
  TileBuffer(Index rows, Index columns)
      // An odd number of lines per column spreads the columns over all the cache's sets.
      : stride_((divide_up(rows, line) | 1) * line), columns_(columns), words_(planes * stride_ * columns + line) {}

  /// The tile that holds `rows` rows and their padding.
  [[nodiscard]] Tile<Real> tile(Index rows) {
    void* start = words_.data();
    auto room = static_cast<std::size_t>(cache_line);
    std::align(cache_line, 1, start, room);
    return {static_cast<Word*>(start), whole_lines<Real>(rows), columns_, stride_, stride_ * columns_};
  }

 private:
  using Word = WordOf<Real>;
  static constexpr Index line = rows_per_line<Real>;
  static constexpr Index planes = is_doubled<Real> ? 2 : 1;
  static constexpr Index inline_words = 128;  // Below the size that the allocator serves fastest anyway.

  Index stride_;
  Index columns_;
  Buffer<Word, inline_words> words_;
};

/// The memory that the next tile will be read from, as streams that each hold as many elements as a tile has
/// rows. Kernels prefetch a little of it at each step, so that memory and arithmetic work at the same time.
struct Lookahead {
  const void* const* streams = nullptr;
  Index count = 0;
  Index bytes_per_row = 0;

  LINREG_INLINE void fetch(Index row) const {
    for (Index k = 0; k < count; ++k) prefetch(static_cast<const char*>(streams[k]) + row * bytes_per_row);
  }
};

/// Deals a Lookahead's streams out evenly over a known number of turns.
class Rations {
 public:
  LINREG_INLINE Rations(const Lookahead& all, Index turns) : left_(all), total_(all.count), turns_(turns) {}

  /// The streams for this many turns.
  LINREG_INLINE Lookahead take(Index turns = 1) {
    Lookahead some{left_.streams, 0, left_.bytes_per_row};
    for (owed_ += total_ * turns; owed_ > 0 && some.count < left_.count; owed_ -= turns_) ++some.count;
    left_.streams += some.count;
    left_.count -= some.count;
    return some;
  }

  [[nodiscard]] Lookahead rest() const { return left_; }

 private:
  Lookahead left_;
  Index total_;
  Index turns_;
  Index owed_ = 0;
};

}  // namespace linreg::detail
