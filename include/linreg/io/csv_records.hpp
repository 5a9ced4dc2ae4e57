#pragma once

// The syntax of delimited text: records, quotes and separators. It knows nothing of numbers.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/core/errors.hpp"

namespace linreg::detail {

/// Splits text into records of cells. A space as the separator stands for any run of blanks.
class CsvRecords {
 public:
  CsvRecords(std::string_view who, std::string_view text, char separator)
      : who_(who), rest_(text), separator_(separator) {}

  /// Reads the next record that has something in it, without trailing empty cells. Returns false at the end.
  bool next(std::vector<std::string>& cells) {
    cells.clear();
    while (cells.empty() && !rest_.empty()) {
      line_ = next_line_;
      for (bool more = true; more; more = pass_separator()) cells.push_back(cell());
      while (!cells.empty() && cells.back().empty()) cells.pop_back();
    }
    return !cells.empty();
  }

  /// Whether the next line starts with a quote.
  [[nodiscard]] bool starts_with_quote() const { return rest_.starts_with('"'); }

  /// The line on which the latest record began, counted from 1.
  [[nodiscard]] Index line() const { return line_; }

 private:
  [[nodiscard]] std::string_view blanks() const { return separator_ == '\t' ? " " : " \t"; }
  [[nodiscard]] bool ends_cell(char c) const {
    return c == separator_ || c == '\n' || c == '\r' || (separator_ == ' ' && c == '\t');
  }
  bool pass(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }
  void pass_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks()), rest_.size())); }

  std::string cell() {
    pass_blanks();
    std::string text = pass("\"") ? quoted_text() : std::string();
    const auto length = std::ranges::find_if(rest_, [&](char c) { return ends_cell(c); }) - rest_.begin();
    const std::string_view plain = rest_.substr(0, static_cast<std::size_t>(length));
    rest_.remove_prefix(plain.size());
    return text.append(plain.substr(0, plain.find_last_not_of(blanks()) + 1));
  }

  std::string quoted_text() {
    std::string text;
    for (;; text += '"') {
      const std::size_t quote = rest_.find('"');
      if (quote == std::string_view::npos) fail<FileError>(who_, "line ", line_, ": a quote is never closed");
      text += rest_.substr(0, quote);
      rest_.remove_prefix(quote + 1);
      if (!pass("\"")) break;
    }
    next_line_ += std::ranges::count(text, '\n');
    return text;
  }

  /// Passes what ends a cell, and returns whether the record goes on.
  bool pass_separator() {
    if (pass("\r\n") || pass("\n") || pass("\r") || rest_.empty()) {
      ++next_line_;
      return false;
    }
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view who_;
  std::string_view rest_;
  char separator_;
  Index line_ = 0;
  Index next_line_ = 1;
};

/// The first of tab, semicolon, bar and comma that the header has outside quotes, or else a space.
inline char find_separator(std::string_view text) {
  std::string unquoted;
  bool inside = false;
  for (const char c : text.substr(std::min(text.find_first_not_of(" \r\n"), text.size()))) {
    if (!inside && (c == '\n' || c == '\r')) break;
    inside = inside != (c == '"');
    if (!inside) unquoted += c;
  }
  for (const char separator : {'\t', ';', '|', ','}) {
    if (unquoted.find(separator) != std::string::npos) return separator;
  }
  return ' ';
}

}  // namespace linreg::detail
