#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <istream>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "linreg/io/csv_dialect.hpp"
#include "linreg/io/csv_margins.hpp"
#include "linreg/io/settle_rules.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg {

/// Reads a table a batch of rows at a time, in memory that does not grow with the file. A category's levels are in
/// the order in which they came, and each batch has those of the batches before it.
class CsvReader {
 public:
  /// Reads the header. The stream must outlive the reader, and errors begin with `source`.
  explicit CsvReader(std::istream& in, CsvOptions options = {}, std::string_view source = "CsvReader")
      : options_(std::move(options)), rules_{printable(source)}, window_(in, rules_.who) {
    check_options();
    window_.extend();
    if (window_.text().starts_with("\xEF\xBB\xBF")) window_.drop_front(3);
    detail::check_encoding(rules_.who, window_.text());
    // Rows may be longer than a block, and it takes a few to tell the dialect.
    while (!window_.ended() && std::ssize(window_.text()) < CsvLimits::row_bytes &&
           !reaches_line(window_.text(), options_.skip.value_or(0) + 4)) {
      window_.extend();
    }
    dialect_ = detail::find_dialect(rules_.who, window_.text(), options_);
    window_.drop_front(dialect_.first_byte);
    rules_.first_line = line_ = dialect_.first_line;
    rules_.separator = dialect_.separator;
    if (dialect_.row_labels) rules_.cells.push_back({.name = "(row labels)"});
    for (const std::string& name : dialect_.names) rules_.cells.push_back({.name = name});
    kinds_.resize(rules_.cells.size());
    names_ = ColumnNames(dialect_.names, rules_.who,
                         dialect_.has_header ? ""
                                             : detail::join({", since line ", line_,
                                                             " was taken as a row; pass --header if it holds names"}));
    for (const std::string& name : options_.columns) choose(names_.index_of(name));
    for (const std::string& name : options_.categorical) make_categorical(names_.index_of(name));
    hold_back_footer();
    if (window_.text().empty()) extend();
  }

  /// Of all the file's columns.
  [[nodiscard]] const ColumnNames& names() const { return names_; }
  [[nodiscard]] bool has_header() const { return dialect_.has_header; }

  [[nodiscard]] bool has_row_labels() const { return dialect_.row_labels; }
  [[nodiscard]] bool has_decimal_commas() const {
    return std::ranges::count(rules_.cells, ',', &detail::CellRule::decimal) > 0;
  }

  /// The one that the columns of dates were read in, if they agree on one.
  [[nodiscard]] DateOrder date_order() const {
    std::set<DateOrder> orders;
    for (const detail::CellRule& rule : rules_.cells) {
      if (rule.kind == ColumnKind::date && rule.order != DateOrder::unknown) orders.insert(rule.order);
    }
    return orders.size() == 1 ? *orders.begin() : DateOrder::unknown;
  }

  /// The lines above the table.
  [[nodiscard]] std::int64_t skipped_lines() const { return dialect_.skipped_lines; }
  [[nodiscard]] std::int64_t bytes_read() const { return window_.bytes_read(); }
  [[nodiscard]] bool ended() const { return window_.ended() && window_.text().empty(); }

  /// Before the first batch: makes one of the file's columns the table's next, if it is not in it yet. If none is
  /// chosen, all are.
  void choose(Index column, std::optional<ColumnKind> kind = {}) {
    detail::CellRule& rule = rules_.cells.at(cell_of(column));
    if (rule.output < 0) rule.output = rules_.outputs++;
    if (kind) kinds_[cell_of(column)] = kind;
  }

  /// Before the first batch: reads a column as a category, in which NA is missing if its levels are mostly numbers.
  void make_categorical(Index column) {
    rules_.cells.at(cell_of(column)).codes = true;
    kinds_[cell_of(column)] = ColumnKind::category;
  }

  /// Before the first batch: keeps a column's cells as they were written. Returns their place in a row of `copies`.
  Index copy(Index column) {
    detail::CellRule& rule = rules_.cells.at(cell_of(column));
    if (rule.copy < 0) rule.copy = rules_.copies++;
    return rule.copy;
  }

  /// Those of the latest batch, by rows.
  [[nodiscard]] const Names& copies() const { return copies_; }

