#pragma once

// The Gram kernel: the dot products of all pairs of a tile's columns, a register block at a time.

#include <algorithm>
#include <array>
#include <span>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/threads.hpp"
#include "linreg/kernels/tile.hpp"
#include "linreg/kernels/vectors.hpp"

namespace linreg::detail {

/// Where a Gram matrix is added up: the lower triangle of a column-major array.
template <class Total>
struct Triangle {
  Total* data = nullptr;
  Index stride = 0;
};

/// The side of the largest square of sums that leaves registers for one side's operands and a few more: 5 or 3, and at
/// doubled precision 3 or 2.
template <class Real, class Target>
inline constexpr int block_side = 1 + Target::registers / (is_doubled<Real> ? 16 : 8);

/// Sums at the precision Real. The tile has that precision too, or else is the high plane of one with no low parts.
template <class Real, class Target, class Value>
class GramKernel {
 public:
  using Total = TotalOf<Real>;

  /// `bounds` is used at doubled precision only: see `lane_bounds`.
  LINREG_INLINE GramKernel(Tile<Value> tile, Tile<double> bounds, Triangle<Total> sums)
      : tile_(tile), bounds_(bounds), sums_(sums) {}

  /// Adds the products (i, j) with i in `rows`, j in `columns` and i >= j. The two spans are equal or apart.
  LINREG_INLINE void add(Span rows, Span columns, const Lookahead& next) const {
    const bool diagonal = rows.first == columns.first;
    const Index panels = divide_up(columns.size(), side);
    const Index whole_panels = rows.size() / side;
    Rations rations(next, diagonal ? panels + whole_panels * (whole_panels - 1) / 2 : 1);
    std::array<const void*, side> next_panel{};
    for (Index j = columns.first; j < columns.end; j += side) {
      if (!diagonal) {
        // Away from the diagonal the next panel is not among the rows, and has to come from a farther cache.
        for (std::size_t c = 0; c < side; ++c) next_panel[c] = tile_.column(column<true>(j + side, c));
        rations = Rations({next_panel.data(), side, sizeof(WordOf<Real>)}, std::max(whole_panels, Index{1}));
      }
      Index i = rows.first;
      if (diagonal) {
        add_block<side, true>(j, j, rations.take());
        i = j + side;
      }
      for (; i + side <= rows.end; i += side) add_block<side, false>(i, j, rations.take());
      for (; i < rows.end; ++i) add_block<1, false>(i, j, {});
    }
  }

  /// Adds the product of columns rows[r] and columns[c] to entry (r, c) of the sums, which are then a full rectangle.
  LINREG_INLINE void add(std::span<const Index> rows, std::span<const Index> columns) const {
    for (std::size_t j = 0; j < columns.size(); j += side) {
      for (std::size_t i = 0; i < rows.size(); i += side) {
        const auto totals = sum_block<side, false>(
            [&](std::size_t r) LINREG_INLINE { return rows[std::min(i + r, rows.size() - 1)]; },
            [&](std::size_t c) LINREG_INLINE { return columns[std::min(j + c, columns.size() - 1)]; }, {});
        for_each_sum<side, false>([&](std::size_t r, std::size_t c, std::size_t k) LINREG_INLINE {
          if (i + r < rows.size() && j + c < columns.size())
            add_total(static_cast<Index>(i + r), static_cast<Index>(j + c), totals[k]);
        });
      }
    }
  }

 private:
  using P = Packs<Real, Target>;
  using Pack = typename P::Pack;
  using Values = typename Packs<Value, Target>::Pack;

  static constexpr int side = block_side<Real, Target>;

  /// Where the sum for row r and column c of a block is kept. A diagonal block has only its lower triangle.
  template <std::size_t Height, bool Diagonal>
  LINREG_INLINE static std::size_t slot(std::size_t r, std::size_t c) {
    return c * Height + r - (Diagonal ? c * (c + 1) / 2 : 0);
  }

  /// Calls visit(r, c, slot) for each sum of a block.
  template <std::size_t Height, bool Diagonal, class Visit>
  LINREG_INLINE static void for_each_sum(const Visit& visit) {
    LINREG_UNROLL
    for (std::size_t c = 0; c < side; ++c) {
      LINREG_UNROLL
      for (std::size_t r = 0; r < Height; ++r) {
        if (!Diagonal || r >= c) visit(r, c, slot<Height, Diagonal>(r, c));
      }
    }
  }

  /// Column first + offset. A diagonal block that hangs over the edge repeats the last column.
  template <bool Diagonal>
  [[nodiscard]] LINREG_INLINE Index column(Index first, std::size_t offset) const {
    const Index j = first + static_cast<Index>(offset);
    return Diagonal ? std::min(j, tile_.columns - 1) : j;
  }

  /// Where the sum for columns i and j starts. At doubled precision that is above twice anything added to it.
  [[nodiscard]] LINREG_INLINE Pack start([[maybe_unused]] Index i, [[maybe_unused]] Index j) const {
    if constexpr (is_doubled<Real>) {
      return {pinned(bounds_.load<Target>(0, i) * bounds_.load<Target>(0, j)), typename P::Words{}};
    } else {
      return Pack{};
    }
  }

  LINREG_INLINE static void add_product(Pack& sum, const Values& a, const Values& b) {
    if constexpr (is_doubled<Real>) {
      add_below(sum, a, b);
    } else {
      sum = multiply_add(a, b, sum);
    }
  }

  LINREG_INLINE void add_total(Index i, Index j, const Real& value) const {
    Total& total = sums_.data[j * sums_.stride + i];
    total = total + as<Total>(value);
  }

