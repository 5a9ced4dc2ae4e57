#pragma once

// Checks of a file's two ends: that it is text, and what people leave below a table.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/io/csv_options.hpp"
#include "linreg/io/csv_records.hpp"

namespace linreg::detail {

/// Rows are checked as they are read. This is for what stands above them, and for files that are not text at all.
inline void check_encoding(std::string_view who, std::string_view text) {
  constexpr std::ptrdiff_t sample = 64 << 10;
  for (CsvCursor cursor(text, ',', 1); !cursor.ended() && cursor.at - text.data() < sample;) {
    const char* first = cursor.at;
    cursor.skip_line();
    const std::string_view line(first, cursor.at);
    if (is_utf8(line) && 3 * std::ranges::count(line, '\0') <= std::ssize(line)) continue;
    fail<FileError>(who, "line ", cursor.line - 1, ": this is not UTF-8 text; save the file as CSV in UTF-8");
  }
}

inline bool is_total(std::string_view label) {
  label = trimmed(label.substr(0, label.find_first_of(":(")));
  constexpr std::array<std::string_view, 14> words{"total",  "totals",    "grand total", "sum",    "summe",
                                                   "gesamt", "insgesamt", "somme",       "totaal", "totale",
                                                   "suma",   "итого",     "合計",        "合计"};
  return std::ranges::count(words, label) > 0;
}

/// The text without some last lines, of which those with only blanks or the separator do not count.
inline std::string_view without_last_lines(std::string_view text, Index count, char separator = ' ') {
  const std::string blanks = std::string(" \t\r\n") + separator;
  for (; count > 0 && !text.empty(); --count) {
    const std::size_t last = text.find_last_not_of(blanks);
    text = text.substr(0, last == std::string_view::npos ? 0 : text.find_last_of("\r\n", last) + 1);
  }
  return text;
}

/// The lines that `table_end` looks at.
inline constexpr Index most_footers = 4;

/// The length of a file's last rows without empty ones, the end of a code fence, or a row of totals and the few
/// rows of averages that may follow it.
inline std::size_t table_end(std::string_view who, std::string_view text, char separator, std::int64_t first_line,
                             Totals totals) {
  const std::string blanks = std::string(" \t\r\n") + separator;
  std::size_t end = 0;
  for (Index k = 0; k < most_footers; ++k) {
    const std::string_view above = without_last_lines(text, 1, separator);
    const std::size_t first = text.find_first_not_of(blanks, above.size());
    if (first == std::string_view::npos) break;
    const std::string label = folded(CsvCursor(text.substr(first), separator, 0).cell());
    if (k == 0) end = label == "```" ? above.size() : text.find_first_of("\r\n", first) + 1;
    if (is_total(label) && totals == Totals::skip) return above.size();
    if (is_total(label) && totals == Totals::refuse) {
      CsvCursor counter(above, separator, first_line);
      while (!counter.ended()) counter.skip_line();
      fail<FileError>(who, "line ", counter.line,
                      ": this row looks like a total of the others; pass --totals skip to end the table above it, or "
                      "--totals keep");
    }
    constexpr std::array<std::string_view, 8> footers{"```", "average", "mean", "median", "min", "max", "count", "std"};
    if (std::ranges::count(footers, label) == 0) break;
    text = above;
  }
  return end;
}

}  // namespace linreg::detail