  /// Stops reading and checking one of the table's columns, whose values are NaN from now on.
  void abandon(Index output) {
    for (detail::CellRule& rule : rules_.cells) {
      if (rule.output == output) rule = {output, rule.copy, ColumnKind::free_text, 0, {}, false, false, rule.name};
    }
    categories_.erase(output);
  }

  /// Replaces the table with the next rows, and returns whether there were any. Its columns stay as they were if not.
  bool next(Table& batch) {
    if (!settled_) settle();
    if (ended()) return false;
    batch.lines.clear();
    while (batch.lines.empty()) {
      if (window_.text().empty() || std::exchange(starved_, false)) extend();
      read_window(batch);
      if (ended()) break;
    }
    return !batch.lines.empty();
  }

 private:
  [[nodiscard]] std::size_t cell_of(Index column) const {
    return static_cast<std::size_t>(column + (dialect_.row_labels ? 1 : 0));
  }

  static bool reaches_line(std::string_view text, Index line) {
    detail::CsvCursor cursor(text, ',', 1);
    while (cursor.line < line && !cursor.ended()) cursor.skip_line();
    return !cursor.ended();
  }

  void check_options() {
    const char separator = options_.separator;
    if (detail::ends_line(separator) || separator == '"' || separator == '.' || separator == '-' ||
        std::isalnum(static_cast<unsigned char>(separator)) != 0) {
      detail::fail<SettingError>(rules_.who, "the separator cannot be a line end, a quote or part of a number");
    }
    if (options_.decimal != 0 && options_.decimal != '.' && options_.decimal != ',') {
      detail::fail<SettingError>(rules_.who, "the decimal mark must be . or ,");
    }
    rules_.keep_empty_rows = options_.keep_empty_rows;
    for (const std::string& word : options_.na) rules_.na.emplace_back(detail::trimmed(word));
    rules_.na_numbers = detail::numbers_among(options_.na);
  }

  /// Takes in more rows, if there are any.
  void extend() {
    for (const std::size_t before = window_.text().size(); window_.text().size() <= before && !window_.ended();) {
      window_.extend();
      hold_back_footer();
    }
  }

  /// Until the file ends, any of its latest lines may prove to lie below the table.
  void hold_back_footer() {
    const std::string_view text = window_.text();
    const std::string_view rows = detail::without_last_lines(text, options_.skip_last);
    const std::size_t end = window_.ended()
                                ? detail::table_end(rules_.who, rows, dialect_.separator, line_, options_.totals)
                                : detail::without_last_lines(rows, detail::most_footers, dialect_.separator).size();
    window_.hold_back(text.size() - end);
  }

  void settle() {
    for (Index j = 0, all = rules_.outputs == 0 ? names_.size() : 0; j < all; ++j) choose(j);
    detail::RuleSettler(rules_, kinds_, options_).settle(window_, line_, [&] { extend(); });
    settled_ = true;
  }

  /// Threads take stretches that begin at line ends. One that proves to have begun within quotes is read again from
  /// where the one before it stopped, and so is one that failed, now that its line number is known.
  void read_window(Table& batch) {
    constexpr std::size_t stretch_bytes = 32 << 10;
    constexpr std::size_t most_stretches = 128;
    const std::string_view text = window_.text();
    std::vector<const char*> starts{text.data()};
    const char* const end = text.data() + text.size();
    while (starts.back() < end && starts.size() <= most_stretches) {
      detail::CsvCursor cursor(
          {starts.back() + std::min(stretch_bytes, static_cast<std::size_t>(end - starts.back()) - 1), end}, ',', 0);
      cursor.skip_line();
      starts.push_back(cursor.at);
    }
    const std::size_t count = starts.size() - 1;
    if (stretches_.size() < count) stretches_.resize(count);
    const auto read = [&](std::size_t k, const char* start, std::int64_t line) {
      stretches_[k].read(rules_, {{start, end}, dialect_.separator, line}, starts[k + 1], !window_.ended());
    };
    const auto read_or_fetch = [&](Index task) {
      const auto k = static_cast<std::size_t>(task - 1);
      if (task == 0) window_.read_ahead();
      if (task > 0 && detail::failure_of([&] { read(k, starts[k], 0); })) stretches_[k].stop = nullptr;
    };
    detail::parallel_for(static_cast<Index>(count) + 1, read_or_fetch, count > 1);

    const char* at = text.data();
    std::vector<Index> first_rows{0};
    copies_.clear();
    for (std::size_t k = 0; k < count && !starved_; ++k) {
      detail::CsvRows& rows = stretches_[k];
      const bool again = at != starts[k] || rows.stop == nullptr;
      if (again) read(k, at, line_);
      take_stretch(rows, again ? 0 : line_, batch);
      first_rows.push_back(std::ssize(batch.lines));
      at = rows.stop;
      starved_ = at < starts[k + 1];
    }
    window_.drop_front(static_cast<std::size_t>(at - text.data()));

    describe_columns(batch);
    batch.values.resize(first_rows.back(), rules_.outputs);
    detail::parallel_for(std::ssize(first_rows) - 1, [&](Index k) {
      const Index* first = first_rows.data() + k;
      std::copy_n(stretches_[static_cast<std::size_t>(k)].values.data(), (first[1] - first[0]) * rules_.outputs,
                  batch.values.data() + first[0] * rules_.outputs);
    });
  }

