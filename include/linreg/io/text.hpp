#pragma once

// Users' text: its encoding, its order, and finding a name that was typed by hand.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/core/errors.hpp"

namespace linreg::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
inline bool continues_character(char c) { return static_cast<unsigned char>(c) >> 6U == 2; }

/// The text with the capitals of Latin-1, Greek and Cyrillic made small.
inline std::string folded(std::string_view text) {
  std::string small(text);
  for (std::size_t i = 0; i < small.size(); ++i) {
    small[i] = lower(small[i]);
    const auto lead = static_cast<unsigned char>(small[i]);
    if (lead >> 5U != 6 || i + 1 == small.size()) continue;
    unsigned code = (lead & 31U) << 6U | (static_cast<unsigned char>(small[i + 1]) & 63U);
    const bool capital = (code >= 0xC0 && code <= 0xDE && code != 0xD7) || (code >= 0x391 && code <= 0x3A9) ||
                         (code >= 0x410 && code <= 0x42F);
    code += capital ? 32 : 0;
    small[i] = static_cast<char>(0xC0U | code >> 6U);
    small[++i] = static_cast<char>(0x80U | (code & 63U));
  }
  return small;
}

inline bool pass_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

inline constexpr std::string_view no_break_space = "\xC2\xA0";

inline std::string_view trimmed(std::string_view text) {
  while (pass_prefix(text, " ") || pass_prefix(text, "\t") || pass_prefix(text, no_break_space)) {
  }
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(no_break_space)) {
    text.remove_suffix(text.ends_with(no_break_space) ? 2 : 1);
  }
  return text;
}

inline bool is_utf8(std::string_view text) {
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    if (lead < 0x80) continue;
    const auto more = static_cast<std::size_t>(std::countl_one(lead)) - 1;
    if (more < 1 || more > 3 || i + more > text.size()) return false;
    unsigned code = lead & (0x3FU >> more);
    for (const char c : text.substr(i, more)) {
      if (!continues_character(c)) return false;
      code = code << 6U | (static_cast<unsigned char>(c) & 63U);
    }
    constexpr std::array<unsigned, 4> least{0, 0x80, 0x800, 0x10000};
    if (code < least[more] || code > 0x10FFFF || code >> 11U == 0xD800 >> 11U) return false;
    i += more;
  }
  return true;
}

/// A user's text as it stands in a message.
inline std::string in_quotes(std::string_view text) {
  std::size_t length = std::min(text.size(), std::size_t{60});
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  return join({"'", printable(text.substr(0, length)), length < text.size() ? "...'" : "'"});
}

/// Levenshtein's distance between the first few dozen bytes.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t longest = 64;
  b = b.substr(0, longest);
  std::array<std::size_t, longest + 1> row{};
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a.substr(0, longest)) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c == b[j] ? 0 : 1)}));
    }
  }
  return row[b.size()];
}

}  // namespace linreg::detail
