#pragma once

// Time stamps and the length of a window in time. All of it is integer arithmetic: as doubles, today's nanosecond
// stamps would be 256 apart.

#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string_view>
#include <type_traits>

#include "linreg/core/errors.hpp"

namespace linreg {
namespace detail {

/// Seconds in one tick, as a fraction. Plain integers have no unit, which is 0 / 1.
struct TimeUnit {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;

  bool operator==(const TimeUnit&) const = default;
};

struct Ticks {
  std::int64_t count = 0;
  TimeUnit unit{};
};

template <std::integral Count>
Ticks ticks_of(Count count) {
  return {static_cast<std::int64_t>(count)};
}

template <std::integral Count, class Period>
Ticks ticks_of(std::chrono::duration<Count, Period> duration) {
  return {static_cast<std::int64_t>(duration.count()), {Period::num, Period::den}};
}

template <class Clock, std::integral Count, class Period>
Ticks ticks_of(std::chrono::time_point<Clock, std::chrono::duration<Count, Period>> time) {
  return ticks_of(time.time_since_epoch());
}

/// How long before `later` a stamp is. It cannot overflow.
inline std::uint64_t age(std::int64_t stamp, std::int64_t later) {
  return static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(stamp);
}

}  // namespace detail

/// An integer, or a std::chrono time point or duration that counts in integers.
template <class T>
concept TimeStamp = requires(const T& stamp) { detail::ticks_of(stamp); };

/// A length of time: a std::chrono duration, or for stamps that are plain integers a number of their ticks.
class Duration {
 public:
  Duration() = default;
  Duration(const TimeStamp auto& length) : ticks_(detail::ticks_of(length)) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] std::int64_t count() const { return ticks_.count; }

  /// For the library: the least age, in the stamps' ticks, that lies outside the window.
  [[nodiscard]] std::uint64_t in(std::string_view who, detail::TimeUnit stamps) const {
    if ((stamps.numerator == 0) != (ticks_.unit.numerator == 0)) {
      detail::fail<SettingError>(who, "duration and the time stamps must both be std::chrono types, or both integers");
    }
    const auto count = static_cast<std::uint64_t>(ticks_.count);
    if (stamps == ticks_.unit) return count;
    constexpr auto most = std::numeric_limits<std::uint64_t>::max();
    const auto times = [](std::uint64_t a, std::uint64_t b) { return a > most / b ? most : a * b; };
    const auto reduced = [](std::int64_t a, std::int64_t b) { return static_cast<std::uint64_t>(a / std::gcd(a, b)); };
    const detail::TimeUnit own = ticks_.unit;
    const auto up = times(reduced(own.numerator, stamps.numerator), reduced(stamps.denominator, own.denominator));
    const auto down = times(reduced(stamps.numerator, own.numerator), reduced(own.denominator, stamps.denominator));
    const auto product = times(count, up);
    return product == most ? most : (product - 1) / down + 1;
  }

 private:
  detail::Ticks ticks_;
};

}  // namespace linreg
