#pragma once

// Which rows are fitted, held out or dropped, and what fills a missing feature.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "linreg/io/table_model.hpp"
#include "linreg/selection/fold_moments.hpp"
#include "roles.hpp"

namespace cli {

/// Each column's mean or commonest level, from all the rows that it is shown.
class Fills {
 public:
  void note(const Table& table) {
    columns_ = table.columns;
    tallies_.resize(columns_.size());
    for (Index j = 0; Tally & tally : tallies_) {
      tally.counts.resize(std::max(table.column(j).levels.size(), std::size_t{1}));
      const bool category = table.column(j).kind == ColumnKind::category;
      for (const double value : table.values.col(j++)) {
        if (detail::is_nan(value)) continue;
        ++tally.counts[category ? static_cast<std::size_t>(value) : 0];
        tally.sum = tally.sum + detail::as<detail::Doubled>(value);
      }
    }
  }

  /// They have every level.
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

  [[nodiscard]] std::optional<double> of(std::size_t j) const {
    const auto& counts = tallies_[j].counts;
    const auto commonest = std::ranges::max_element(counts);
    if (*commonest == 0) return std::nullopt;
    return columns_[j].kind == ColumnKind::category ? static_cast<double>(commonest - counts.begin())
                                                    : tallies_[j].sum.high / *commonest;
  }

 private:
  struct Tally {
    std::vector<double> counts;
    detail::Doubled sum{};
  };
  std::vector<Column> columns_;
  std::vector<Tally> tallies_;
};

/// What became of a file's rows.
struct RowCounts {
  std::int64_t read = 0;
  std::int64_t fitted = 0;
  std::int64_t held_out = 0;
  std::int64_t weightless = 0;
  std::map<std::string, std::int64_t> dropped;  ///< By each column that they lack.
  std::map<std::string, std::int64_t> imputed;
  std::map<std::string, std::pair<double, double>> dates;  ///< The first and last day of each column of them.
};

class Screen {
 public:
  RowCounts counts;
  Rows fitted;  ///< Of the latest batch.
  Rows held_out;

  Screen(const FitOptions& options, const Roles& roles, const Input& input, const Table& first_rows,
         const std::optional<Fills>& fills)
      : options_(&options), input_(&input), fills_(fills) {
    const std::set<std::string> features = roles.feature_columns();
    for (std::size_t j = 0; j < first_rows.columns.size(); ++j) {
      const Column& column = first_rows.columns[j];
      const bool feature = features.contains(column.name);
      if (column.name == roles.weights) weights_ = static_cast<Index>(j);
      if (!feature && !roles.essential(column.name)) continue;
      const bool capped = roles.by_default && feature && !roles.categorical.contains(column.name);
      used_.push_back({static_cast<Index>(j), feature, capped ? Roles::most_default_levels : CsvLimits::levels,
                       fills && !roles.essential(column.name) ? fills->of(j) : std::nullopt});
      if (column.kind == ColumnKind::category && feature) categories_.push_back(used_.size() - 1);
    }
  }

  /// Sorts a batch's rows into `fitted` and `held_out`, and fills what may be filled.
  void take(Table& batch) {
    if (fills_) batch.columns = fills_->columns();
    for (Used& used : used_) check_levels(batch.column(used.index), used);
    detail::Buffer<bool> whole(batch.rows());
    const Index tasks = detail::task_count(batch.values.size(), batch.rows());
    detail::parallel_for(tasks, [&](Index task) {
      const detail::Span rows = detail::Span{0, batch.rows()}.piece(task, tasks);
      for (Index i = rows.first; i < rows.end; ++i) whole[i] = detail::is_finite(batch.values.row(i).sum());
    });
    for (const Used& used : used_) {
      if (batch.column(used.index).kind == ColumnKind::date) note_dates(batch, used.index);
    }
    fitted.clear();
    held_out.clear();
    counts.read += batch.rows();
    for (Index i = 0; i < batch.rows(); ++i) {
      if ((!whole[i] && !complete(batch, i)) || !has_weight(batch, i)) continue;
      const bool tested = is_held_out(counts.fitted + counts.held_out);
      (tested ? held_out : fitted).push_back(i);
      ++(tested ? counts.held_out : counts.fitted);
      for (const std::size_t k : categories_)
        used_[k].seen[static_cast<std::size_t>(batch.values(i, used_[k].index))] = true;
    }
  }

