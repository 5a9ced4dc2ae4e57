#pragma once

// Floating-point helpers that keep their meaning under -ffast-math.

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#include "linreg/core/compiler.hpp"

namespace linreg::detail {

template <std::floating_point T>
inline constexpr double epsilon = std::numeric_limits<T>::epsilon();

/// What has no value: a statistic that the data does not determine, or a missing cell.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The value as it stands, rounded: no later operation is fused or reordered with the one that made it.
template <std::floating_point T>
LINREG_INLINE T pinned(T value) {
  hide(value);
  return value;
}

/// a b + c, fused where that is free.
template <std::floating_point T>
LINREG_INLINE T multiply_add(T a, T b, T c) {
  return a * b + c;
}

/// Multiplying by this splits a double into halves of 26 bits, whose products are exact (Dekker).
inline constexpr double dekker_splitter = 0x1p27 + 1;

/// `product_error` with no fused multiply-add, for numbers or lanes.
template <class T>
LINREG_INLINE T split_product_error(const T& a, const T& b, const T& near, const T& splitter) {
  const auto high_half = [&](const T& value) LINREG_INLINE {
    const T spread = pinned(value * splitter);
    return pinned(spread - pinned(spread - value));
  };
  const T a_high = high_half(a);
  const T b_high = high_half(b);
  const T a_low = pinned(a - a_high);
  const T b_low = pinned(b - b_high);
  const T first = pinned(pinned(a_high * b_high) - near);
  return pinned(pinned(pinned(first + a_high * b_low) + a_low * b_high) + a_low * b_low);
}

/// a b - near, with the product exact. `near` is some rounding of that product.
LINREG_INLINE inline double product_error(double a, double b, double near) {
  // Without the instruction, newlib's fma rounds the product, and so does Clang's under -ffast-math.
#if (defined(__NEWLIB__) && !defined(__FP_FAST_FMA)) || \
    (defined(__clang__) && defined(__FAST_MATH__) && defined(__x86_64__) && !defined(__FMA__))
  return split_product_error(a, b, near, dekker_splitter);
#else
  return pinned(std::fma(a, b, -near));
#endif
}

inline constexpr int mantissa_bits = 52;
inline constexpr int exponent_bias = 1023;
inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << mantissa_bits;

/// The bits of |value|, which order as the magnitudes do, with NaN above infinity.
inline std::uint64_t magnitude_bits(double value) { return std::bit_cast<std::uint64_t>(pinned(value)) << 1U >> 1U; }

inline bool is_finite(double value) { return magnitude_bits(value) < infinity_bits; }
inline bool is_nan(double value) { return magnitude_bits(value) > infinity_bits; }

/// The largest e for which 2^e and 2^-e are both normal numbers of type T.
template <std::floating_point T>
inline constexpr int exponent_limit = std::numeric_limits<T>::max_exponent - 2;

/// floor(log2 |value|), held within the exponent limit of T. Zero gets the lowest.
template <std::floating_point T = double>
int exponent_of(double value) {
  const int exponent = static_cast<int>(magnitude_bits(value) >> mantissa_bits) - exponent_bias;
  return std::clamp(exponent, -exponent_limit<T>, exponent_limit<T>);
}

/// 2^exponent, or 0 below the normal range. The exponent is at most 1023.
inline double power_of_two(int exponent) {
  const auto biased = static_cast<std::uint64_t>(std::max(exponent + exponent_bias, 0));
  return pinned(std::bit_cast<double>(biased << mantissa_bits));
}

/// value 2^exponent for any exponent, without the library call when the factor is a normal number.
inline double times_power_of_two(double value, int exponent) {
  const bool normal = std::abs(exponent) <= exponent_limit<double>;
  return normal ? pinned(pinned(value) * power_of_two(exponent)) : std::ldexp(value, exponent);
}

/// The rank rule for one column: whether its spread is no more than the rounding of Scalars of its size.
template <class Scalar>
bool is_rounding(double spread, double size) {
  return spread <= 2 * epsilon<Scalar> * std::abs(size);
}

template <class T>
LINREG_INLINE T square(const T& value) {
  return value * value;
}

}  // namespace linreg::detail
