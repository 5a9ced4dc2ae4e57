#pragma once

// The logarithm of a register of doubles, to within a unit in the last place. The C library takes one value at a time,
// and Eigen's has neither run-time dispatch nor subnormal numbers.

#include <bit>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "linreg/kernels/lanes.hpp"

namespace linreg::detail {

/// Splits positive normal numbers into 2^exponent times a fraction between the roots of a half and two.
template <class Target>
LINREG_INLINE void split_near_one(Lanes<double, Target>& fraction, Lanes<double, Target>& exponent) {
  constexpr auto bits_of = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  constexpr std::uint64_t lowest = bits_of(std::numbers::sqrt2 / 2);
  constexpr std::uint64_t mantissa = (std::uint64_t{1} << mantissa_bits) - 1;
  Lanes<std::uint64_t, Target> bits{};
  std::memcpy(&bits, &fraction, sizeof(bits));
  bits.native += bits_of(1) - lowest;
  const Lanes<std::uint64_t, Target> fraction_bits{(bits.native & mantissa) + lowest};
  const Lanes<std::uint64_t, Target> exponent_bits{(bits.native >> mantissa_bits) | bits_of(0x1p52)};
  std::memcpy(&fraction, &fraction_bits, sizeof(bits));
  std::memcpy(&exponent, &exponent_bits, sizeof(bits));
  exponent = pinned(exponent - Lanes<double, Target>::all(0x1p52 + exponent_bias));
}

/// Of positive finite values.
template <class Target>
LINREG_INLINE Lanes<double, Target> logarithm(const Lanes<double, Target>& values) {
  using Doubles = Lanes<double, Target>;
  const auto all = [](double value) LINREG_INLINE { return Doubles::all(value); };
  const Doubles tiny = all(0x1p-900) - values;
  Doubles fraction = values * where_positive(tiny, all(0x1p64), all(1));
  Doubles exponent{};
  split_near_one(fraction, exponent);
  exponent = pinned(exponent - where_positive(tiny, all(64), Doubles{}));

  // With s = f / (2 + f), log(1 + f) = 2 atanh s = f - f² / 2 + s (f² / 2 + 2 s² / 3 + 2 s⁴ / 5 + ...).
  const Doubles f = pinned(fraction - all(1));
  const Doubles s = f / (all(2) + f);
  const Doubles s_squared = s * s;
  const Doubles half_square = all(0.5) * f * f;
  constexpr int terms = 10;  // The next is below 2^-60 of the result.
  Doubles series{};
  LINREG_UNROLL
  for (int k = terms; k > 0; --k) series = multiply_add(series, s_squared, all(2.0 / (2 * k + 1)));
  const Doubles correction = multiply_add(s, multiply_add(series, s_squared, half_square), -half_square);

  // log 2, in a part whose multiples are exact and the rest.
  constexpr Doubled log_two{0x1.62e42fefa3p-1, 0x1.3de6af278ece6p-42};  // NOLINT(*-std-numbers)
  const Pair<Doubles> leading = exact_ordered_sum(exponent * all(log_two.high), f);
  return leading.high + pinned(multiply_add(exponent, all(log_two.low), leading.low) + correction);
}

}  // namespace linreg::detail
