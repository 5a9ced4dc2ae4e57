#pragma once

// The syntax of delimited text: records, quotes and separators. It knows nothing of what cells mean.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "linreg/io/text.hpp"

namespace linreg::detail {

inline bool ends_line(char c) { return c == '\n' || c == '\r'; }

/// A place in text that ends with a line end. A space as the separator stands for any run of blanks.
class CsvCursor {
 public:
  enum class Fault : std::uint8_t {
    none,
    open_quote,   ///< The text ended within quotes.
    stray_quote,  ///< Quotes span lines, and then the cell goes on: the first was never closed.
  };

  const char* at;
  std::int64_t line;
  Fault fault = Fault::none;

  CsvCursor(std::string_view text, char separator, std::int64_t first_line)
      : at(text.data()), line(first_line), end_(at + text.size()), separator_(separator) {}

  [[nodiscard]] const char* end() const { return end_; }
  [[nodiscard]] bool ended() const { return at == end_; }
  [[nodiscard]] bool ends_cell(char c) const {
    return c == separator_ || ends_line(c) || (c == '\t' && separator_ == ' ');
  }

  /// Whether the latest cell was in quotes.
  [[nodiscard]] bool quoted() const { return quoted_; }

  /// Reads a cell, without its quotes and padding. The view lasts until the next cell.
  std::string_view cell() {
    pass_blanks();
    quoted_ = *at == '"';
    if (!quoted_) return trimmed(plain());
    const std::int64_t first_line = line;
    text_.clear();
    while (*at == '"') {
      const char* quote = std::find(at + 1, end_, '"');
      if (quote == end_) {
        fault = Fault::open_quote;
        at = end_ - 1;
        return {};
      }
      for (const char* c = at + 1; c < quote; ++c) line += *c == '\n' || (*c == '\r' && c[1] != '\n') ? 1 : 0;
      text_.append(at + 1, quote[1] == '"' ? quote + 1 : quote);
      at = quote + 1;
    }
    const std::string_view after = plain();
    if (line > first_line && !trimmed(after).empty()) fault = Fault::stray_quote;
    return trimmed(text_ += after);
  }

  /// Passes what ends a cell, and returns whether the record goes on.
  bool next_cell() {
    if (separator_ == ' ') pass_blanks();
    if (!ends_line(*at)) {
      at += separator_ == ' ' ? 0 : 1;
      return true;
    }
    at += *at == '\r' && at + 1 < end_ && at[1] == '\n' ? 2 : 1;
    ++line;
    return false;
  }

  /// Passes the rest of a line, whatever quotes it has.
  void skip_line() {
    at = std::find_if(at, end_, ends_line);
    next_cell();
  }

 private:
  void pass_blanks() {
    while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
  }

  std::string_view plain() {
    const char* first = at;
    while (!ends_cell(*at)) ++at;
    return {first, at};
  }

  const char* end_;
  char separator_;
  bool quoted_ = false;
  std::string text_;
};

}  // namespace linreg::detail
