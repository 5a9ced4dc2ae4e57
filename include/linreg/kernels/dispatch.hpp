#pragma once

// A kernel is a generic lambda that takes a target. `dispatch` compiles it once for each instruction set and
// runs the best one that this CPU has, so that a plain -O2 build gets the speed of -march=native.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "linreg/core/compiler.hpp"

#if defined(LINREG_VECTOR_LANES) && defined(__x86_64__)
#define LINREG_X86_TARGETS
#define LINREG_AVX2 __attribute__((target("avx2,fma")))
#define LINREG_AVX512 __attribute__((target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")))
#endif

namespace linreg {

/// The instruction sets that kernels are compiled for, slowest first. The baseline is SSE2, NEON or plain C++.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

inline std::string_view to_string(InstructionSet set) {
  if (set == InstructionSet::avx512) return "AVX-512";
  return set == InstructionSet::avx2 ? "AVX2+FMA" : "baseline";
}

/// The best instruction set that this CPU has.
inline InstructionSet best_instruction_set() {
#ifdef LINREG_X86_TARGETS
  __builtin_cpu_init();  // A fit may run in a static initialiser, before the runtime has done this.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return InstructionSet::baseline;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
  return InstructionSet::baseline;
#endif
}

namespace detail {

inline std::atomic<InstructionSet>& chosen_instruction_set() {
  static std::atomic<InstructionSet> chosen{best_instruction_set()};
  return chosen;
}

}  // namespace detail

/// The instruction set in use.
inline InstructionSet instruction_set() { return detail::chosen_instruction_set().load(std::memory_order_relaxed); }

/// Uses nothing above `highest` from now on, in every thread: for tests, benchmarks, and equal bits on unequal CPUs.
inline void limit_instruction_set(InstructionSet highest) {
  detail::chosen_instruction_set().store(std::min(highest, best_instruction_set()), std::memory_order_relaxed);
}

namespace detail {

// A target holds the operations that cannot be written in shared code: the operand of an asm statement is checked
// against the function that spells it, GCC builds a shared broadcast or std::fma one lane at a time, and errno keeps
// std::sqrt scalar.

struct Baseline {
  static constexpr int bytes = 16;
#ifdef __aarch64__
  static constexpr int registers = 32;
#else
  static constexpr int registers = 16;
#endif
#if (defined(LINREG_X86_TARGETS) || defined(__NEWLIB__)) && !defined(__FMA__) && !defined(__FP_FAST_FMA)
  static constexpr bool has_fma = false;
#else
  static constexpr bool has_fma = true;
#endif

  template <class Lanes>
  LINREG_INLINE static void pin(Lanes& lanes) {
    hide(lanes.native);
  }
  template <class Lanes, class T>
  LINREG_INLINE static void fill(Lanes& lanes, T value) {
    lanes.native = value - typename Lanes::Native{};
  }
  /// c = a b - c, rounded once.
  template <class Lanes>
  LINREG_INLINE static void subtract_from_product(const Lanes& a, const Lanes& b, Lanes& c) {
    LINREG_UNROLL
    for (int k = 0; k < Lanes::count; ++k) c.set(k, std::fma(a[k], b[k], -c[k]));
    pin(c);
  }
  template <class Lanes>
  LINREG_INLINE static void take_root(Lanes& lanes) {
    for (int k = 0; k < Lanes::count; ++k) lanes.set(k, std::sqrt(lanes[k]));
  }
#ifndef __OPTIMIZE_SIZE__
  template <class Kernel>
  [[gnu::flatten, gnu::noinline]]
#else
  template <class Kernel>
#endif
  static auto run(const Kernel& kernel) {
    return kernel(Baseline{});
  }
};

#ifdef LINREG_X86_TARGETS
struct Avx2 {
  static constexpr int bytes = 32;
  static constexpr int registers = 16;
  static constexpr bool has_fma = true;

  template <class Lanes>
  LINREG_AVX2 static void pin(Lanes& lanes) {
    asm("" : "+x"(lanes.native));
  }
  template <class Lanes, class T>
  LINREG_AVX2 static void fill(Lanes& lanes, T value) {
    lanes.native = value - typename Lanes::Native{};
  }
  template <class Lanes>
  LINREG_AVX2 static void subtract_from_product(const Lanes& a, const Lanes& b, Lanes& c) {
    asm("vfmsub231pd %2, %1, %0" : "+x"(c.native) : "x"(a.native), "x"(b.native));
  }
  template <class Lanes>
  LINREG_AVX2 static void take_root(Lanes& lanes) {
    if constexpr (Lanes::count == bytes / sizeof(float)) {
      asm("vsqrtps %0, %0" : "+x"(lanes.native));
    } else {
      asm("vsqrtpd %0, %0" : "+x"(lanes.native));
    }
  }
  template <class Kernel>
  [[gnu::flatten]] LINREG_AVX2 static auto run(const Kernel& kernel) {
    return kernel(Avx2{});
  }
};

struct Avx512 {
  static constexpr int bytes = 64;
  static constexpr int registers = 32;
  static constexpr bool has_fma = true;

  template <class Lanes>
  LINREG_AVX512 static void pin(Lanes& lanes) {
    asm("" : "+v"(lanes.native));
  }
  template <class Lanes, class T>
  LINREG_AVX512 static void fill(Lanes& lanes, T value) {
    lanes.native = value - typename Lanes::Native{};
  }
  template <class Lanes>
  LINREG_AVX512 static void subtract_from_product(const Lanes& a, const Lanes& b, Lanes& c) {
    asm("vfmsub231pd %2, %1, %0" : "+v"(c.native) : "v"(a.native), "v"(b.native));
  }
  template <class Lanes>
  LINREG_AVX512 static void take_root(Lanes& lanes) {
    if constexpr (Lanes::count == bytes / sizeof(float)) {
      asm("vsqrtps %0, %0" : "+v"(lanes.native));
    } else {
      asm("vsqrtpd %0, %0" : "+v"(lanes.native));
    }
  }
  template <class Kernel>
  [[gnu::flatten]] LINREG_AVX512 static auto run(const Kernel& kernel) {
    return kernel(Avx512{});
  }
};
#endif

/// The rows of a tile in which each lane of the registers in use takes `steps` values in turn.
template <class Word>
Index rows_for_steps([[maybe_unused]] Index steps) {
#ifdef LINREG_VECTOR_LANES
  return steps * (Index{Baseline::bytes} << static_cast<int>(instruction_set())) / Index{sizeof(Word)};
#else
  return 16;  // A single lane has no others to average its error with.
#endif
}

template <class Kernel>
auto dispatch(const Kernel& kernel) {
#ifdef LINREG_X86_TARGETS
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::avx512) return Avx512::run(kernel);
  if (set == InstructionSet::avx2) return Avx2::run(kernel);
#endif
  return Baseline::run(kernel);
}

}  // namespace detail
}  // namespace linreg
