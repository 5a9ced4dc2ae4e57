#pragma once

// From a file to what a fit needs: the rows' terms, or for a long file only their Moments.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "linreg/io/term_moments.hpp"
#include "screen.hpp"

namespace cli {

/// Rows in memory: a column for each term, then the target and the weight.
struct TermRows {
  Eigen::MatrixXd values;

  [[nodiscard]] Index rows() const { return values.rows(); }
  [[nodiscard]] auto X() const { return values.leftCols(values.cols() - 2); }
  [[nodiscard]] auto y() const { return values.col(values.cols() - 2); }
  [[nodiscard]] auto weights() const { return values.col(values.cols() - 1); }
};

/// Rows that were summed and forgotten. The fitted ones are dealt into folds if alpha is to be tuned.
struct Stream {
  Moments<double> fitted{0};
  Moments<double> held_out{0};
  std::optional<FoldMoments<double>> folds{};
};

class Training {
 public:
  Roles roles;
  RowCounts counts;
  std::vector<Variable> variables;
  Terms terms;

  std::optional<Stream> stream;
  // Without a stream:
  Table table;
  Rows rows;  ///< The table's, for each row of `fitted`.
  TermRows fitted;
  TermRows held_out;

  Training(const FitOptions& options, Input& input) : roles(options, input), options_(&options), input_(&input) {
    const bool streams = read_first_rows();
    Screen screen(options, roles, input, table, options.impute ? std::optional(find_fills(streams)) : std::nullopt);
    if (streams) stream.emplace();
    if (streams && options.tunes()) stream->folds.emplace(0, options.folds);  // NOLINT(*-optional-access)
    do {                                                                      // NOLINT(*-do-while)
      screen.take(table);
      if (stream) sum_batch(screen, *stream);
    } while (streams && read_next_rows());
    counts = screen.counts;
    check_rows_left();

    variables = screen.variables(table.columns);
    Levels levels;
    for (const auto& [column, fill] : variables) {
      if (column.kind == ColumnKind::category) levels[column.name] = column.levels;
    }
    const Terms wanted =
        with_levels(products_, levels, options.intercept ? Coding::with_intercept : Coding::without_intercept);
    if (stream) restate(*stream, wanted);
    terms = wanted;
    if (stream) {
      if (stream->folds) stream->fitted = stream->folds->total();
      return;
    }
    rows = std::move(screen.fitted);
    fill(fitted, rows);
    fill(held_out, screen.held_out);
  }

  [[nodiscard]] Names names() const {
    Names all;
    std::map<std::string, int> uses;  // A column may be named as a product of others is.
    for (const Term& term : terms) {
      const int use = ++uses[to_string(term)];
      all.push_back(use == 1 ? to_string(term) : join({to_string(term), " (", use, ")"}));
    }
    return all;
  }

  /// The line of the file for a row of `fitted`.
  [[nodiscard]] std::int64_t line(Index i) const { return table.line(rows[static_cast<std::size_t>(i)]); }

  [[nodiscard]] std::string label(Index i) const {
    return table.text(rows[static_cast<std::size_t>(i)], table.index_of(roles.labels));
  }

  /// The value of the `--cluster` or `--by` column in each of them.
  [[nodiscard]] Eigen::VectorXd labels() const { return table.values.col(table.index_of(roles.labels))(rows); }

 private:
  [[nodiscard]] Levels table_levels() const {
    Levels levels;
    for (const Column& column : table.columns) {
      if (column.kind == ColumnKind::category) levels[column.name] = column.levels;
    }
    return levels;
  }

  /// Reads as much as has to be in memory at once, and returns whether the rest is to stream.
  bool read_first_rows() {
    roles.choose(input_->reader());
    detail::LevelCodes labels;
    const auto read_up_to = [&](Index count) {
      for (Table batch; table.rows() < count && input_->next(batch); table.append(batch)) {
        if (roles.only_labels()) number_labels(batch, labels);
      }
      if (table.rows() == 0) input_->refuse("there are no rows below the header");
    };
    read_up_to(2 * Roles::most_default_levels + 1);
    roles.leave_out(table, input_->reader());
    products_ = products_of(roles.features, options_->degree, table_levels());

    // Moments take as much memory as two rows for each term, and repay their doubled precision only on long files.
    const Index width = std::ssize(with_levels(products_, table_levels(), Coding::every_level));
    constexpr Index values_in_memory = 1 << 21;
    const bool needs_rows = options_->needs_rows() || (options_->impute && !input_->can_be_reread());
    const Index too_few = 4 * width * (options_->tunes() ? options_->folds : 1);
    read_up_to(needs_rows ? std::numeric_limits<Index>::max() : too_few);
    if (roles.only_labels())
      table.columns[static_cast<std::size_t>(table.index_of(roles.labels))] = {roles.labels, ColumnKind::category,
                                                                               labels.levels};
    return !input_->reader().ended() ||
           (!needs_rows && table.rows() > too_few && table.rows() * width > values_in_memory);
  }

