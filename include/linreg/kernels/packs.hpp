#pragma once

// A pack is a register's worth of Reals: lanes of float or double, or a pair of lanes for Doubled.
// Kernels written on packs serve every precision.

#include <array>
#include <type_traits>

#include "linreg/core/doubled.hpp"
#include "linreg/kernels/lanes.hpp"

namespace linreg::detail {

template <class Real, class Target>
struct Packs {
  using Words = Lanes<WordOf<Real>, Target>;
  using Pack = std::conditional_t<is_doubled<Real>, Pair<Words>, Words>;
  static constexpr int width = Words::count;

  LINREG_INLINE static Pack all(const Real& value) {
    if constexpr (is_doubled<Real>) {
      return {Words::all(value.high), Words::all(value.low)};
    } else {
      return Words::all(value);
    }
  }

  LINREG_INLINE static Pack widened(const Words& words) {
    if constexpr (is_doubled<Real>) {
      return {words, Words{}};
    } else {
      return words;
    }
  }

  /// Loads from an array of Reals. Doubled values land in a fixed order that `store` undoes.
  LINREG_INLINE static Pack load(const Real* address) {
    if constexpr (is_doubled<Real>) {
      Pack pack{};
      std::memcpy(&pack, address, sizeof(Pack));
      exchange<1>(pack.high, pack.low);
      return pack;
    } else {
      return Words::load(address);
    }
  }

  LINREG_INLINE static void store(const Pack& value, Real* address) {
    Pack pack = value;
    if constexpr (is_doubled<Real>) exchange<1>(pack.high, pack.low);
    std::memcpy(address, &pack, sizeof(Pack));
  }

  LINREG_INLINE static Real lane(const Pack& pack, int k) {
    if constexpr (is_doubled<Real>) {
      return {pack.high[k], pack.low[k]};
    } else {
      return pack[k];
    }
  }

  /// The sum across the lanes of each pack. Folding packs in pairs shares the shuffles among them.
  template <std::size_t Count>
  LINREG_INLINE static std::array<Real, Count> sum_each(const std::array<Pack, Count>& packs) {
    const auto folded = fold<1>(packs);
    std::array<Real, Count> sums{};
    LINREG_UNROLL
    for (std::size_t k = 0; k < Count; ++k) sums[k] = lane(folded[k / width], static_cast<int>(k % width));
    return sums;
  }

  LINREG_INLINE static Real sum(const Pack& pack) { return sum_each(std::array<Pack, 1>{pack})[0]; }

 private:
  template <int Distance, std::size_t Count>
  LINREG_INLINE static auto fold(const std::array<Pack, Count>& packs) {
    if constexpr (Distance >= width) {
      return packs;
    } else {
      std::array<Pack, (Count + 1) / 2> folded{};
      LINREG_UNROLL
      for (std::size_t k = 0; k < Count; k += 2) {
        Pack even = packs[k];
        Pack odd = packs[std::min(k + 1, Count - 1)];
        exchange<Distance>(even, odd);
        folded[k / 2] = even + odd;
      }
      return fold<2 * Distance>(folded);
    }
  }
};

}  // namespace linreg::detail
