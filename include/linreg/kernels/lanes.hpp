#pragma once

// One vector register of floats or doubles. The struct around the native vector keeps it out of function
// signatures, where its calling convention would depend on the instruction set.

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "linreg/core/compiler.hpp"
#include "linreg/core/doubled.hpp"
#include "linreg/kernels/dispatch.hpp"

namespace linreg::detail {

template <class T, class Target>
struct Lanes {
#ifdef LINREG_VECTOR_LANES
  // In a debug build nothing is inlined, and baseline code aligns its temporaries for its own registers only.
  // NOLINTNEXTLINE(modernize-use-using): GCC drops a dependent attribute from an alias declaration.
  typedef T Native __attribute__((vector_size(Target::bytes), aligned(Baseline::bytes)));
  static constexpr int count = Target::bytes / static_cast<int>(sizeof(T));
#else
  using Native = T;
  static constexpr int count = 1;
#endif

  mutable Native native;  // Before version 13, GCC keeps a const object in memory unless it has a mutable member.

  LINREG_INLINE static Lanes all(T value) {
    Lanes lanes{};
    Target::fill(lanes, value);
    return lanes;
  }

  /// Loads `count` values of any floating type from any address.
  template <class From>
  LINREG_INLINE static Lanes load(const From* address) {
    Lanes lanes{};
    if constexpr (std::same_as<From, T>) {
      std::memcpy(&lanes.native, address, sizeof(Native));
    } else {
      LINREG_UNROLL
      for (int k = 0; k < count; ++k) lanes.set(k, static_cast<T>(address[k]));
    }
    return lanes;
  }

  template <class To>
  LINREG_INLINE void store(To* address) const {
    if constexpr (std::same_as<To, T>) {
      std::memcpy(address, &native, sizeof(Native));
    } else {
      LINREG_UNROLL
      for (int k = 0; k < count; ++k) address[k] = static_cast<To>((*this)[k]);
    }
  }

#ifdef LINREG_VECTOR_LANES
  LINREG_INLINE T operator[](int k) const { return native[k]; }
  LINREG_INLINE void set(int k, T value) { native[k] = value; }
#else
  LINREG_INLINE T operator[](int /*k*/) const { return native; }
  LINREG_INLINE void set(int /*k*/, T value) { native = value; }
#endif

  friend LINREG_INLINE Lanes operator+(const Lanes& a, const Lanes& b) { return {a.native + b.native}; }
  friend LINREG_INLINE Lanes operator-(const Lanes& a, const Lanes& b) { return {a.native - b.native}; }
  friend LINREG_INLINE Lanes operator*(const Lanes& a, const Lanes& b) { return {a.native * b.native}; }
  friend LINREG_INLINE Lanes operator/(const Lanes& a, const Lanes& b) { return {a.native / b.native}; }
  friend LINREG_INLINE Lanes operator-(const Lanes& a) { return {-a.native}; }

  friend LINREG_INLINE Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c) {
    return {a.native * b.native + c.native};
  }

  friend LINREG_INLINE Lanes lesser(const Lanes& a, const Lanes& b) {
    return {a.native < b.native ? a.native : b.native};
  }
  friend LINREG_INLINE Lanes greater(const Lanes& a, const Lanes& b) {
    return {a.native > b.native ? a.native : b.native};
  }

  /// `then` in the lanes where `test` is above zero, and `otherwise` in the rest.
  friend LINREG_INLINE Lanes where_positive(const Lanes& test, const Lanes& then, const Lanes& otherwise) {
    return {test.native > 0 ? then.native : otherwise.native};
  }

  friend LINREG_INLINE Lanes square_root(const Lanes& value) {
    Lanes root = value;
    Target::take_root(root);
    return root;
  }

  friend LINREG_INLINE Lanes pinned(const Lanes& value) {
    Lanes copy = value;
    Target::pin(copy);
    return copy;
  }
};

/// One of the four signed bytes of each of a register's worth of words.
template <class Target>
LINREG_INLINE Lanes<float, Target> load_byte(const std::uint32_t* words, unsigned byte) {
  using Floats = Lanes<float, Target>;
  const auto highest = Lanes<std::uint32_t, Target>::load(words).native << (24 - 8 * byte);
#ifdef LINREG_VECTOR_LANES
  using Signed = typename Lanes<std::int32_t, Target>::Native;
  return {__builtin_convertvector(reinterpret_cast<Signed>(highest) >> 24, typename Floats::Native)};
#else
  return Floats{static_cast<float>(static_cast<std::int32_t>(highest) >> 24)};
#endif
}

/// a b - near, with the product exact. `near` is some rounding of that product.
template <class Target>
LINREG_INLINE Lanes<double, Target> product_error(const Lanes<double, Target>& a, const Lanes<double, Target>& b,
                                                  const Lanes<double, Target>& near) {
  using Doubles = Lanes<double, Target>;
  if constexpr (Target::has_fma) {
    Doubles error = near;
    Target::subtract_from_product(a, b, error);
    return error;
  } else {
    return split_product_error(a, b, near, Doubles::all(dekker_splitter));
  }
}

#ifdef LINREG_VECTOR_LANES
template <int Distance, class T, class Target, int... Lane>
LINREG_INLINE void exchange(Lanes<T, Target>& a, Lanes<T, Target>& b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int count = sizeof...(Lane);
  const Lanes<T, Target> first = a;
#ifdef __clang__
  a.native = __builtin_shufflevector(first.native, b.native, (Lane & Distance) ? count + Lane - Distance : Lane...);
  b.native = __builtin_shufflevector(first.native, b.native, (Lane & Distance) ? count + Lane : Lane + Distance...);
#else
  using Choice = decltype(a.native < b.native);
  a.native = __builtin_shuffle(first.native, b.native, Choice{((Lane & Distance) ? count + Lane - Distance : Lane)...});
  b.native = __builtin_shuffle(first.native, b.native, Choice{((Lane & Distance) ? count + Lane : Lane + Distance)...});
#endif
}
#endif

/// Trades a's odd runs of `Distance` lanes for b's even ones. This one butterfly step transposes, sums across
/// lanes and separates high words from low.
template <int Distance, class T, class Target>
LINREG_INLINE void exchange(Lanes<T, Target>& a, Lanes<T, Target>& b) {
  if constexpr (Lanes<T, Target>::count > 1) {
    exchange<Distance>(a, b, std::make_integer_sequence<int, Lanes<T, Target>::count>{});
  }
}

template <int Distance, class T>
LINREG_INLINE void exchange(Pair<T>& a, Pair<T>& b) {
  exchange<Distance>(a.high, b.high);
  exchange<Distance>(a.low, b.low);
}

/// Transposes a square of lanes in registers.
template <std::size_t Distance = 1, class Row, std::size_t Count>
LINREG_INLINE void transpose(std::array<Row, Count>& rows) {
  if constexpr (Distance < Count) {
    LINREG_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      if ((k & Distance) == 0) exchange<Distance>(rows[k], rows[k + Distance]);
    }
    transpose<2 * Distance>(rows);
  }
}

}  // namespace linreg::detail