  /// A batch of a wide file has few rows, and merging its sums would take as long as making them.
  bool read_next_rows() {
    constexpr Index least_rows = 1536;
    if (!input_->next(table)) return false;
    while (table.rows() < least_rows && input_->next(spare_)) table.append(spare_);
    return true;
  }

  void number_labels(Table& batch, detail::LevelCodes& labels) const {
    auto codes = batch.values.col(batch.index_of(roles.labels));
    for (Index i = 0; const std::string& cell : input_->reader().copies()) {
      const bool missing = cell.empty() || std::ranges::count(options_->csv.na, cell) > 0;
      codes(i++) = missing ? detail::undefined : static_cast<double>(labels.code(cell, 0));
    }
  }

  /// A stream's fills take a pass of their own.
  [[nodiscard]] Fills find_fills(bool streams) const {
    Fills fills;
    if (!streams || input_->reader().ended()) {
      fills.note(table);
      return fills;
    }
    Input again(options_->file, options_->csv);
    for (const Column& column : table.columns) {
      const Index j = again.reader().names().index_of(column.name);
      again.reader().choose(j,
                            roles.left_out.contains(column.name) ? std::optional(ColumnKind::free_text) : std::nullopt);
      if (roles.categorical.contains(column.name)) again.reader().make_categorical(j);
    }
    for (Table batch; again.next(batch);) fills.note(batch);
    return fills;
  }

  void sum_batch(const Screen& screen, Stream& sums) {
    if (Levels levels = table_levels(); levels != summed_levels_ || terms.empty()) {
      const Terms wider = with_levels(products_, levels, Coding::every_level);
      restate(sums, wider);
      terms = wider;
      summed_levels_ = std::move(levels);
    }
    const auto add = [&](auto& moments, std::span<const Index> all) {
      const std::size_t most =
          std::max((std::size_t{1} << 19U) / (terms.size() + 2), std::size_t{1024});  // Four megabytes.
      for (std::size_t first = 0; first < all.size(); first += most) {
        fill(fitted, all.subspan(first, std::min(most, all.size() - first)));
        roles.weights.empty() ? moments.add(fitted.X(), fitted.y())
                              : moments.add(fitted.X(), fitted.y(), fitted.weights());
      }
    };
    sums.folds ? add(*sums.folds, screen.fitted) : add(sums.fitted, screen.fitted);
    add(sums.held_out, screen.held_out);
  }

  void restate(Stream& sums, const Terms& wanted) const {
    sums.fitted = for_terms(sums.fitted, terms, wanted);
    sums.held_out = for_terms(sums.held_out, terms, wanted);
    for (Index k = 0; sums.folds && k < sums.folds->size(); ++k)
      (*sums.folds)[k] = for_terms((*sums.folds)[k], terms, wanted);
  }

  void fill(TermRows& sample, std::span<const Index> some) const {
    Terms all = terms;
    all.push_back(roles.target);
    all.push_back(roles.weights.empty() ? Term() : Term{{roles.weights}});
    TermValues(table, all).write(some, sample.values);
    for (Index j = 0; const Term& term : all) {
      const auto column = sample.values.col(j++);
      if (term.size() <= 1 && (term.empty() || term[0].function == Function::none)) continue;
      const auto fault = std::find_if_not(column.begin(), column.end(), detail::is_finite);
      if (fault == column.end()) continue;
      const Index row = some[static_cast<std::size_t>(fault - column.begin())];
      std::string given;
      for (const Factor& factor : term)
        given +=
            join({", ", in_quotes(factor.column), " is ", in_quotes(table.text(row, table.index_of(factor.column)))});
      input_->refuse("line ", table.line(row), ": ", in_quotes(to_string(term)), " is not a finite number", given,
                     "; use another term, or pass --na to take that value as missing");
    }
  }

  void check_rows_left() const {
    if (counts.fitted > 0 && (counts.held_out > 0 || options_->test_share == 0)) return;
    if (counts.fitted + counts.held_out > 0)
      input_->refuse("there are too few rows to hold out that share; change --test-share");
    const auto worst = std::ranges::max_element(counts.dropped, {}, [](const auto& entry) { return entry.second; });
    if (worst == counts.dropped.end()) input_->refuse("every weight is 0");
    input_->refuse("every row lacks a value, and ", count_of(worst->second, "row"), " lack one in column ",
                   in_quotes(worst->first), "; pass --drop to leave a column out, or --impute to fill features");
  }

  const FitOptions* options_;
  Input* input_;
  Terms products_;  ///< The features and their products, with no levels yet.
  Levels summed_levels_;
  Table spare_;
};

}  // namespace cli
