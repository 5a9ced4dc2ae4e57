#pragma once

// Parts of kernels that work on plain arrays of Reals.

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
    typename P::Pack sum{};
    for (; i + P::width <= size; i += P::width) sum = multiply_add(P::load(x + i), P::load(y + i), sum);
    total = P::sum(sum);
  }
  for (; i < size; ++i) total = multiply_add(x[i], y[i], total);
  return normalised(total);
}

}  // namespace linreg::detail