  /// Moves a stretch to the file's line numbers and levels.
  void take_stretch(detail::CsvRows& rows, std::int64_t line_offset, Table& batch) {
    for (const std::int64_t line : rows.lines) batch.lines.push_back(line + line_offset);
    line_ = rows.stop_line + line_offset;
    std::move(rows.copies.begin(), rows.copies.begin() + std::ssize(rows.lines) * rules_.copies,
              std::back_inserter(copies_));
    for (const auto& [output, own] : rows.categories) {
      std::vector<double> codes;
      codes.reserve(own.levels.size());
      for (std::size_t k = 0; k < own.levels.size(); ++k) {
        codes.push_back(static_cast<double>(categories_[output].code(own.levels[k], own.first_lines[k] + line_offset)));
      }
      for (Index i = 0; i < std::ssize(rows.lines); ++i) {
        double& value = rows.values[static_cast<std::size_t>(i * rules_.outputs + output)];
        if (!detail::is_nan(value)) value = codes[static_cast<std::size_t>(value)];
      }
    }
  }

  void describe_columns(Table& batch) {
    batch.columns.resize(static_cast<std::size_t>(rules_.outputs));
    for (std::size_t j = 0; j < rules_.cells.size(); ++j) {
      const detail::CellRule& rule = rules_.cells[j];
      if (rule.output < 0) continue;
      Column& column = batch.columns[static_cast<std::size_t>(rule.output)];
      if (rule.kind == ColumnKind::category && !kinds_[j]) check_not_numbers(rule);
      if (rule.kind == ColumnKind::category && std::ssize(categories_[rule.output].levels) > CsvLimits::levels) {
        abandon(rule.output);
        for (detail::CsvRows& rows : stretches_) {
          for (Index i = 0; i < std::ssize(rows.lines); ++i)
            rows.values[static_cast<std::size_t>(i * rules_.outputs + rule.output)] = detail::undefined;
        }
      }
      column = {rule.name, rule.kind, rule.kind == ColumnKind::category ? categories_[rule.output].levels : Names()};
    }
  }

  /// A column whose first rows were mostly words may turn out to be numbers.
  void check_not_numbers(const detail::CellRule& rule) {
    const detail::LevelCodes& codes = categories_[rule.output];
    const auto is_number = [](const std::string& level) { return detail::Readings(level).any(); };
    const auto is_word = [&](const std::string& level) { return !is_number(level) && !detail::is_missing_word(level); };
    const auto word = std::ranges::find_if(codes.levels, is_word);
    if (word == codes.levels.end() ||
        std::ranges::count_if(codes.levels, is_number) < std::ranges::count_if(codes.levels, is_word))
      return;
    rules_.refuse_stray(codes.first_lines.begin()[word - codes.levels.begin()], rule.name, *word, ColumnKind::number);
  }

  CsvOptions options_;
  detail::RowRules rules_;
  detail::TextWindow window_;
  detail::Dialect dialect_;
  ColumnNames names_;
  std::vector<std::optional<ColumnKind>> kinds_;  ///< For each cell of a row, what the caller has set.
  std::unordered_map<Index, detail::LevelCodes> categories_;
  std::vector<detail::CsvRows> stretches_;
  Names copies_;
  std::int64_t line_ = 1;  ///< The window's first.
  bool settled_ = false;
  bool starved_ = false;  ///< Whether the window's first record goes on past its end.
};

}  // namespace linreg
