#pragma once

// What linreg asks of the compiler beyond standard C++. Each request has a portable, slower meaning.

#include <cstddef>
#include <cstdint>

// Marks part of a kernel, which is inlined into the dispatcher and takes on its instruction set.
// GCC inlines everything that a dispatcher calls; Clang does so one level deep, and has to be told the rest.
#if defined(__clang__)
#define LINREG_INLINE __attribute__((always_inline))
#else
#define LINREG_INLINE
#endif

// nvcc hands the unrolling pragma on to the host compiler, but warns that it does not know it. It also warns of a
// conversion that a constraint removes.
#ifdef __NVCC__
#pragma nv_diag_suppress 1675, 554
#endif

#if defined(__GNUC__)
#define LINREG_UNROLL _Pragma("GCC unroll 32")
#else
#define LINREG_UNROLL
#endif

#if defined(__GNUC__) && !defined(LINREG_PLAIN_LANES) && (defined(__x86_64__) || defined(__aarch64__))
#define LINREG_VECTOR_LANES
#endif

namespace linreg {

/// Counts and positions; the same type as Eigen::Index.
using Index = std::ptrdiff_t;

namespace detail {

/// Hides a value's origin from the optimiser, which can then neither fuse nor reorder the operations on its
/// two sides. Compensated arithmetic and NaN tests survive -ffast-math through this.
template <class T>
LINREG_INLINE void hide(T& value) {
#if defined(__GNUC__) && defined(__x86_64__)
  asm("" : "+x"(value));
#elif defined(__GNUC__) && defined(__aarch64__)
  asm("" : "+w"(value));
#else
  const volatile T copy = value;
  value = copy;
#endif
}

LINREG_INLINE inline void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
  asm volatile("");  // Or GCC finds that a function which only prefetches does nothing, and drops it.
#endif
}

/// The same for an address that may lie past the end of the array.
LINREG_INLINE inline void prefetch_ahead(const void* address, std::uintptr_t bytes) {
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));  // NOLINT(*-int-to-ptr)
}

}  // namespace detail
}  // namespace linreg
