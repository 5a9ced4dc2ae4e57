#pragma once

// Dates, with an optional time of day, as days since 1970-01-01.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "linreg/io/text.hpp"

namespace linreg {

/// How to read 01/02/2024.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first, year_first };

namespace detail {

class DateParser {
 public:
  /// A two-digit year is from 1969 to 2068. A time with no zone is taken as UTC.
  static std::optional<double> parse(std::string_view text, DateOrder order) {
    DateParser parser(text);
    const Field first = parser.field();
    const bool dots = parser.rest_.starts_with('.');
    const Field second = parser.pass_gap() ? parser.field() : Field{};
    const Field third = parser.pass_gap() ? parser.field() : Field{};
    if (first.value < 0 || second.value < 0 || third.digits == 0) return std::nullopt;
    // 1.2.10 is a version.
    if (dots && third.digits == 2 && first.digits + second.digits < 4) return std::nullopt;
    const bool month_first = first.digits == 0 || (second.digits > 0 && order == DateOrder::month_first);
    std::optional<double> days;
    if (first.digits == 4 || order == DateOrder::year_first) {
      days = days_of(first, second, third);
    } else {
      days = month_first ? days_of(third, first, second) : days_of(third, second, first);
    }
    const double seconds = parser.rest_.empty() ? 0 : parser.time_of_day();
    return days && parser.sound_ && parser.rest_.empty() ? std::optional(*days + seconds / 86'400) : std::nullopt;
  }

 private:
  /// A number, or the name of a month, which has no digits.
  struct Field {
    int value = -1;
    int digits = 0;
  };

  explicit DateParser(std::string_view text) : rest_(text) {}

  Field number() {
    Field read{0, 0};
    for (; !rest_.empty() && is_digit(rest_[0]) && read.digits < 9; rest_.remove_prefix(1), ++read.digits) {
      read.value = 10 * read.value + (rest_[0] - '0');
    }
    return read;
  }

  Field field() {
    if (const Field read = number(); read.digits > 0) return read;
    constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                      "may",       "june",     "july",     "august",
                                                      "september", "october",  "november", "december"};
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" -/.,"));
    for (int month = 1; const std::string_view name : months) {
      if (word.size() >= 3 && std::ranges::equal(word, name.substr(0, word.size()), {}, lower)) {
        rest_.remove_prefix(word.size());
        return {month, 0};
      }
      ++month;
    }
    return {};
  }

  bool pass_gap() {
    const std::size_t length = std::min(rest_.find_first_not_of(" -/.,"), rest_.size());
    rest_.remove_prefix(length);
    return length == 1 || length == 2;
  }

  static std::optional<double> days_of(Field year, Field month, Field day) {
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits < 1 || day.digits > 2)
      return std::nullopt;
    if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;
    const auto date = std::chrono::year(year.value) / month.value / day.value;
    if (!date.ok()) return std::nullopt;
    return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  }

  /// One or two digits, up to a limit.
  int count(int highest) {
    const Field read = number();
    sound_ = sound_ && read.digits >= 1 && read.digits <= 2 && read.value <= highest;
    return sound_ ? read.value : 0;
  }

  double time_of_day() {
    sound_ = pass_prefix(rest_, "T") || pass_prefix(rest_, " ") || pass_prefix(rest_, ", ");
    int hours = count(24);
    sound_ = sound_ && pass_prefix(rest_, ":");
    double seconds = 60 * count(59);
    if (pass_prefix(rest_, ":")) seconds += count(60);
    if (pass_prefix(rest_, ".")) {
      const Field fraction = number();
      seconds += fraction.value / std::pow(10.0, fraction.digits);
    }
    pass_prefix(rest_, " ");
    if (pass_prefix(rest_, "AM") || pass_prefix(rest_, "am")) hours %= 12;
    if (pass_prefix(rest_, "PM") || pass_prefix(rest_, "pm")) hours = hours % 12 + 12;
    return 3600 * hours + seconds - zone_offset();
  }

  int zone_offset() {
    if (pass_prefix(rest_, "Z") || pass_prefix(rest_, "UTC")) return 0;
    const bool west = pass_prefix(rest_, "-");
    if (!west && !pass_prefix(rest_, "+")) return 0;
    const Field lead = number();
    sound_ = sound_ && (lead.digits == 2 || lead.digits == 4);
    if (!sound_) return 0;
    int minutes = lead.digits == 4 ? lead.value / 100 * 60 + lead.value % 100 : lead.value * 60;
    if (pass_prefix(rest_, ":")) minutes += count(59);
    return (west ? -60 : 60) * minutes;
  }

  std::string_view rest_;
  bool sound_ = true;
};

}  // namespace detail
}  // namespace linreg
