#pragma once

// Parts of kernels that work on plain arrays of Reals.

#include <algorithm>
#include <array>

#include "linreg/core/view.hpp"
#include "linreg/kernels/packs.hpp"

namespace linreg::detail {

/// y += factor x.
template <class Target, class Real>
LINREG_INLINE void add_multiple(Index size, const Real factor, const Real* x, Real* y) {
  using P = Packs<Real, Target>;
  Index i = 0;
  for (; i + P::width <= size; i += P::width) {
    P::store(normalised(multiply_add(P::all(factor), P::load(x + i), P::load(y + i))), y + i);
  }
  for (; i < size; ++i) y[i] = normalised(multiply_add(factor, x[i], y[i]));
}

/// y += columns factors, where the columns are contiguous and the factors are the first column of their view.
template <class Target, class Real>
LINREG_INLINE void add_combination(const View<Real> columns, const View<Real> factors, Real* y) {
  using P = Packs<Real, Target>;
  const Index last = columns.rows - P::width;
  if (last < 0) {
    for (Index j = 0; j < columns.columns; ++j) add_multiple<Target>(columns.rows, factors(j), &columns(0, j), y);
    return;
  }
  // Packs past the end move back onto the last one, so they start from a copy of it that is not yet changed.
  const auto last_pack = P::load(y + last);
  constexpr std::size_t count = is_doubled<Real> ? 2 : 4;
  for (Index first = 0; first < columns.rows; first += Index{count} * P::width) {
    const auto row = [&](std::size_t k)
                         LINREG_INLINE { return std::min(first + static_cast<Index>(k) * P::width, last); };
    std::array<typename P::Pack, count> sums;  // NOLINT(*-member-init)
    LINREG_UNROLL
    for (std::size_t k = 0; k < count; ++k) sums[k] = row(k) == last ? last_pack : P::load(y + row(k));
    for (Index j = 0; j < columns.columns; ++j) {
      const auto factor = P::all(factors(j));
      LINREG_UNROLL
      for (std::size_t k = 0; k < count; ++k)
        sums[k] = normalised(multiply_add(factor, P::load(&columns(0, j) + row(k)), sums[k]));
    }
    LINREG_UNROLL
    for (std::size_t k = 0; k < count; ++k) P::store(sums[k], y + row(k));
  }
}

template <class Target, class Real>
LINREG_INLINE Real dot(Index size, const Real* x, const Real* y) {
  using P = Packs<Real, Target>;
  Real total{};
  Index i = 0;
  if (size >= P::width) {
    std::array<typename P::Pack, 4> sums{};
    // Independent sums cover the latency of a multiply-add, which doubled precision has enough work to do itself.
    if constexpr (!is_doubled<Real>) {
      while (i + std::ssize(sums) * P::width <= size) {
        LINREG_UNROLL
        for (auto& sum : sums) {
          sum = multiply_add(P::load(x + i), P::load(y + i), sum);
          i += P::width;
        }
      }
      sums[0] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
    for (; i + P::width <= size; i += P::width) sums[0] = multiply_add(P::load(x + i), P::load(y + i), sums[0]);
    total = P::sum(sums[0]);
  }
  for (; i < size; ++i) total = multiply_add(x[i], y[i], total);
  return normalised(total);
}

}  // namespace linreg::detail
