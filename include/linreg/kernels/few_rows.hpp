#pragma once

// Sums of products of a few rows, read where they lie. Making a tile of them would take longer than the sums do.

#include <algorithm>
#include <array>
#include <type_traits>

#include "linreg/core/view.hpp"
#include "linreg/kernels/frame.hpp"

namespace linreg::detail {

template <Index Room>
inline constexpr Index packed_room = Room == any_size ? any_size : packed(Room + 1);

/// Whether a size is fixed and small, so that loops over it unroll into registers.
template <Index Room>
inline constexpr bool unrolls = Room != any_size && Room <= 8;

/// Such a size as a constant.
template <Index Room>
LINREG_INLINE constexpr auto unrolled(Index size) {
  if constexpr (unrolls<Room>) {
    return std::integral_constant<Index, Room>{};
  } else {
    return size;
  }
}

/// Calls visit(i) for i from `first` up to `end`, unrolled if the Room allows.
template <Index Room, class Visit>
LINREG_INLINE void repeat(Index first, Index end, const Visit& visit) {
  if constexpr (unrolls<Room>) {
    LINREG_UNROLL
    for (Index i = first; i < end; ++i) visit(i);
  } else {
    for (Index i = first; i < end; ++i) visit(i);
  }
}

template <class Scalar>
struct FewRows {
  View<Scalar> X;
  View<Scalar> Y;
  View<Scalar> weights{};  ///< No rows if there are no weights.

  [[nodiscard]] LINREG_INLINE Index rows() const { return X.rows; }
  [[nodiscard]] LINREG_INLINE Index columns() const { return X.columns + Y.columns; }
  [[nodiscard]] LINREG_INLINE double weight(Index i) const { return weights.rows > 0 ? weights(i) : 1; }
  [[nodiscard]] LINREG_INLINE double value(Index i, Index j) const {
    return j < X.columns ? X(i, j) : Y(i, j - X.columns);
  }

  [[nodiscard]] FewRows middle_rows(Index first, Index count) const {
    return {X.middle_rows(first, count), Y.middle_rows(first, count),
            weights.rows > 0 ? weights.middle_rows(first, count) : weights};
  }
};

/// The rows that one call may sum and keep to `kernel_roundoff`.
template <class Real>
Index most_few_rows() {
  return rows_for_steps<double>(is_doubled<Real> ? 16 : 32);
}

inline constexpr std::array<double, 8> lane_numbers{1, 2, 3, 4, 5, 6, 7, 8};

/// Lanes from row `first` on. Those before row 0 repeat it.
template <class Doubles, class Scalar>
LINREG_INLINE Doubles load_rows(const View<Scalar>& view, Index first) {
  if (view.row_step == 1 && first >= 0) [[likely]] {
    prefetch_ahead(view.data + first, 1024);  // The rows of the next call, as a rule.
    return Doubles::load(view.data + first);
  }
  Doubles lanes{};
  LINREG_UNROLL
  for (int k = 0; k < Doubles::count; ++k) lanes.set(k, view(std::max(first + k, Index{0})));
  return lanes;
}

/// Writes the packed triangle of the weighted products of a column of ones and then the framed columns.
/// No weight is negative, and if there are none `weight_scale` is 1.
template <class Real, Index Room, class Scalar>
void sum_few_rows(const FewRows<Scalar>& given, const ColumnFrame* frames, double weight_scale, Real* totals) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using P = Packs<Real, Target>;
    using Pack = typename P::Pack;
    using Doubles = typename P::Words;
    const FewRows<Scalar> rows = given;
    const auto size = unrolled<Room>(rows.columns());
    BufferFor<View<Scalar>, Room> columns(size);
    BufferFor<double, Room> scales(size);
    repeat<Room>(0, size, [&](Index j) LINREG_INLINE {
      columns[j] = j < rows.X.columns ? rows.X.middle_columns(j, 1) : rows.Y.middle_columns(j - rows.X.columns, 1);
      scales[j] = power_of_two(-frames[j].exponent);
    });
    alignas(cache_line) BufferFor<Pack, packed_room<Room>, 64> sums(packed(size + 1), Pack{});
    alignas(cache_line) BufferFor<Pack, Room> values(size);
    const Doubles zero = pinned(Doubles{});  // GCC 12 crashes on a choice with a constant here.

    const auto add_pack = [&](Index first, const auto& mask, const auto& weigh) LINREG_INLINE {
      repeat<Room>(0, size, [&](Index i) LINREG_INLINE {
        values[i] = framed<Real>(mask(load_rows<Doubles>(columns[i], first)), Doubles::all(scales[i]),
                                 Doubles::all(-frames[i].shift));
        const Pack left = weigh(values[i]);
        Pack* row = &sums[packed(i + 1)];
        row[0] = row[0] + left;
        repeat<Room>(0, i + 1, [&](Index j) LINREG_INLINE { row[j + 1] = multiply_add(left, values[j], row[j + 1]); });
      });
    };
    Index next = 0;
    for (; rows.weights.rows == 0 && next + P::width <= rows.rows(); next += P::width) {
      const auto same = [](const auto& value) LINREG_INLINE { return value; };
      sums[0] = sums[0] + P::all(as<Real>(1.0));
      add_pack(next, same, same);
    }
    for (; next < rows.rows(); next += P::width) {
      // The last pack steps back over rows that are done, and gives them no weight.
      const Index first = std::min(next, rows.rows() - P::width);
      const Doubles fresh = Doubles::load(lane_numbers.data()) - Doubles::all(static_cast<double>(next - first));
      Doubles weights = Doubles::all(weight_scale);
      if (rows.weights.rows > 0) weights = weights * load_rows<Doubles>(rows.weights, first);
      weights = pinned(where_positive(pinned(fresh), weights, zero));
      sums[0] = sums[0] + P::widened(weights);
      add_pack(
          first, [&](const Doubles& raw) LINREG_INLINE { return where_positive(pinned(weights), raw, zero); },
          [&](const Pack& value) LINREG_INLINE { return value * P::widened(weights); });
    }

    constexpr Index together = 8;
    const Index count = packed(size + 1);
    repeat<Room>(0, divide_up(count, together), [&](Index part) LINREG_INLINE {
      std::array<Pack, together> some;  // NOLINT(*-member-init)
      LINREG_UNROLL
      for (Index k = 0; k < together; ++k) some.data()[k] = sums[std::min(part * together + k, count - 1)];
      const std::array<Real, together> folded = P::sum_each(some);
      LINREG_UNROLL
      for (Index k = 0; k < together; ++k) totals[std::min(part * together + k, count - 1)] = folded.data()[k];
    });
  });
}

}  // namespace linreg::detail
