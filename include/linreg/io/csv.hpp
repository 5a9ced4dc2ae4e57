#pragma once

// Whole tables from delimited text, and cells to it.

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/io/csv_reader.hpp"
#include "linreg/io/files.hpp"

namespace linreg {
namespace detail {

inline void sort_categories(Table& table) {
  for (Index j = 0; Column & column : table.columns) {
    auto values = table.values.col(j++);
    if (column.kind == ColumnKind::free_text) values.setConstant(undefined);
    if (column.kind != ColumnKind::category) continue;
    const Names unsorted = column.levels;
    sort_levels(column.levels);
    const std::vector<Index> positions = positions_among(unsorted, column.levels);
    for (double& value : values) {
      if (!is_nan(value)) value = static_cast<double>(positions[static_cast<std::size_t>(value)]);
    }
  }
}

}  // namespace detail

/// Reads a table of UTF-8 text, however it was saved: docs/command.md has the rules. Levels are sorted.
inline Table read_csv(std::istream& in, const CsvOptions& options = {}, std::string_view source = "read_csv") {
  CsvReader reader(in, options, source);
  Table table;
  if (!reader.next(table)) detail::fail<FileError>(printable(source), "there are no rows below the header");
  for (Table batch; reader.next(batch);) table.append(batch);
  detail::sort_categories(table);
  return table;
}

inline Table read_csv(const std::filesystem::path& path, const CsvOptions& options = {}) {
  std::ifstream file = open_file(path);
  return read_csv(file, options, path.string());
}

/// The same from text in memory.
inline Table parse_csv(std::string_view text, const CsvOptions& options = {}) {
  std::istringstream in{std::string(text)};
  return read_csv(in, options, "parse_csv");
}

/// Text as a cell of a comma-separated file. What a spreadsheet would run as a formula gets an apostrophe in front.
inline std::string csv_cell(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula =
      first != std::string_view::npos && text.find_first_of("=+-@") == first && !detail::plain_number(text);
  std::string cell = formula ? "'" : "";
  for (const char c : text)
    cell.append(c == '"' ? 2 : 1, detail::ends_line(c) || c == '\t' ? c : printable({&c, 1})[0]);
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

/// A number as a cell, with all its digits. What is not finite is NA.
inline std::string csv_cell(double value) { return detail::is_finite(value) ? detail::spell_exactly(value) : "NA"; }

}  // namespace linreg
