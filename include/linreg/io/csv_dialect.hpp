#pragma once

// Decides once, from a file's first lines, what separates its cells and where its table begins.

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "linreg/io/csv_options.hpp"
#include "linreg/io/csv_records.hpp"
#include "linreg/io/numbers.hpp"

namespace linreg::detail {

inline constexpr char no_separator = '\x1f';

struct Dialect {
  char separator = ',';
  bool has_header = true;
  bool row_labels = false;  ///< The first cell of each row is not a column.
  Names names{};
  std::int64_t skipped_lines = 0;
  std::size_t first_byte = 0;  ///< Of the rows.
  std::int64_t first_line = 1;
};

/// A record near the top of a file.
struct Sampled {
  Names cells;            ///< Up to the last that is not empty.
  std::size_t width = 0;  ///< With the empty ones.
  std::size_t first_byte = 0;
  std::size_t end_byte = 0;
  std::int64_t line = 0;
  std::int64_t next_line = 0;
  bool quoted = false;  ///< Its first cell.

  [[nodiscard]] std::string_view operator[](std::size_t j) const {
    return j < cells.size() ? std::string_view(cells[j]) : "";
  }
  [[nodiscard]] bool comment() const {
    return !quoted && cells[0].starts_with('#') && !is_missing_word(cells[0]) && !plain_number((*this)[0].substr(1));
  }
};

/// The first records that hold something.
inline std::vector<Sampled> sample_records(std::string_view who, std::string_view text, char separator, Index skip) {
  constexpr std::int64_t most_lines = 200;
  constexpr std::ptrdiff_t enough_bytes = 64 << 10;
  CsvCursor cursor(text, separator, 1);
  while (cursor.line <= skip && !cursor.ended()) cursor.skip_line();
  const char* const start = cursor.at;
  std::vector<Sampled> records;
  while (!cursor.ended() &&
         (records.size() < 6 || (cursor.line <= skip + most_lines && cursor.at - start < enough_bytes))) {
    Sampled record{.cells = {}, .first_byte = static_cast<std::size_t>(cursor.at - text.data()), .line = cursor.line};
    for (bool more = true; more; more = cursor.next_cell()) {
      if (std::ssize(record.cells) > CsvLimits::columns) {
        fail<LimitError>(who, "line ", record.line, " has more than ", grouped(CsvLimits::columns),
                         " cells, which is the limit");
      }
      record.cells.emplace_back(cursor.cell());
      if (record.cells.size() == 1) record.quoted = cursor.quoted();
    }
    record.width = record.cells.size();
    record.end_byte = static_cast<std::size_t>(cursor.at - text.data());
    record.next_line = cursor.line;
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    if (cursor.fault != CsvCursor::Fault::none) break;
    if (!record.cells.empty()) records.push_back(std::move(record));
  }
  return records;
}

/// The width that most records have, and the lines that they take.
inline std::pair<std::size_t, std::size_t> usual_width(std::span<const Sampled> records) {
  std::map<std::size_t, std::size_t> counts{{1, 0}};
  for (const Sampled& record : records)
    counts[record.width] +=
        record.width > 1 && !record.comment() ? static_cast<std::size_t>(record.next_line - record.line) : 0;
  return *std::ranges::max_element(counts, {},
                                   [](const auto& entry) { return std::pair(entry.second, entry.first == 1); });
}

/// The one under which most records have the same width. Semicolons come before commas, which may be decimal marks.
inline char find_separator(std::string_view who, std::string_view text, Index skip) {
  char best = ',';
  std::size_t most = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const std::vector<Sampled> records = sample_records(who, text, separator, skip);
    const std::size_t agreeing = usual_width(records).second;
    const bool wins = separator == ' ' ? agreeing > 2 * most && 2 * agreeing >= records.size() : agreeing > most;
    if (!wins) continue;
    best = separator;
    most = agreeing;
  }
  return best;
}

/// Tells a header from the titles above it and the rows below it, by what it holds where the rows hold numbers.
class HeaderFinder {
 public:
  explicit HeaderFinder(std::span<const Sampled> records) : records_(records), width_(usual_width(records).first) {
    std::vector<int> votes;
    for (const Sampled& record : records.subspan(records.size() / 2)) {
      votes.resize(std::max(votes.size(), record.cells.size()));
      for (std::size_t j = 0; j < record.cells.size(); ++j)
        votes[j] += is_value(record[j]) ? 1 : -int{is_word(record[j])};
    }
    filled_ = std::min(votes.size(), width_);
    for (std::size_t j = 0; j < votes.size(); ++j) {
      if (votes[j] > 0) numeric_.push_back(j);
    }
  }

  /// The columns that rows have something in.
  [[nodiscard]] std::size_t filled() const { return filled_; }

  /// The table's first record, and whether it names the columns.
  [[nodiscard]] std::pair<std::size_t, bool> find() const {
    const auto first_row = static_cast<std::size_t>(
        std::ranges::find_if(records_, [&](const Sampled& record) { return is_row(record); }) - records_.begin());
    std::optional<std::size_t> header;
    for (std::size_t k = 0; k < first_row; ++k) {
      const Sampled& record = records_[k];
      if (!spans_table(record) || (record.comment() && k + 1 < first_row && spans_table(records_[k + 1]))) continue;
      if (numeric_.empty()) return {k, true};
      // Of several lines of words, it is the first after a gap, and one of the full width rather than one without.
      const bool after_gap = k > 0 && record.line > records_[k - 1].next_line;
      const bool better = header && count(record, is_value) == 0 && record.width >= width_ &&
                          (after_gap || records_[*header].width != width_);
      if (!header || better) header = k;
    }
    if (header && records_[*header].comment() && records_[*header].cells.size() > filled_ + 1) header.reset();
    return header ? std::pair(*header, true) : std::pair(first_row % records_.size(), first_row == records_.size());
  }

