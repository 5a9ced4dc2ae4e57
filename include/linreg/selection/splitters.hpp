#pragma once

// The ways to deal rows into folds. Rows of weight 0 are left out first.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "linreg/core/list.hpp"
#include "linreg/selection/folds.hpp"

namespace linreg {
namespace detail {

/// Fisher-Yates on the raw engine. Unlike std::shuffle, it gives the same order on every platform.
inline void shuffle(std::vector<Index>& values, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  for (std::size_t left = values.size(); left > 1; --left) std::swap(values[left - 1], values[engine() % left]);
}

inline void check_fold_count(std::string_view who, Index count, Index least, Index available, std::string_view units) {
  check_setting(count >= least, who, "count", static_cast<double>(count), join({"at least ", least}));
  if (count > available) {
    fail<SettingError>(who, "count is ", count, " but there are only ", available, " ", units,
                       " to test; use fewer folds");
  }
}

/// The distinct labels of the kept rows, numbered in increasing order.
inline std::vector<Index> number_labels(std::string_view who, std::string_view name, const List& labels,
                                        const RowSet& rows) {
  check_count(who, name, std::ssize(labels), rows.total, "row");
  check_finite(who, name, View<double>(strided(labels)));
  std::unordered_map<double, Index> numbers;
  std::vector<double> distinct;
  for (const Index i : rows.kept) {
    if (std::abs(labels(i)) >= 0x1p53) {
      fail<DataError>(who, name, "(", i, ") is ", labels(i),
                      ", too large to tell from its neighbours; number them from 0");
    }
    if (numbers.try_emplace(labels(i)).second) distinct.push_back(labels(i));
  }
  std::ranges::sort(distinct);
  for (Index next = 0; const double label : distinct) numbers[label] = next++;
  std::vector<Index> numbered(rows.kept.size());
  std::ranges::transform(rows.kept, numbered.begin(), [&](Index i) { return numbers[labels(i)]; });
  return numbered;
}

}  // namespace detail

/// Folds of nearly equal size; the first ones take the rows that are left over.
struct KFold {
  Index count = 5;
  bool shuffle = true;  ///< If false, each fold is a run of neighbouring rows, which misleads on sorted data.
  std::uint64_t seed = 0;

  [[nodiscard]] Folds split(const RowSet& rows) const {
    detail::check_fold_count("KFold", count, 2, rows.size(), "rows");
    std::vector<Index> numbers;
    for (Index k = 0; k < count; ++k) {
      numbers.resize(numbers.size() + static_cast<std::size_t>(rows.size() / count + (k < rows.size() % count ? 1 : 0)),
                     k);
    }
    if (shuffle) detail::shuffle(numbers, seed);
    return {rows.kept, numbers};
  }
};

/// A splitter with one fold, the test set.
struct HoldOut {
  double test_share = 0.25;  ///< Of the rows, rounded up.
  bool shuffle = true;       ///< If false, the last rows are the test set.
  std::uint64_t seed = 0;

  [[nodiscard]] Folds split(const RowSet& rows) const {
    detail::check_setting(test_share > 0 && test_share < 1, "HoldOut", "test_share", test_share, "above 0 and below 1");
    const auto tested = static_cast<Index>(std::ceil(test_share * static_cast<double>(rows.size())));
    if (tested >= rows.size()) {
      detail::fail<SettingError>("HoldOut", "test_share ", test_share, " of ", rows.size(),
                                 " rows leaves none to train on");
    }
    std::vector<Index> numbers(static_cast<std::size_t>(rows.size() - tested), Folds::never_tested);
    numbers.resize(rows.kept.size(), 0);
    if (shuffle) detail::shuffle(numbers, seed);
    return {rows.kept, numbers};
  }
};

/// A fold for each row.
struct LeaveOneOut {
  [[nodiscard]] static Folds split(const RowSet& rows) {
    if (rows.size() < 2)
      detail::fail<ShapeError>("LeaveOneOut", "X has ", rows.size(), " row; at least two are needed");
    return KFold{.count = rows.size(), .shuffle = false}.split(rows);
  }
};

/// Keeps the rows of each group in one fold. The largest groups are placed first, each in the smallest fold.
struct GroupKFold {
  List groups{};  ///< A label for each row.
  Index count = 5;

  [[nodiscard]] Folds split(const RowSet& rows) const {
    std::vector<Index> numbers = detail::number_labels("GroupKFold", "groups", groups, rows);
    const Index distinct = numbers.empty() ? 0 : std::ranges::max(numbers) + 1;
    detail::check_fold_count("GroupKFold", count, 2, distinct, "groups");
    detail::Buffer<Index> sizes(distinct, 0);
    for (const Index group : numbers) ++sizes[group];
    Rows order = RowSet(distinct).kept;
    std::ranges::sort(order, {}, [&](Index group) { return std::pair(-sizes[group], group); });

    std::multimap<Index, Index> folds_by_size;
    for (Index k = 0; k < count; ++k) folds_by_size.emplace(0, k);
    detail::Buffer<Index> fold_of(distinct);
    for (const Index group : order) {
      auto smallest = folds_by_size.extract(folds_by_size.begin());
      fold_of[group] = smallest.mapped();
      smallest.key() += sizes[group];
      folds_by_size.insert(std::move(smallest));
    }
    for (Index& number : numbers) number = fold_of[number];
    return {rows.kept, numbers};
  }
};

/// For rows in time order: `count` runs of n / (count + 1) rows end the data, and each is tested on all before it.
struct TimeSeriesSplit {
  Index count = 5;

  [[nodiscard]] Folds split(const RowSet& rows) const {
    detail::check_fold_count("TimeSeriesSplit", count, 1, rows.size() - 1, "rows after the first");
    const Index size = rows.size() / (count + 1);
    std::vector<Index> numbers(static_cast<std::size_t>(rows.size() - count * size), Folds::never_tested);
    for (Index k = 0; k < count; ++k) numbers.resize(numbers.size() + static_cast<std::size_t>(size), k);
    return {rows.kept, numbers, true};
  }
};

/// The caller's own folds: rows with the same number are tested together, and those with a negative one never.
struct FoldNumbers {
  List numbers{};

  [[nodiscard]] Folds split(const RowSet& rows) const {
    List labels = numbers;
    std::ranges::replace_if(labels, [](double label) { return detail::is_finite(label) && label < 0; }, -1);
    std::vector<Index> numbered = detail::number_labels("FoldNumbers", "numbers", labels, rows);
    if (numbered.empty() || std::ranges::max(numbered) == 0) {
      detail::fail<SettingError>("FoldNumbers", "every row has the same number; a fold needs other rows to train on");
    }
    if (std::ranges::any_of(rows.kept, [&](Index i) { return labels(i) < 0; })) {
      for (Index& number : numbered) --number;
    }
    return {rows.kept, numbered};
  }
};

}  // namespace linreg
