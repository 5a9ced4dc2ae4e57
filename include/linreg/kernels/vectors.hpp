#pragma once

// Parts of kernels that work on plain arrays of Reals.

#include <array>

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
