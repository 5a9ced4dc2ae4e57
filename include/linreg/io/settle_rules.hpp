#pragma once

// From a survey of the first rows to the rule for each column.

#include <algorithm>
#include <optional>
#include <vector>

#include "linreg/core/callback.hpp"
#include "linreg/io/column_survey.hpp"
#include "linreg/io/csv_rows.hpp"
#include "linreg/io/text_window.hpp"

namespace linreg::detail {

class RuleSettler {
 public:
  /// `kinds` has an entry for each cell of a row: the kind that the caller has set, if any.
  RuleSettler(RowRules& rules, const std::vector<std::optional<ColumnKind>>& kinds, const CsvOptions& options)
      : rules_(&rules), kinds_(&kinds), options_(&options), surveys_(kinds.size()) {}

  /// Surveys the window's first rows, and more of them while a column is in doubt, for which it calls extend().
  void settle(const TextWindow& window, std::int64_t line, Callback<void()> extend) {
    // The first sample takes under a millisecond, and the last what a stream may hold in memory.
    constexpr std::size_t first_cells = 5'000;
    constexpr std::size_t most_bytes = 32 << 20;
    std::vector<bool> open(surveys_.size());
    for (std::size_t j = 0; j < open.size(); ++j) open[j] = rules_->cells[j].output >= 0;
    std::size_t done = 0;
    for (std::size_t rows = std::max(first_cells / open.size(), std::size_t{8}); std::ranges::count(open, true) > 0;
         rows *= 2) {
      CsvCursor cursor(window.text().substr(done), rules_->separator, line);
      std::size_t count = 0;
      for (; count < rows && !cursor.ended() && survey_record(cursor, open); ++count) {
        done = static_cast<std::size_t>(cursor.at - window.text().data());
        line = cursor.line;
      }
      pool_marks();
      if (done > most_bytes || (count < rows && (window.ended() || window.text().size() > most_bytes))) break;
      for (std::size_t j = 0; j < open.size(); ++j) open[j] = open[j] && in_doubt(j);
      if (count < rows && std::ranges::count(open, true) > 0) extend();
    }
    for (std::size_t j = 0; j < surveys_.size(); ++j) {
      if (rules_->cells[j].output >= 0) decide(rules_->cells[j], surveys_[j], (*kinds_)[j]);
    }
  }

 private:
  bool survey_record(CsvCursor& cursor, const std::vector<bool>& open) {
    const std::int64_t line = cursor.line;
    std::size_t j = 0;
    for (bool more = true; more; more = cursor.next_cell(), ++j) {
      const std::string_view cell = cursor.cell();
      if (j < open.size() && open[j] && !rules_->is_na(cell)) surveys_[j].note(cell, line);
    }
    return cursor.fault == CsvCursor::Fault::none;
  }

  [[nodiscard]] ColumnKind kind(std::size_t j) const { return (*kinds_)[j].value_or(surveys_[j].kind()); }

  /// A column that does not show its decimal mark takes the file's, if its columns agree on one.
  void pool_marks() {
    Evidence all;
    for (std::size_t j = 0; j < surveys_.size(); ++j) {
      const char mark = kind(j) == ColumnKind::number ? surveys_[j].marks.choose('.', ',', '\0') : '\0';
      all.first += mark == '.' ? 1 : 0;
      all.second += mark == ',' ? 1 : 0;
    }
    file_mark_ = all.first > 0 && all.second > 0
                     ? '\0'
                     : all.choose('.', ',', rules_->separator == ',' && !options_->comma_likely ? '.' : '\0');
  }

  [[nodiscard]] char mark(const ColumnSurvey& survey) const {
    return options_->decimal != 0 ? options_->decimal : survey.marks.choose('.', ',', file_mark_);
  }

  [[nodiscard]] bool in_doubt(std::size_t j) const {
    const ColumnSurvey& survey = surveys_[j];
    if (kind(j) == ColumnKind::date) return survey.orders.doubted && survey.orders.first + survey.orders.second == 0;
    return survey.empty() || (kind(j) == ColumnKind::number && survey.marks.doubted && mark(survey) == 0);
  }

  void decide(CellRule& rule, const ColumnSurvey& survey, std::optional<ColumnKind> given) const {
    rule.kind = given.value_or(survey.kind());
    rule.codes = rule.codes && survey.kind() == ColumnKind::number && !survey.empty();
    rule.decimal = mark(survey);
    // 1.234 has a decimal point, unless semicolons or a 950 beside it hint at grouped thousands.
    const bool points_likely =
        rules_->separator != ';' && !options_->comma_likely && !(survey.marks.doubted && survey.has_bare_numbers);
    if (rule.decimal == 0 && points_likely && survey.marks.doubted && !survey.has_commas) rule.decimal = '.';
    rule.plain = rule.kind == ColumnKind::number && (rule.decimal == '.' || (rule.decimal == 0 && points_likely)) &&
                 rule.copy < 0;
    rule.order = survey.orders.choose(DateOrder::day_first, DateOrder::month_first, options_->dates);
    if (rule.kind == ColumnKind::date && survey.has_dashed_pairs && options_->dates == DateOrder::year_first)
      rule.order = options_->dates;
    if (rule.kind == ColumnKind::date && survey.has_dashed_pairs && rule.order == DateOrder::unknown) {
      fail<FileError>(rules_->who, "column ", in_quotes(rule.name), ": dates like ", in_quotes(survey.some_date()),
                      " could have their year first or last; pass --dates ymd, dmy or mdy");
    }
    if (!given && rule.kind == ColumnKind::category && survey.has_unit()) {
      rules_->refuse(
          survey.first_word_line, rule.name, in_quotes(survey.first_word),
          " is a number with a unit, like the rest of the column; remove the unit, or pass --categorical or --drop");
    }
  }

  RowRules* rules_;
  const std::vector<std::optional<ColumnKind>>* kinds_;
  const CsvOptions* options_;
  std::vector<ColumnSurvey> surveys_;
  char file_mark_ = 0;
};

}  // namespace linreg::detail
