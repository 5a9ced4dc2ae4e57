#pragma once

// The ways that people write a number, or its absence.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/io/text.hpp"

namespace linreg::detail {

/// What stands for a missing value among numbers or dates.
inline bool is_missing_word(std::string_view text) {
  constexpr std::array<std::string_view, 16> words{"na",   "n/a",  "n.a.", "nan", "-nan", "null", "none", "missing",
                                                   "#n/a", "<na>", "nat",  "\\n", "?",    "-",    "--",   "."};
  return text.size() < 8 &&
         std::ranges::any_of(words, [&](auto word) { return std::ranges::equal(text, word, {}, lower); });
}

inline std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const char* first = text.data();
  const char* end = first + text.size();
  const auto [stop, error] = std::from_chars(first, end, value);
  return error == std::errc{} && stop == end && is_finite(value) ? std::optional(value) : std::nullopt;
}

/// Reads a number that starts with a digit or a minus sign, from text that ends with some other character. Returns
/// where it ends, or `at` if there is none.
///
/// Up to 15 digits, the number is an exact integer over an exact power of ten, so one division rounds it correctly
/// (Clinger), and reading integers takes half the time. `is_short` is cleared at the first number that is not so.
inline const char* read_decimal(const char* at, const char* end, double& value, bool& is_short) {
  static constexpr std::array<std::uint64_t, 16> tens{1,
                                                      10,
                                                      100,
                                                      1'000,
                                                      10'000,
                                                      100'000,
                                                      1'000'000,
                                                      10'000'000,
                                                      100'000'000,
                                                      1'000'000'000,
                                                      10'000'000'000,
                                                      100'000'000'000,
                                                      1'000'000'000'000,
                                                      10'000'000'000'000,
                                                      100'000'000'000'000,
                                                      1'000'000'000'000'000};
  // The sign is handled by arithmetic, because a branch on it would be mispredicted half of the time.
  const bool negative = *at == '-';
  const char* const digits = at + int{negative};
  if (!is_digit(*digits)) return at;
  const char* after = digits;
  if (is_short) {
    std::uint64_t whole = 0;
    std::uint64_t fraction = 0;
    const char* const point = std::from_chars(digits, end, whole).ptr;
    after = *point == '.' ? std::from_chars(point + 1, end, fraction).ptr : point;
    is_short = after - digits < std::ssize(tens) && lower(*after) != 'e';
    const std::uint64_t scale = tens[is_short && after > point ? static_cast<std::size_t>(after - point - 1) : 0];
    value = pinned(static_cast<double>(static_cast<std::int64_t>(whole * scale + fraction))) /
            pinned(static_cast<double>(static_cast<std::int64_t>(scale)));
  }
  if (!is_short) {
    double general = 0;
    const auto [stop, error] = std::from_chars(digits, end, general);
    if (error != std::errc{}) return at;
    value = general;
    after = stop;
  }
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | std::uint64_t{negative} << 63U);
  return after;
}

/// A number whose decimal mark is '.' or ','. Its thousands may be set apart by the other, a space or an apostrophe.
inline std::optional<double> parse_number(std::string_view text, char mark) {
  std::array<char, 400> plain;  // NOLINT(*-member-init): enough for any double that is written out in full.
  if (text.size() > plain.size()) return mark == '.' ? plain_number(text) : std::nullopt;
  char* end = plain.data();
  if (pass_prefix(text, "-") || pass_prefix(text, "\xE2\x88\x92")) {
    *end++ = '-';
  } else {
    pass_prefix(text, "+");
  }
  const auto copy_digits = [&] {
    const auto count = std::ranges::find_if_not(text, is_digit) - text.begin();
    end = std::copy_n(text.begin(), count, end);
    text.remove_prefix(static_cast<std::size_t>(count));
    return count;
  };
  const auto pass_gap = [&] {
    return pass_prefix(text, mark == '.' ? "," : ".") || pass_prefix(text, " ") || pass_prefix(text, "'") ||
           pass_prefix(text, no_break_space) || pass_prefix(text, "\xE2\x80\xAF");
  };
  const bool leading_zero = text.starts_with('0');
  const auto leading = copy_digits();
  if (leading == 0 && !text.starts_with(mark)) return std::nullopt;
  if (leading > 0 && leading <= 3 && !leading_zero) {
    std::ptrdiff_t group = 3;  // India writes 12,34,567.
    while ((group == 2 || group == 3) && !text.empty() && pass_gap()) group = copy_digits();
    if (group != 3) return std::nullopt;
  }
  if (text.starts_with(mark)) {
    *end++ = '.';
    text.remove_prefix(1);
  } else if (text.starts_with('.')) {
    return std::nullopt;
  }
  return plain_number({plain.data(), std::ranges::copy(text, end).out});
}

/// A cell under each decimal mark.
struct Readings {
  std::optional<double> point;
  std::optional<double> comma;

  explicit Readings(std::string_view text) : point(parse_number(text, '.')), comma(parse_number(text, ',')) {}

  [[nodiscard]] bool any() const { return point || comma; }
  [[nodiscard]] bool ambiguous() const { return point && comma && *point != *comma; }
};

/// The values of those of some words that are numbers.
inline std::vector<double> numbers_among(const std::vector<std::string>& words) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    const Readings number(trimmed(word));
    if (number.any()) numbers.push_back(number.point.value_or(number.comma.value_or(0)));
  }
  return numbers;
}

}  // namespace linreg::detail
