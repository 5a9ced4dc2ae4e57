#pragma once

// The fast loop: from text to values, by rules that were settled beforehand.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "linreg/io/csv_options.hpp"
#include "linreg/io/csv_records.hpp"
#include "linreg/io/table.hpp"

namespace linreg::detail {

/// How one cell of each row is read.
struct CellRule {
  Index output = -1;  ///< Its column in the table, if it has one.
  Index copy = -1;    ///< Its place among the cells that are kept as they were written.
  ColumnKind kind = ColumnKind::number;
  char decimal = 0;  ///< If 0, each cell must show it.
  DateOrder order = DateOrder::unknown;
  bool codes = false;  ///< A category of numbers, in which NA is missing.
  bool plain = false;  ///< Whatever std::from_chars reads whole is the value.
  std::string name{};
};

struct RowRules {
  std::string who;
  char separator = ',';
  bool keep_empty_rows = false;
  std::vector<CellRule> cells{};
  std::int64_t first_line = 0;
  Index outputs = 0;
  Index copies = 0;
  Names na{};
  std::vector<double> na_numbers{};

  [[nodiscard]] bool is_na(std::string_view cell) const {
    return cell.empty() || std::ranges::find(na, cell) != na.end();
  }
  [[nodiscard]] bool is_na(double value) const { return std::ranges::find(na_numbers, value) != na_numbers.end(); }

  template <class... Pieces>
  [[noreturn]] void refuse(std::int64_t line, std::string_view column, const Pieces&... pieces) const {
    fail<FileError>(who, "line ", line, ", column ", in_quotes(column), ": ", pieces...);
  }

  [[noreturn]] void refuse_stray(std::int64_t line, std::string_view column, std::string_view cell,
                                 ColumnKind kind) const {
    const bool other_mark = kind == ColumnKind::number && Readings(cell).any();
    refuse(line, column, in_quotes(cell), kind == ColumnKind::date ? " is not a date like" : " is not a number like",
           " the rest of the column; correct it, or pass ", other_mark ? "--decimal to set the decimal mark, " : "",
           line == first_line ? "--skip if the header is lower down, " : "",
           "--na to take it as missing, --categorical to take the column as categories, or --drop to leave it out");
  }
};

/// Numbers texts in the order in which they first come.
class LevelCodes {
 public:
  Names levels;
  std::vector<std::int64_t> first_lines;

  Index code(std::string_view level, std::int64_t line) {
    const auto found = codes_.find(level);
    if (found != codes_.end()) return found->second;
    levels.emplace_back(level);
    first_lines.push_back(line);
    return codes_.emplace(level, std::ssize(codes_)).first->second;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, Index, Hash, std::equal_to<>> codes_;
};

/// The rows of one stretch of text. It serves one thread, and shares no cache line with the next.
class alignas(128) CsvRows {
 public:
  std::vector<double> values;  ///< By rows. It may be longer than they need.
  std::vector<std::int64_t> lines;
  std::unordered_map<Index, LevelCodes> categories;  ///< By the table's column.
  Names copies;
  const char* stop = nullptr;
  std::int64_t stop_line = 0;

  /// Reads the records that begin before `limit`. If more text is to come, it stops at one that the text cuts short.
  void read(const RowRules& rules, CsvCursor cursor, const char* limit, bool more_text) {
    rules_ = &rules;
    short_numbers_ = true;
    lines.clear();
    categories.clear();
    copies.clear();
    for (bool whole = true; whole;) {
      stop = cursor.at;
      stop_line = cursor.line;
      whole = cursor.at < limit && read_record(cursor, more_text);
    }
  }

 private:
  /// Reads plain numbers for as long as they come, and returns the rule after the last. The cursor is left at the
  /// end of that cell, or where it was if there is none.
  [[gnu::flatten]] const CellRule* read_plain_run(CsvCursor& cursor, const CellRule* rule, const CellRule* rules_end,
                                                  double* row) {
    const char separator = rules_->separator;
    const char* const end = cursor.end();
    const char* done = cursor.at;
    bool is_short = short_numbers_;
    for (const char* at = done; rule < rules_end && rule->plain; at = done + 1) {
      double value = 0;
      const char* after = read_decimal(at, end, value, is_short);
      if (after == at || (*after != separator && !ends_line(*after))) break;
      row[rule++->output] = value;
      done = after;
      if (*after != separator) break;
    }
    cursor.at = done;
    short_numbers_ = is_short;
    return rule;
  }

