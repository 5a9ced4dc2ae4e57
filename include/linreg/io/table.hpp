#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "linreg/core/memory.hpp"
#include "linreg/io/column_names.hpp"
#include "linreg/io/numbers.hpp"

namespace linreg {

/// What a column's values stand for.
enum class ColumnKind : std::uint8_t {
  number,
  date,       ///< Days since 1970-01-01.
  category,   ///< The position of a level.
  free_text,  ///< Too many different texts for a category. The values are NaN.
};

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  Names levels{};
};

/// Named columns, with every cell as a double. NaN is a missing value.
struct Table {
  using Values = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  std::vector<Column> columns;
  Values values;
  std::vector<std::int64_t> lines{};  ///< Where each row begins in its file, counted from 1.

  [[nodiscard]] Index rows() const { return values.rows(); }
  [[nodiscard]] const Column& column(Index j) const { return columns[static_cast<std::size_t>(j)]; }

  [[nodiscard]] std::int64_t line(Index i) const { return lines[static_cast<std::size_t>(i)]; }

  [[nodiscard]] Names names() const {
    Names all;
    for (const Column& each : columns) all.push_back(each.name);
    return all;
  }

  /// The position of the column with this name, or failing that of the only one that has it in another letter case.
  [[nodiscard]] Index index_of(std::string_view name) const { return ColumnNames(names()).index_of(name); }

  /// A cell as text: its level, or its number. A missing one is empty.
  [[nodiscard]] std::string text(Index i, Index j) const {
    if (detail::is_nan(values(i, j))) return "";
    if (column(j).kind != ColumnKind::category) return detail::spell_exactly(values(i, j));
    return detail::name_at(column(j).levels, static_cast<Index>(values(i, j)));
  }

  /// Adds a later batch of the same reader.
  void append(const Table& later) {
    detail::check_memory("Table", rows() + later.rows(), later.values.cols(), sizeof(double));
    values.conservativeResize(rows() + later.rows(), later.values.cols());
    values.bottomRows(later.rows()) = later.values;
    lines.insert(lines.end(), later.lines.begin(), later.lines.end());
    columns = later.columns;
  }

  /// Removes a column and returns it: what is left is X if this is y.
  Vector<double> take(std::string_view name) {
    const Index taken = index_of(name);
    Vector<double> removed = values.col(taken);
    const Index later = values.cols() - 1 - taken;
    Values rest(rows(), values.cols() - 1);
    rest.leftCols(taken) = values.leftCols(taken);
    rest.rightCols(later) = values.rightCols(later);
    values = std::move(rest);
    columns.erase(columns.begin() + taken);
    return removed;
  }
};

namespace detail {

/// Numbers by value, and then words as R orders them: by letter first, and then small before capital.
inline void sort_levels(Names& levels) {
  std::vector<std::tuple<bool, double, std::string, std::string>> keys;
  for (std::string& level : levels) {
    const auto number = plain_number(level);
    keys.emplace_back(!number, number.value_or(0), folded(level), "");
    std::get<3>(keys.back()) = std::move(level);
  }
  std::ranges::sort(keys, [](const auto& a, const auto& b) {
    return std::tie(std::get<0>(a), std::get<1>(a), std::get<2>(a), std::get<3>(b)) <
           std::tie(std::get<0>(b), std::get<1>(b), std::get<2>(b), std::get<3>(a));
  });
  std::ranges::transform(keys, levels.begin(), [](auto& key) { return std::move(std::get<3>(key)); });
}

/// The position of each of `levels` among `others`, or -1.
inline std::vector<Index> positions_among(const Names& levels, const Names& others) {
  std::unordered_map<std::string_view, Index> places;
  for (Index k = 0; const std::string& other : others) places.emplace(other, k++);
  std::vector<Index> positions;
  positions.reserve(levels.size());
  for (const std::string& level : levels) positions.push_back(places.contains(level) ? places[level] : -1);
  return positions;
}

}  // namespace detail
}  // namespace linreg