  /// The features' columns. A category has the levels of the rows that were kept, sorted.
  [[nodiscard]] std::vector<Variable> variables(const std::vector<Column>& columns) const {
    std::vector<Variable> all;
    for (const Used& used : used_) {
      if (!used.feature) continue;
      const Column& column = columns[static_cast<std::size_t>(used.index)];
      Variable& variable = all.emplace_back(Variable{{column.name, column.kind}, used.fill});
      if (column.kind != ColumnKind::category) continue;
      Names& levels = variable.column.levels;
      for (std::size_t k = 0; k < used.seen.size(); ++k) {
        if (used.seen[k]) levels.push_back(column.levels[k]);
      }
      detail::sort_levels(levels);
      if (!used.fill) continue;
      const auto filler = std::ranges::find(levels, detail::name_at(column.levels, static_cast<Index>(*used.fill)));
      variable.fill =
          filler == levels.end() ? std::nullopt : std::optional(static_cast<double>(filler - levels.begin()));
    }
    return all;
  }

 private:
  struct Used {
    Index index = 0;
    bool feature = false;
    Index most_levels = 0;
    std::optional<double> fill;
    std::vector<bool> seen{};
  };

  void check_levels(const Column& column, Used& used) const {
    used.seen.resize(column.levels.size());
    if (column.kind != ColumnKind::free_text && (!used.feature || std::ssize(column.levels) <= used.most_levels))
      return;
    input_->refuse(
        "column ", in_quotes(column.name), " has more than ", count_of(used.most_levels, "level"),
        "; pass --drop to leave it out",
        used.most_levels < CsvLimits::levels ? ", or --categorical for up to 10,000" : ", as that is the limit");
  }

  void note_dates(const Table& batch, Index j) {
    auto& [first, last] = counts.dates.try_emplace(batch.column(j).name, HUGE_VAL, -HUGE_VAL).first->second;
    for (const double day : batch.values.col(j))
      std::tie(first, last) = std::pair(std::fmin(first, day), std::fmax(last, day));
  }

  bool complete(Table& batch, Index i) {
    const auto lacks = [&](const Used& used) { return detail::is_nan(batch.values(i, used.index)); };
    const bool kept = std::ranges::none_of(used_, [&](const Used& used) { return lacks(used) && !used.fill; });
    for (const Used& used : used_) {
      if (!lacks(used) || kept != used.fill.has_value()) continue;
      ++(kept ? counts.imputed : counts.dropped)[batch.column(used.index).name];
      batch.values(i, used.index) = used.fill.value_or(0);
    }
    return kept;
  }

  bool has_weight(const Table& batch, Index i) {
    const double weight =
        weights_ < 0 || batch.column(weights_).kind == ColumnKind::category ? 1 : batch.values(i, weights_);
    if (weight < 0) {
      input_->refuse("line ", batch.line(i), ", column ", in_quotes(batch.column(weights_).name), ": the weight is ",
                     weight, "; it must be at least 0");
    }
    counts.weightless += weight == 0 ? 1 : 0;
    return weight > 0;
  }

  /// Each run of about 1 / share rows gives one at random, so the share is met however the rows come in batches.
  [[nodiscard]] bool is_held_out(std::int64_t row) const {
    const double share = options_->test_share;
    if (share == 0) return false;
    const double run = std::floor(static_cast<double>(row) * share);
    const auto start = [&](double number) {
      const double near = std::ceil(number / share) - 1;  // Rounding may put it a row early.
      return near + (std::floor(near * share) < number ? 1 : 0) + (std::floor((near + 1) * share) < number ? 1 : 0);
    };
    const double chance = static_cast<double>(detail::scrambled(static_cast<std::uint64_t>(run) +
                                                                detail::scrambled(options_->seed + 1))) *
                          0x1p-32;
    return static_cast<double>(row) == start(run) + std::floor(chance * (start(run + 1) - start(run)));
  }

  const FitOptions* options_;
  const Input* input_;
  std::optional<Fills> fills_;
  std::vector<Used> used_;
  std::vector<std::size_t> categories_;  ///< Positions in `used_`.
  Index weights_ = -1;
};

}  // namespace cli