  bool read_record(CsvCursor& cursor, bool more_text) {
    const std::size_t first = lines.size() * static_cast<std::size_t>(rules_->outputs);
    if (values.size() < first + static_cast<std::size_t>(rules_->outputs))
      values.resize(2 * first + static_cast<std::size_t>(rules_->outputs));
    copies.resize((lines.size() + 1) * static_cast<std::size_t>(rules_->copies));
    double* row = values.data() + first;
    const CellRule* rule = rules_->cells.data();
    const CellRule* const rules_end = rule + rules_->cells.size();
    bool filled = false;
    for (bool more = true; more; more = cursor.next_cell()) {
      if (const CellRule* next = read_plain_run(cursor, rule, rules_end, row); next != rule) {
        clear_na(std::exchange(rule, next), next, row);
        filled = true;
        continue;
      }
      const std::string_view cell = cursor.cell();
      if (cursor.fault == CsvCursor::Fault::open_quote && more_text && cursor.end() - stop < CsvLimits::row_bytes)
        return false;
      filled = filled || !cell.empty();
      if (rule < rules_end) {
        read_cell(cursor, cell, *rule++, row);
      } else if (!cell.empty() || cursor.fault != CsvCursor::Fault::none) {
        refuse_long_row(cursor, cell);
      }
    }
    if (filled && rule < rules_end) {
      rules_->refuse(stop_line, rule->name, "the row ends before this column, after ", rule - rules_->cells.data(),
                     " of ", rules_->cells.size(), " cells; correct the row, or pass --separator or --skip");
    }
    if (filled || (rule == rules_end && rules_->keep_empty_rows)) lines.push_back(stop_line);
    return true;
  }

  void clear_na(const CellRule* rule, const CellRule* end, double* row) const {
    for (; rule < end && !rules_->na_numbers.empty(); ++rule) {
      if (rules_->is_na(row[rule->output])) row[rule->output] = undefined;
    }
  }

  [[noreturn]] void refuse_long_row(const CsvCursor& cursor, std::string_view cell) const {
    check_text(cursor, cell, rules_->cells.back());
    rules_->refuse(stop_line, rules_->cells.back().name, "the row goes on after this last of ", rules_->cells.size(),
                   " columns, with ", in_quotes(cell),
                   "; quote any cell that holds the separator, or pass --separator or --skip");
  }

  void check_text(const CsvCursor& cursor, std::string_view cell, const CellRule& rule) const {
    if (cursor.fault != CsvCursor::Fault::none) {
      rules_->refuse(stop_line, rule.name,
                     "a quote is never closed; close it, and write a quote within quotes as \"\"");
    }
    if (std::ssize(cell) > CsvLimits::cell_bytes) {
      fail<LimitError>(rules_->who, "line ", stop_line, ", column ", in_quotes(rule.name),
                       ": the cell is longer than the limit of ", grouped(CsvLimits::cell_bytes),
                       " bytes; is a quote left open?");
    }
    if (!is_utf8(cell)) rules_->refuse(stop_line, rule.name, "this is not UTF-8 text; save the file as CSV in UTF-8");
  }

  void read_cell(const CsvCursor& cursor, std::string_view cell, const CellRule& rule, double* row) {
    check_text(cursor, cell, rule);
    if (rule.copy >= 0) copies.end()[rule.copy - rules_->copies] = cell;
    if (rule.output < 0) return;
    double& value = row[rule.output] = undefined;
    if (rule.kind == ColumnKind::free_text || rules_->is_na(cell)) return;
    if (rule.kind == ColumnKind::category) {
      const std::string_view level = without_zero_decimals(cell);
      if ((rule.codes && is_missing_word(cell)) || rules_->is_na(level)) return;
      value = static_cast<double>(categories[rule.output].code(level, stop_line));
    } else if (const auto read = rule.kind == ColumnKind::date ? date(cell, rule) : number(cell, rule)) {
      if (!rules_->is_na(*read)) value = *read;
    } else if (!is_missing_word(cell)) {
      rules_->refuse_stray(stop_line, rule.name, cell, rule.kind);
    }
  }

  /// 2.0 is the level 2.
  static std::string_view without_zero_decimals(std::string_view code) {
    const std::size_t mark = code.find_last_not_of('0');
    return mark > 0 && mark < code.size() && code[mark] == '.' && is_digit(code[mark - 1]) && plain_number(code)
               ? code.substr(0, mark)
               : code;
  }

  [[nodiscard]] std::optional<double> number(std::string_view cell, const CellRule& rule) const {
    if (rule.decimal != 0) return parse_number(cell, rule.decimal);
    const Readings readings(cell);
    if (readings.ambiguous()) {
      rules_->refuse(stop_line, rule.name, in_quotes(cell), " could be ", spell_exactly(readings.point.value_or(0)),
                     " or ", spell_exactly(readings.comma.value_or(0)),
                     "; pass --decimal . or --decimal , to say which");
    }
    return readings.point ? readings.point : readings.comma;
  }

  [[nodiscard]] std::optional<double> date(std::string_view cell, const CellRule& rule) const {
    const auto days = DateParser::parse(cell, rule.order);
    if (rule.order == DateOrder::unknown && days != DateParser::parse(cell, DateOrder::month_first)) {
      rules_->refuse(stop_line, rule.name, in_quotes(cell),
                     " could have its day or its month first; pass --dates dmy or --dates mdy");
    }
    return days;
  }

  const RowRules* rules_ = nullptr;
  bool short_numbers_ = true;
};

}  // namespace linreg::detail
