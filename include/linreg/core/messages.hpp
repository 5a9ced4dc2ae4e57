#pragma once

// Words and numbers, as messages show them.

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/core/floating.hpp"

namespace linreg {

/// A user's text with its control characters replaced, so that a terminal only shows it.
inline std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, '?');
  for (std::size_t at = shown.find('\xC2'); at != std::string::npos; at = shown.find('\xC2', at + 1)) {
    if (static_cast<unsigned char>(shown[at + 1]) >> 5U == 4) shown.replace(at, 2, "??");  // U+0080 to U+009F.
  }
  return shown;
}

namespace detail {

/// One piece of a message: words or a number.
class Text {
 public:
  // NOLINTBEGIN(google-explicit-constructor): messages are written as lists of mixed pieces.
  Text(const char* words) : text_(words) {}
  Text(std::string_view words) : text_(words) {}
  Text(std::string words) : text_(std::move(words)) {}
  Text(std::integral auto number) : text_(std::to_string(number)) {}
  Text(double number, int digits = 6) : text_(spell(number, digits)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const std::string& string() const { return text_; }

 private:
  static std::string spell(double number, int digits) {
    if (is_nan(number)) return "NaN";
    std::array<char, 32> letters{};
    char* first = letters.data();
    return {first, std::to_chars(first, first + letters.size(), number, std::chars_format::general, digits).ptr};
  }

  std::string text_;
};

inline std::string join(std::initializer_list<Text> pieces) {
  std::string joined;
  for (const Text& piece : pieces) joined += piece.string();
  return joined;
}

/// The shortest text that reads back as this number. A whole one of up to 15 digits has no exponent.
inline std::string spell_exactly(double value) {
  if (std::abs(value) < 1e15 && value == std::floor(value)) return std::to_string(static_cast<long long>(value));
  std::array<char, 32> letters{};
  return {letters.data(), std::to_chars(letters.data(), letters.data() + letters.size(), value).ptr};
}

/// A count with its thousands apart, while a double holds it exactly.
inline std::string grouped(double count) {
  if (!(count < 0x1p53)) return Text(count).string();
  const auto whole = static_cast<long long>(count);
  if (whole < 1000) return std::to_string(whole);
  return join({grouped(std::floor(count / 1000)), ",", std::to_string(1000 + whole % 1000).substr(1)});
}

}  // namespace detail
}  // namespace linreg
