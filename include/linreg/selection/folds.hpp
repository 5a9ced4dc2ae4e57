#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "linreg/moments/row_subsets.hpp"

namespace linreg {

/// Rows dealt into folds. Each fold is tested by a model of the others, or in a time series of the earlier ones.
class Folds {
 public:
  /// A row with this number is trained on and never tested.
  static constexpr Index never_tested = -1;

  /// Row rows[k] goes to fold numbers[k]. Every number from 0 to the highest is used.
  Folds(const Rows& rows, const std::vector<Index>& numbers, bool in_time_order = false)
      : in_time_order_(in_time_order),
        rows_(rows.size()),
        starts_(static_cast<std::size_t>(numbers.empty() ? 2 : std::ranges::max(numbers) + 3)) {
    Index* start = starts_.data() + 1;
    for (const Index number : numbers) ++start[number + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<Index> next = starts_;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      rows_[static_cast<std::size_t>(next[static_cast<std::size_t>(numbers[k] + 1)]++)] = rows[k];
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(starts_) - 2; }
  [[nodiscard]] bool in_time_order() const { return in_time_order_; }

  /// The rows of fold k, or those that are never tested, in increasing order.
  [[nodiscard]] std::span<const Index> test_rows(Index k) const& {
    return {rows_.data() + start(k), rows_.data() + start(k + 1)};
  }
  [[nodiscard]] Rows test_rows(Index k) && { return {rows_.begin() + start(k), rows_.begin() + start(k + 1)}; }

  /// The rows that fold k's model is fitted on, in increasing order.
  [[nodiscard]] Rows training_rows(Index k) const {
    Rows rows(rows_.begin(), rows_.begin() + start(k));
    if (!in_time_order_) rows.insert(rows.end(), rows_.begin() + start(k + 1), rows_.end());
    std::ranges::sort(rows);
    return rows;
  }

 private:
  [[nodiscard]] Index start(Index k) const { return starts_[static_cast<std::size_t>(k + 1)]; }

  bool in_time_order_;
  Rows rows_;
  std::vector<Index> starts_;
};

/// The rows that a splitter deals out: of `total` rows, those of positive weight.
struct RowSet {
  Index total = 0;
  Rows kept;

  RowSet(Index rows, Rows some) : total(rows), kept(std::move(some)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): a count of rows stands for all of them.
  RowSet(Index rows) : total(rows), kept(static_cast<std::size_t>(std::max(rows, Index{0}))) {
    std::iota(kept.begin(), kept.end(), 0);
  }

  [[nodiscard]] Index size() const { return std::ssize(kept); }
};

/// Holds any splitter: anything with `Folds split(const RowSet&) const`.
class Splitter {
 public:
  template <class Kind>
    requires(!std::same_as<Kind, Splitter>) && requires(const Kind& kind, const RowSet& rows) {
      { kind.split(rows) } -> std::same_as<Folds>;
    }
  Splitter(Kind kind)  // NOLINT(google-explicit-constructor)
      : split_([kind = std::move(kind)](const RowSet& rows) { return kind.split(rows); }) {}

  [[nodiscard]] Folds split(const RowSet& rows) const { return split_(rows); }

 private:
  std::function<Folds(const RowSet&)> split_;
};

namespace detail {

template <class Data>
Folds split_rows(const Splitter& splitter, const Data& data) {
  data.check_not_empty();
  RowSet rows(data.rows());
  std::erase_if(rows.kept, [&](Index i) { return !data.weights.counts(i); });
  return splitter.split(rows);
}

}  // namespace detail
}  // namespace linreg
