#pragma once

// Decides what each column holds from its first cells, and reads on only while that is in doubt.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "linreg/io/dates.hpp"
#include "linreg/io/table.hpp"

namespace linreg::detail {

/// Which of two readings the cells have shown to be right.
struct Evidence {
  Index first = 0;  ///< Cells that only the first reading explains.
  Index second = 0;
  bool doubted = false;  ///< Whether the two disagree on some cell.

  void note(const std::optional<double>& by_first, const std::optional<double>& by_second) {
    first += by_first && !by_second ? 1 : 0;
    second += by_second && !by_first ? 1 : 0;
    doubted = doubted || (by_first && by_second && *by_first != *by_second);
  }

  template <class T>
  [[nodiscard]] T choose(T if_first, T if_second, T otherwise) const {
    if (first + second == 0) return otherwise;
    return first >= second ? if_first : if_second;
  }
};

/// What stands around the number in a cell such as "$12" or "12 kg", or nothing if it is not of that form.
inline std::optional<std::string> unit_of(std::string_view cell) {
  const std::size_t first = cell.find_first_of("0123456789");
  const std::size_t last = cell.find_last_of("0123456789");
  if (first == std::string_view::npos || !Readings(cell.substr(first, last + 1 - first)).any()) return std::nullopt;
  std::string before(trimmed(cell.substr(0, first)));
  std::erase(before, '-');
  for (const std::string_view sign : {"", "$", "€", "£", "¥"}) {
    if (before == sign) return before.append(trimmed(cell.substr(last + 1)));
  }
  return std::nullopt;
}

class ColumnSurvey {
 public:
  Evidence marks;           ///< Point against comma.
  Evidence orders;          ///< Day first against month first.
  bool has_commas = false;  ///< In its numbers.
  bool has_bare_numbers = false;
  bool has_dashed_pairs = false;  ///< Dates like 24-01-15, whose year may come first.
  std::string first_word;
  std::int64_t first_word_line = 0;

  void note(std::string_view cell, std::int64_t line) {
    if (cell.empty() || is_missing_word(cell)) return;
    if (const Readings readings(cell); readings.any()) {
      marks.note(readings.point, readings.comma);
      has_commas = has_commas || cell.find(',') != std::string_view::npos;
      has_bare_numbers = has_bare_numbers || cell.find_first_of(".,") == std::string_view::npos;
      keep(numbers_, cell);
      return;
    }
    const auto day_first = DateParser::parse(cell, DateOrder::day_first);
    const auto month_first = DateParser::parse(cell, DateOrder::month_first);
    const bool dashed =
        cell.size() >= 8 && cell[2] == '-' && cell[5] == '-' && (cell.size() == 8 || !is_digit(cell[8]));
    if (dashed && DateParser::parse(cell, DateOrder::year_first)) {
      has_dashed_pairs = true;
      keep(dates_, cell);
      return;
    }
    orders.note(day_first, month_first);
    if (!day_first && !month_first && words_.empty()) std::tie(first_word, first_word_line) = std::pair(cell, line);
    keep(day_first || month_first ? dates_ : words_, cell);
  }

  /// By the different values seen, so that a word is stray however often it comes.
  [[nodiscard]] ColumnKind kind() const {
    if (words_.size() > std::max(numbers_.size(), dates_.size())) return ColumnKind::category;
    return dates_.size() > numbers_.size() ? ColumnKind::date : ColumnKind::number;
  }

  [[nodiscard]] std::string some_date() const { return dates_.empty() ? "" : *dates_.begin(); }
  [[nodiscard]] bool empty() const { return numbers_.empty() && dates_.empty() && words_.empty(); }

  /// Whether the words are all numbers with one unit.
  [[nodiscard]] bool has_unit() const {
    const auto unit = unit_of(first_word);
    return unit && words_.size() > 1 &&
           std::ranges::all_of(words_, [&](const std::string& word) { return unit_of(word) == unit; });
  }

 private:
  using Cells = std::set<std::string, std::less<>>;

  static void keep(Cells& cells, std::string_view cell) {
    constexpr std::size_t enough = 200;
    if (cells.size() < enough && !cells.contains(cell)) cells.emplace(cell);
  }

  Cells numbers_;
  Cells dates_;
  Cells words_;
};

}  // namespace linreg::detail
