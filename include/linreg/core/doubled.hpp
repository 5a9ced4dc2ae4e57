#pragma once

// Double-double arithmetic: about 106 bits from pairs of doubles, written once for scalars and for lanes.
// Errors are relative to the operands, not to the result, which is all that sums of products need.

#include <cmath>
#include <concepts>
#include <type_traits>

#include "linreg/core/compiler.hpp"
#include "linreg/core/floating.hpp"

namespace linreg::detail {

/// The unevaluated sum high + low.
template <class T>
struct Pair {
  T high;
  T low;
};

using Doubled = Pair<double>;

template <class Real>
inline constexpr bool is_doubled = std::same_as<Real, Doubled>;

/// The machine number that a Real is made of.
template <class Real>
using WordOf = std::conditional_t<is_doubled<Real>, double, Real>;

/// The type with twice the precision of an input scalar.
template <class Scalar>
using Wider = std::conditional_t<std::same_as<Scalar, float>, double, Doubled>;

/// The type in which totals of Reals are kept: never float.
template <class Real>
using TotalOf = std::conditional_t<is_doubled<Real>, Doubled, double>;

/// a + b exactly (Knuth).
template <class T>
LINREG_INLINE inline Pair<T> exact_sum(const T& left, const T& right) {
  const T a = pinned(left);
  const T b = pinned(right);
  const T sum = pinned(a + b);
  const T b_part = pinned(sum - a);
  const T a_part = pinned(sum - b_part);
  return {sum, pinned(a - a_part) + pinned(b - b_part)};
}

/// a + b exactly, given |a| >= |b| (Dekker).
template <class T>
LINREG_INLINE inline Pair<T> exact_ordered_sum(const T& a, const T& smaller) {
  const T b = pinned(smaller);
  const T sum = pinned(a + b);
  return {sum, b - pinned(sum - a)};
}

/// a b, with a low part that may be a few times larger than half a unit of the high part.
template <class T>
LINREG_INLINE inline Pair<T> operator*(const Pair<T>& a, const Pair<T>& b) {
  const T product = pinned(a.high * b.high);
  const T error = product_error(a.high, b.high, product);
  return {product, multiply_add(a.low, b.high, multiply_add(a.high, b.low, error))};
}

template <class T>
LINREG_INLINE inline Pair<T> operator+(const Pair<T>& a, const Pair<T>& b) {
  const Pair<T> sum = exact_sum(a.high, b.high);
  return exact_ordered_sum(sum.high, sum.low + (a.low + b.low));
}

template <class T>
LINREG_INLINE inline Pair<T> operator-(const Pair<T>& a) {
  return {-a.high, -a.low};
}

template <class T>
LINREG_INLINE inline Pair<T> operator-(const Pair<T>& a, const Pair<T>& b) {
  return a + -b;
}

template <class T>
LINREG_INLINE inline Pair<T> operator/(const Pair<T>& a, const Pair<T>& b) {
  const T quotient = pinned(a.high / b.high);
  const Pair<T> remainder = a - b * Pair<T>{quotient, T{}};
  return exact_ordered_sum(quotient, remainder.high / b.high);
}

/// a b + c, leaving the low part to grow. Adding the result to anything renormalises it.
template <class T>
LINREG_INLINE inline Pair<T> multiply_add(const Pair<T>& a, const Pair<T>& b, const Pair<T>& c) {
  const Pair<T> product = a * b;
  const Pair<T> sum = exact_sum(c.high, product.high);
  return {sum.high, c.low + (sum.low + product.low)};
}

/// sum += a b, where the sum stays above twice anything added to it. The part of the product that it took in is then
/// one exact subtraction away: five or six operations, where the general compensated step takes twelve.
template <class T, class Factor>
LINREG_INLINE inline void add_below(Pair<T>& sum, const Factor& a, const Pair<T>& b) {
  const auto step = [&](const T& factor, const auto& with_rest) LINREG_INLINE {
    const T high = pinned(multiply_add(factor, b.high, sum.high));
    const T left_out = product_error(factor, b.high, pinned(high - sum.high));
    sum = {high, sum.low + with_rest(multiply_add(factor, b.low, left_out))};
  };
  if constexpr (std::same_as<Factor, T>) {
    step(a, [](const T& low) LINREG_INLINE { return low; });
  } else {
    step(a.high, [&](const T& low) LINREG_INLINE { return multiply_add(a.low, b.high, low); });
  }
}

/// The same for factors with no low parts, in four.
template <class T>
LINREG_INLINE inline void add_below(Pair<T>& sum, const T& a, const T& b) {
  const T high = pinned(multiply_add(a, b, sum.high));
  sum = {high, sum.low + product_error(a, b, pinned(high - sum.high))};
}

template <class T>
LINREG_INLINE inline Pair<T> pinned(const Pair<T>& value) {
  return value;
}

/// The value with its low part back below half a unit of its high part.
template <class T>
LINREG_INLINE inline T normalised(const T& value) {
  return value;
}

template <class T>
LINREG_INLINE inline Pair<T> normalised(const Pair<T>& value) {
  return exact_sum(value.high, value.low);
}

/// Converts between float, double and Doubled.
template <class To, class From>
LINREG_INLINE inline To as(const From& value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (is_doubled<From>) {
    return static_cast<To>(pinned(value.high + value.low));
  } else if constexpr (is_doubled<To>) {
    return {static_cast<double>(value), 0.0};
  } else {
    return static_cast<To>(value);
  }
}

inline double square_root(double value) { return std::sqrt(value); }

/// The root of a positive number, by one Newton step from the root of its high part.
LINREG_INLINE inline Doubled square_root(const Doubled& value) {
  const double root = pinned(std::sqrt(value.high));
  const double remainder = value.low - product_error(root, root, value.high);
  return exact_ordered_sum(root, remainder / (2 * root));
}

inline Doubled times_power_of_two(const Doubled& value, int exponent) {
  return {times_power_of_two(value.high, exponent), times_power_of_two(value.low, exponent)};
}

}  // namespace linreg::detail
