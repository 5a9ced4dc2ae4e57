#pragma once

// Shifts, scales and weights a tile, ready for sums of products.

#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// How one column is placed before it is squared: as x 2^-exponent - shift.
struct ColumnFrame {
  int exponent = 0;  ///< Brings the column's magnitude near 1, so that 1e200 and 1e-200 survive squaring.
  double shift = 0;  ///< Near the scaled mean: squares near 1e18 are 128 apart, and a variance of 1 would vanish.
};

/// Writes sqrt(weight 2^-exponent) for each row, where the exponent is even.
template <class Real>
void take_roots(Tile<WordOf<Real>> weights, int exponent, Tile<Real> roots) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using Words = typename Packs<Real, Target>::Words;
    const Words scale = Words::all(static_cast<WordOf<Real>>(power_of_two(-exponent)));
    for (Index i = 0; i < weights.rows; i += Words::count) {
      const Words weight = pinned(weights.template load<Target>(i, 0) * scale);
      const Words root = pinned(square_root(weight));
      if constexpr (is_doubled<Real>) {
        const Words correction = -product_error(root, root, weight) / where_positive(root, root + root, scale);
        roots.store(i, 0, Pair<Words>{root, correction});
      } else {
        roots.store(i, 0, root);
      }
    }
  });
}

template <class Real, class Values, class Words>
LINREG_INLINE auto framed(const Values& values, const Words& scale, const Words& minus_shift) {
  if constexpr (std::same_as<Values, Pair<Words>>) {
    auto exact = exact_sum(values.high * scale, minus_shift);
    exact.low = multiply_add(values.low, scale, exact.low);
    return normalised(exact);
  } else if constexpr (is_doubled<Real>) {
    return exact_sum(values * scale, minus_shift);
  } else {
    return multiply_add(values, scale, minus_shift);
  }
}

/// A row of weight 0 becomes exactly 0, whatever it held.
template <class T, class Target>
LINREG_INLINE Lanes<T, Target> weighted(const Lanes<T, Target>& values, const Lanes<T, Target>& roots) {
  return where_positive(roots, values * roots, Lanes<T, Target>{});
}

template <class T>
LINREG_INLINE Pair<T> weighted(const Pair<T>& values, const Pair<T>& roots) {
  const Pair<T> product = values * roots;
  return {where_positive(roots.high, product.high, T{}), where_positive(roots.high, product.low, T{})};
}

/// to = roots (from 2^-exponent - shift), exactly so at doubled precision. `to` may be `from`, or narrower.
/// The roots of the first `plain_rows` rows, a whole number of lines, are known to be 1.
template <class From, class Real, class To>
void frame_tile(Tile<From> from, const ColumnFrame* frames, Tile<Real> roots, Index plain_rows, Tile<To> to,
                Lookahead next) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using Word = WordOf<Real>;
    using Words = Lanes<Word, Target>;
    // Copies that the stores below cannot alias stay in registers.
    const Tile<From> source = from;
    const Tile<Real> factors = roots;
    const Tile<To> result = to;
    const Index plain = plain_rows;
    Rations rations(next, source.columns);
    for (Index j = 0; j < source.columns; ++j) {
      const Lookahead share = rations.take();
      const Words scale = Words::all(static_cast<Word>(power_of_two(-frames[j].exponent)));
      const Words minus_shift = Words::all(static_cast<Word>(-frames[j].shift));
      for (Index i = 0; i < plain; i += Words::count) {
        share.fetch(i);
        result.store(i, j, framed<Real>(source.template load<Target>(i, j), scale, minus_shift));
      }
      for (Index i = plain; i < factors.rows; i += Words::count) {
        share.fetch(i);
        const auto values = framed<Real>(source.template load<Target>(i, j), scale, minus_shift);
        result.store(i, j, weighted(values, factors.template load<Target>(i, 0)));
      }
    }
  });
}

/// Subtracts column `reference` from every column, itself included.
template <class Real>
void subtract_column(Tile<Real> tile, Index reference) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    const Tile<Real> local = tile;
    const auto subtract = [&](Index j) LINREG_INLINE {
      for (Index i = 0; i < local.rows; i += Packs<Real, Target>::width) {
        local.store(i, j, local.template load<Target>(i, j) - local.template load<Target>(i, reference));
      }
    };
    for (Index k = 1; k <= local.columns; ++k) subtract((reference + k) % local.columns);
  });
}

}  // namespace linreg::detail
