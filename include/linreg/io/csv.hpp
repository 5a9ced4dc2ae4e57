#pragma once

// Tables of numbers from delimited text.

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/io/csv_records.hpp"
#include "linreg/io/table.hpp"

namespace linreg {
namespace detail {

inline std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* first = text.data();
  const char* end = first + text.size();
  const auto [stop, error] = std::from_chars(first, end, value);
  return error == std::errc{} && stop == end && is_finite(value) ? std::optional(value) : std::nullopt;
}

inline double parse_cell(std::string_view who, Index line, std::string_view column, const std::string& cell) {
  if (const auto value = parse_number(cell)) return *value;
  const std::string place = join({"line ", line, ", column ", in_quotes(column), ": "});
  if (cell.empty()) fail<FileError>(who, place, "the cell is empty; drop or fill missing values first");
  const bool has_comma = cell.find(',') != std::string::npos;
  fail<FileError>(who, place, in_quotes(cell), " is not a finite number",
                  has_comma ? "; write numbers with a decimal point and no grouping" : "");
}

}  // namespace detail

/// Reads a header and rows of numbers, separated by commas, semicolons, tabs, bars or spaces. A first column
/// with an empty name, or quoted and with none, holds row labels, as R and pandas write them, and is left out. Errors
/// begin with `source`.
inline Table parse_csv(std::string_view text, std::string_view source = "parse_csv") {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find('\0') != std::string_view::npos)
    detail::fail<FileError>(source, "this is not UTF-8 text; save it as that");
  detail::CsvRecords records(source, text, detail::find_separator(text));

  std::vector<std::string> header;
  if (!records.next(header)) detail::fail<FileError>(source, "the file is empty");
  if (std::ranges::all_of(header, [](const std::string& name) { return detail::parse_number(name).has_value(); })) {
    detail::fail<FileError>(source, "line ", records.line(), " holds numbers; the first line must name the columns");
  }
  std::vector<std::string> first_row;
  detail::CsvRecords(records).next(first_row);
  // R's write.table gives its row labels no name at all, and quotes them.
  if (first_row.size() == header.size() + 1 && records.starts_with_quote()) header.emplace(header.begin());
  const std::size_t labels = header.front().empty() ? 1 : 0;

  std::vector<double> values;
  for (std::vector<std::string> cells; records.next(cells);) {
    if (cells.size() > header.size()) {
      detail::fail<FileError>(source, "line ", records.line(), " has ", cells.size(), " cells but the header has ",
                              header.size(), "; the first line must name every column");
    }
    cells.resize(header.size());
    for (std::size_t j = labels; j < header.size(); ++j) {
      values.push_back(detail::parse_cell(source, records.line(), header[j], cells[j]));
    }
  }
  if (values.empty()) detail::fail<FileError>(source, "there are no rows below the header");

  header.erase(header.begin(), header.begin() + static_cast<Index>(labels));
  const Index columns = std::ssize(header);
  return {std::move(header),
          detail::mapped<double>({values.data(), std::ssize(values) / columns, columns, columns, 1})};
}

/// Reads a UTF-8 file as `parse_csv` reads text.
inline Table read_csv(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) detail::fail<FileError>(path.string(), "cannot open the file");
  std::ostringstream text;
  text << file.rdbuf();
  return parse_csv(text.view(), path.string());
}

}  // namespace linreg