 private:
  static bool is_value(std::string_view cell) {
    return Readings(cell).any() || DateParser::parse(cell, DateOrder::day_first) ||
           DateParser::parse(cell, DateOrder::month_first);
  }
  static bool is_word(std::string_view cell) { return !cell.empty() && !is_missing_word(cell) && !is_value(cell); }

  [[nodiscard]] std::ptrdiff_t count(const Sampled& record, bool (*test)(std::string_view)) const {
    return std::ranges::count_if(numeric_, [&](std::size_t j) { return test(record[j]); });
  }
  [[nodiscard]] bool is_row(const Sampled& record) const {
    return !record.comment() && count(record, is_value) > 0 && count(record, is_word) == 0 &&
           (record.width == width_ || is_value(record[0]));
  }
  [[nodiscard]] bool spans_table(const Sampled& record) const {
    const auto gaps = static_cast<std::size_t>(std::count(record.cells.begin() + 1, record.cells.end(), ""));
    return 2 * (record.cells.size() - gaps) > filled_ || (record.quoted && record.width + 1 == width_);
  }

  std::span<const Sampled> records_;
  std::size_t width_;
  std::size_t filled_ = 0;
  std::vector<std::size_t> numeric_;
};

/// R's write.table gives its row labels no name at all. They are all different, and are quoted, words, or the rows'
/// numbers. Between commas those numbers could as well be the whole parts of decimals.
inline bool has_unnamed_labels(const Sampled& header, std::span<const Sampled> rows, char separator) {
  std::set<std::string_view> seen;
  bool last_filled = false;
  for (const Sampled& row : rows) {
    const bool counts = separator != ',' && header.width > 1 && row[0] == std::to_string(seen.size() + 1);
    if (row.width != header.width + 1 || !seen.insert(row[0]).second) return false;
    if (!row.quoted && !counts && Readings(row[0]).any()) return false;
    last_filled = last_filled || row.cells.size() == row.width;
  }
  return last_filled;
}

/// Whether a record is 0, 1, 2 ..., as pandas names columns that have no names.
inline bool counts_columns(const Sampled& record) {
  const std::size_t first = record.cells[0].empty() ? 1 : 0;
  for (std::size_t j = first; j < record.cells.size(); ++j) {
    if (record[j] != std::to_string(j - first)) return false;
  }
  return record.cells.size() >= 3;
}

/// Sets what a file's first line says of its separator.
inline void take_hints(std::string_view text, CsvOptions& options) {
  if (options.separator != 0 || text.empty()) return;
  if (text.starts_with("sep=") && text.find_first_of("\t;|,") == 4 && ends_line(text[5])) {  // As Excel reads it.
    options.separator = text[4];
    options.skip = options.skip.value_or(1);
  } else if (options.columns.size() == 1 &&
             folded(CsvCursor(text, no_separator, 1).cell()) == folded(options.columns[0])) {
    options.separator = no_separator;  // The cells of a file's only column may hold any.
  }
}

inline Dialect find_dialect(std::string_view who, std::string_view text, CsvOptions options) {
  take_hints(text, options);
  const Index skip = options.skip.value_or(0);
  Dialect dialect{options.separator != 0 ? options.separator : find_separator(who, text, skip)};
  const std::vector<Sampled> records = sample_records(who, text, dialect.separator, skip);
  if (records.empty()) {
    fail<FileError>(who, text.find('"') == std::string_view::npos ? "the file is empty"
                                                                  : "a quote on the first line is never closed");
  }

  const HeaderFinder finder(records);
  auto [first, named] = finder.find();
  if (options.skip && options.header) first = 0;
  const Sampled& top = records[first];
  if (!named && !options.header && counts_columns(top)) {
    if (!top.cells[0].empty()) {
      fail<FileError>(who, "line ", top.line,
                      " counts from 0, so it could be a row or the columns' names; pass --header or --no-header");
    }
    named = true;
  }
  dialect.has_header = options.header.value_or(named);
  dialect.skipped_lines = top.line - 1;
  dialect.first_byte = dialect.has_header ? top.end_byte : top.first_byte;
  dialect.first_line = dialect.has_header ? top.next_line : top.line;
  if (!dialect.has_header) {
    dialect.names = default_names(static_cast<Index>(std::max(finder.filled(), top.cells.size())));
    return dialect;
  }

  dialect.names = top.cells;
  // NumPy writes its header as a comment.
  if (top.comment() && top[0].starts_with("# ") && !top[0].starts_with("# of "))
    dialect.names[0] = trimmed(top[0].substr(1));
  if (top[0] == "#" && dialect.separator == ' ' && top.cells.size() > finder.filled())
    dialect.names.erase(dialect.names.begin());
  dialect.names.resize(std::max(dialect.names.size(), std::min(finder.filled(), top.width)));
  dialect.row_labels =
      dialect.names[0].empty() || has_unnamed_labels(top, std::span(records).subspan(first + 1), dialect.separator);
  if (dialect.names[0].empty()) dialect.names.erase(dialect.names.begin());
  for (Index j = 1; std::string & name : dialect.names) {
    if (name.empty()) name = join({"x", j});
    ++j;
  }
  return dialect;
}

}  // namespace linreg::detail
