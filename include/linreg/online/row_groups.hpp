#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "linreg/moments/row_subsets.hpp"

namespace linreg {

/// A vector, array, span or Eigen vector with a number or a string for each row.
template <class T>
concept GroupIds =
    requires(const T& list) { std::size(list); } &&
    std::random_access_iterator<decltype(std::begin(std::declval<const T&>()))> &&
    (std::is_arithmetic_v<detail::ElementOf<T>> || std::convertible_to<detail::ElementOf<T>, std::string_view>);

namespace detail {

template <class Id>
using KeyOf =
    std::conditional_t<std::integral<Id>, std::conditional_t<std::same_as<Id, std::uint64_t>, Id, std::int64_t>,
                       std::conditional_t<std::floating_point<Id>, double, std::string>>;

/// What a key is compared as, without a copy.
template <class Key>
using KeyView = std::conditional_t<std::same_as<Key, std::string>, std::string_view, Key>;

/// Rows by group, with the groups in increasing order of their ids and each one's rows in their own order.
template <class Key>
class RowGroups {
 public:
  template <class Ids>
  RowGroups(std::string_view who, const Ids& ids) {
    const auto id = [first = std::begin(ids)](Index row) { return KeyView<Key>(first[row]); };
    const Index n = std::ssize(ids);
    if constexpr (std::floating_point<Key>) {
      for (Index i = 0; i < n; ++i) {
        if (!is_finite(id(i))) fail_not_finite(who, join({"groups(", i, ")"}), id(i));
      }
    }
    if (!take_runs(n, id)) sort_rows(n, id);
  }

  [[nodiscard]] Index size() const { return std::ssize(keys_); }
  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }

  /// Group k's rows are `row(i)` for each i of this span.
  [[nodiscard]] Span places(Index k) const {
    return {starts_[static_cast<std::size_t>(k)], starts_[static_cast<std::size_t>(k + 1)]};
  }
  [[nodiscard]] Index row(Index place) const { return in_order() ? place : order_(place, 0); }

  /// Whether the rows were sorted by group already.
  [[nodiscard]] bool in_order() const { return order_.size() == 0; }

  /// The rows at some places: borrowed, or copied to `storage` if they are scattered or are few and lie by rows.
  template <class Scalar>
  [[nodiscard]] View<Scalar> take(View<Scalar> all, Span some, Matrix<Scalar>& storage) const {
    if (all.rows == 0) return all;
    constexpr Index cached_values = 1 << 15;
    const bool transposes = all.row_step != 1 && some.size() * all.columns <= cached_values;
    if (in_order() && !transposes) return all.middle_rows(some.first, some.size());
    const Index height = whole_lines<Scalar>(some.size());
    if (storage.rows() < height) storage.resize(height, all.columns);
    const Strided<Scalar> copy = strided(storage).middle_rows(0, some.size());
    if (in_order())
      copy_tile(all, some.first, Tile<Scalar>{copy.data, height, all.columns, copy.column_step});
    else
      gather_rows(all, {order_.data() + some.first, static_cast<std::size_t>(some.size())}, copy);
    return copy;
  }

 private:
  struct Runs {
    std::vector<Index> starts;
    bool rising = true;

    Runs& operator+=(const Runs& later) {
      starts.insert(starts.end(), later.starts.begin(), later.starts.end());
      rising = rising && later.rising;
      return *this;
    }
  };

  bool take_runs(Index n, const auto& id) {
    Runs runs = parallel_sum<Runs>({0, n}, task_count(n, n), [&](Span rows) {
      Runs found;
      for (Index i = rows.first; i < rows.end && found.rising;) {
        const auto own = id(i);
        found.rising = i == 0 || id(i - 1) <= own;
        if (i == 0 || id(i - 1) < own) found.starts.push_back(i);
        // Four at a time, since one branch a row would take longer than the memory does.
        while (i + 4 <= rows.end &&
               ((id(i) == own) + (id(i + 1) == own) + (id(i + 2) == own) + (id(i + 3) == own) == 4))
          i += 4;
        while (i < rows.end && id(i) == own) ++i;
      }
      return found;
    });
    if (!runs.rising) return false;
    starts_ = std::move(runs.starts);
    keys_.reserve(starts_.size());
    for (const Index start : starts_) keys_.emplace_back(id(start));
    starts_.push_back(n);
    return true;
  }

  /// A counting sort. Integers that lie close together are their own numbers; any other ids are numbered first.
  void sort_rows(Index n, const auto& id) {
    if constexpr (std::integral<Key>) {
      Key lowest = id(0);
      Key highest = id(0);
      for (Index i = 0; i < n; ++i) {
        lowest = std::min(lowest, id(i));
        highest = std::max(highest, id(i));
      }
      const auto above = [lowest](Key key) {
        return static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(lowest);
      };
      if (above(highest) < static_cast<std::uint64_t>(n)) {
        return deal(n, static_cast<Index>(above(highest)) + 1, id,
                    [&](Index i) { return static_cast<Index>(above(id(i))); });
      }
    }
    std::unordered_map<KeyView<Key>, Index> numbers;
    Buffer<const Index*> number_of(n);
    for (Index i = 0; i < n; ++i) number_of[i] = &numbers[id(i)];
    std::vector<KeyView<Key>> sorted;
    sorted.reserve(numbers.size());
    for (const auto& entry : numbers) sorted.push_back(entry.first);
    std::ranges::sort(sorted);
    Index count = 0;
    for (const auto& key : sorted) numbers[key] = count++;
    deal(n, count, id, [&](Index i) { return *number_of[i]; });
  }

  void deal(Index n, Index numbers, const auto& id, const auto& number) {
    // Each part counts and then places its own rows.
    const Index parts = std::min(task_count(n, n / numbers), Index{8});
    Grid<Index> next(numbers, parts);
    const auto each_row = [&](const auto& visit) {
      parallel_for(parts, [&](Index part) {
        const Span rows = Span{0, n}.piece(part, parts);
        Index* places = next.column(part);
        for (Index i = rows.first; i < rows.end; ++i) visit(i, places[number(i)]);
      });
    };
    each_row([](Index /*i*/, Index& count) { ++count; });
    starts_.assign(1, 0);
    for (Index k = 0, place = 0; k < numbers; ++k) {
      for (Index part = 0; part < parts; ++part) place += std::exchange(next(k, part), place);
      if (place > starts_.back()) starts_.push_back(place);
    }
    order_ = allocate_matrix<Index>("Grouped", n, 1);
    each_row([order = order_.data()](Index i, Index& place) { order[place++] = i; });
    for (Index k = 0; k + 1 < std::ssize(starts_); ++k) keys_.emplace_back(id(row(places(k).first)));
  }

  std::vector<Key> keys_;
  std::vector<Index> starts_;
  Matrix<Index> order_;
};

}  // namespace detail
}  // namespace linreg
