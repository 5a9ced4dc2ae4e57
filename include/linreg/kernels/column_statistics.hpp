#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <limits>

#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// The extremes of some values. Adding two ranges gives the range of both.
struct Range {
  double lowest = std::numeric_limits<double>::max();
  double highest = std::numeric_limits<double>::lowest();
  bool finite = true;  ///< If false, the extremes mean nothing.

  [[nodiscard]] double magnitude() const { return std::max(std::abs(lowest), std::abs(highest)); }

  friend Range operator+(const Range& a, const Range& b) {
    return {std::min(a.lowest, b.lowest), std::max(a.highest, b.highest), a.finite && b.finite};
  }
};

/// Widens each column's range to take in the tile's rows of positive weight.
template <class Word>
void add_ranges(Tile<Word> tile, Tile<Word> weights, Range* ranges, Lookahead next = {}) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using Words = Lanes<Word, Target>;
    const Words top = Words::all(std::numeric_limits<Word>::max());
    const Words zero = pinned(Words{});
    Rations rations(next, tile.columns);
    for (Index j = 0; j < tile.columns; ++j) {
      const Lookahead share = rations.take();
      Words lowest = top;
      Words highest = -top;
      Words probe{};  // Zero times a value is zero unless the value is not finite.
      for (Index i = 0; i < tile.rows; i += Words::count) {
        share.fetch(i);
        const Words weight = weights.template load<Target>(i, 0);
        const Words values = tile.template load<Target>(i, j);
        lowest = lesser(lowest, where_positive(weight, values, top));
        highest = greater(highest, where_positive(weight, values, -top));
        probe = probe + where_positive(weight, values * zero, zero);
      }
      Range range{.finite = is_finite(Packs<Word, Target>::sum(probe))};
      for (int k = 0; k < Words::count; ++k) range = range + Range{lowest[k], highest[k]};
      ranges[j] = ranges[j] + range;
    }
  });
}

/// Weighted sums over one column.
struct ColumnSums {
  double weight = 0;
  double sum = 0;
  double squares = 0;
  double magnitudes = 0;

  friend ColumnSums operator+(const ColumnSums& a, const ColumnSums& b) {
    return {a.weight + b.weight, a.sum + b.sum, a.squares + b.squares, a.magnitudes + b.magnitudes};
  }
};

/// Adds the sums of each column of a framed tile but the last, which holds the roots of the weights.
template <std::same_as<double> Word>
void add_column_sums(Tile<Word> tile, ColumnSums* sums, Lookahead next = {}) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using Words = Lanes<Word, Target>;
    const Index columns = tile.columns - 1;
    Rations rations(next, columns);
    for (Index j = 0; j < columns; ++j) {
      const Lookahead share = rations.take();
      std::array<Words, 4> packs{};
      for (Index i = 0; i < tile.rows; i += Words::count) {
        share.fetch(i);
        const Words roots = tile.template load<Target>(i, columns);
        const Words values = tile.template load<Target>(i, j);
        packs = {multiply_add(roots, roots, packs[0]), multiply_add(values, roots, packs[1]),
                 multiply_add(values, values, packs[2]), multiply_add(greater(values, -values), roots, packs[3])};
      }
      const auto [weight, sum, squares, magnitudes] = Packs<Word, Target>::sum_each(packs);
      sums[j] = sums[j] + ColumnSums{weight, sum, squares, magnitudes};
    }
  });
}

/// Whether every value of a tile would be finite as a Scalar.
template <class Scalar, class Word>
bool all_finite_as(Tile<Word> tile) {
  return dispatch([&]<class Target>(Target) LINREG_INLINE {
    using Words = Lanes<Word, Target>;
    const Words zero = pinned(Words{});
    // This makes a value overflow as a Word exactly when it would as a Scalar.
    const Words stretch = Words::all(static_cast<Word>(power_of_two(exponent_limit<Word> - exponent_limit<Scalar>)));
    Words probe{};
    for (Index j = 0; j < tile.columns; ++j) {
      for (Index i = 0; i < tile.rows; i += Words::count) {
        probe = probe + pinned(pinned(tile.template load<Target>(i, j) * stretch) * zero);
      }
    }
    return is_finite(Packs<Word, Target>::sum(probe));
  });
}

}  // namespace linreg::detail