  template <std::size_t Height, bool Diagonal>
  LINREG_INLINE void add_block(Index i, Index j, const Lookahead next) const {
    const auto row_of = [&](std::size_t r) LINREG_INLINE { return column<Diagonal>(i, r); };
    const auto column_of = [&](std::size_t c) LINREG_INLINE { return column<Diagonal>(j, c); };
    const auto totals = sum_block<Height, Diagonal>(row_of, column_of, next);
    for_each_sum<Height, Diagonal>([&](std::size_t r, std::size_t c, std::size_t k) LINREG_INLINE {
      if (!Diagonal || i + static_cast<Index>(r) < tile_.columns) add_total(row_of(r), column_of(c), totals[k]);
    });
  }

  /// The products of columns row_of(r) and column_of(c), by slot.
  template <std::size_t Height, bool Diagonal>
  [[nodiscard]] LINREG_INLINE auto sum_block(const auto& row_of, const auto& column_of, const Lookahead next) const {
    constexpr std::size_t count = Diagonal ? side * (side + 1) / 2 : Height * side;
    std::array<Pack, count> sums;  // NOLINT(*-member-init)
    for_each_sum<Height, Diagonal>([&](std::size_t r, std::size_t c, std::size_t k)
                                       LINREG_INLINE { sums[k] = start(row_of(r), column_of(c)); });

    for (Index row = 0; row < tile_.rows; row += P::width) {
      next.fetch(row);
      std::array<Values, Height> left;  // NOLINT(*-member-init)
      LINREG_UNROLL
      for (std::size_t r = 0; r < Height; ++r) left[r] = pinned(tile_.template load<Target>(row, row_of(r)));
      LINREG_UNROLL
      for (std::size_t c = 0; c < side; ++c) {
        const Values right = Diagonal ? left[c % Height] : pinned(tile_.template load<Target>(row, column_of(c)));
        LINREG_UNROLL
        for (std::size_t r = 0; r < Height; ++r) {
          if (!Diagonal || r >= c) add_product(sums[slot<Height, Diagonal>(r, c)], left[r], right);
        }
      }
      if constexpr (is_doubled<Real>) {
        // The low parts' own rounding grows with their size, so they are emptied into the high parts now and then.
        // Fewer lanes average less of it out, and do so more often.
        if ((row + P::width) % (P::width * P::width) != 0) continue;
        LINREG_UNROLL
        for (Pack& sum : sums) sum = exact_ordered_sum(sum.high, sum.low);
      }
    }

    if constexpr (is_doubled<Real>) {
      for_each_sum<Height, Diagonal>([&](std::size_t r, std::size_t c, std::size_t k) LINREG_INLINE {
        sums[k].high = sums[k].high - start(row_of(r), column_of(c)).high;
      });
    }
    return P::sum_each(sums);
  }

  Tile<Value> tile_;
  Tile<double> bounds_;
  Triangle<Total> sums_;
};

/// Writes 1.5 times the norm of each lane of each column. By Cauchy-Schwarz the product of two of these is more
/// than twice any partial sum of that lane's products.
template <class Target>
LINREG_INLINE void lane_bounds(const Tile<double> tile, const Tile<double> bounds) {
  using Doubles = Lanes<double, Target>;
  for (Index j = 0; j < tile.columns; ++j) {
    Doubles squares{};
    for (Index i = 0; i < tile.rows; i += Doubles::count) {
      const Doubles values = tile.load<Target>(i, j);
      squares = multiply_add(values, values, squares);
    }
    bounds.store(0, j, Doubles::all(1.5) * square_root(squares));
  }
}

template <std::same_as<Doubled> Real>
bool has_low_parts(const Tile<Real>& tile) {
  for (Index j = 0; j < tile.columns; ++j) {
    const double* low = tile.column(j) + tile.low_plane;
    const auto squares = [&]<class Target>(Target) LINREG_INLINE { return dot<Target>(tile.rows, low, low); };
    if (dispatch(squares) != 0) return true;
  }
  return false;
}

template <class Real, class Value>
void add_gram_blocks(Tile<Value> tile, Tile<double> bounds, Triangle<TotalOf<Real>> sums, Lookahead next) {
  // A group of columns stays in the second-level cache while others pass by. Every block side divides its size.
  constexpr Index group_size = is_doubled<Real> ? 60 : 120;
  const Index size = tile.columns < shared_tile_columns ? shared_tile_columns : group_size;
  const Index groups = divide_up(tile.columns, size);
  const auto group = [&](Index index) { return Span{index * size, std::min((index + 1) * size, tile.columns)}; };
  parallel_for(groups * groups, [&](Index pair) {
    const Span rows = group(groups - 1 - pair / groups);
    const Span columns = group(pair % groups);
    if (columns.first > rows.first) return;
    const Span streams = Span{0, next.count}.piece(pair % groups, groups);
    const Lookahead share{next.streams + streams.first, streams.size(), next.bytes_per_row};
    dispatch([&]<class Target>(Target)
                 LINREG_INLINE { GramKernel<Real, Target, Value>(tile, bounds, sums).add(rows, columns, share); });
  });
}

/// Adds the lower triangle of tileᵀ tile to `sums`.
template <class Real>
void add_gram(Tile<Real> tile, Triangle<TotalOf<Real>> sums, Lookahead next = {}) {
  if constexpr (is_doubled<Real>) {
    TileBuffer<double> storage(1, tile.columns);
    const Tile<double> bounds = storage.tile(1);
    dispatch([&]<class Target>(Target) LINREG_INLINE { lane_bounds<Target>(tile.high(), bounds); });
    if (has_low_parts(tile)) {
      add_gram_blocks<Real>(tile, bounds, sums, next);
    } else {
      add_gram_blocks<Real>(tile.high(), bounds, sums, next);
    }
  } else {
    add_gram_blocks<Real>(tile, {}, sums, next);
  }
}

}  // namespace linreg::detail
