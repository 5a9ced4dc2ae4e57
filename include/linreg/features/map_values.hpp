#pragma once

// The loops behind every step that changes values one at a time.

#include <algorithm>
#include <array>
#include <string_view>

#include "linreg/core/memory.hpp"
#include "linreg/kernels/copy.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg::detail {

inline constexpr Index longest_run = 512;  // A page of doubles.

/// Calls visit(rows, j) for short runs of each column, in an order that suits both X and a fresh result.
template <class Scalar>
void for_each_run(View<Scalar> X, Callback<void(Span, Index)> visit, bool in_parallel = true) {
  const Index runs = divide_up(X.rows, longest_run);
  const Index tasks = task_count(X.rows * X.columns, runs * X.columns);
  const auto run_task = [&](Index task) {
    const Span share = Span{0, runs * X.columns}.piece(task, tasks);
    for (Index k = share.first; k < share.end; ++k) {
      // Down the columns, each page of the result is written while it is still in the cache from being cleared. Rows
      // that lie one after another must instead stay there while their columns are taken in turn.
      const Index first = longest_run * (X.row_step == 1 ? k % runs : k / X.columns);
      visit({first, std::min(first + longest_run, X.rows)}, X.row_step == 1 ? k / runs : k % X.columns);
    }
  };
  parallel_for(tasks, run_task, in_parallel);
}

/// The matrix of change(X(i, j), i, j). A user's function may not be safe to call from threads.
template <class Scalar, class Change>
Matrix<Scalar> map_values(std::string_view who, View<Scalar> X, const Change& change, bool in_parallel = true) {
  Matrix<Scalar> out = allocate_matrix<Scalar>(who, X.rows, X.columns);
  const auto write = [&](Span rows, Index j) {
    Scalar* column = out.col(j).data();
    for (Index i = rows.first; i < rows.end; ++i) column[i] = static_cast<Scalar>(change(X(i, j), i, j));
  };
  for_each_run(X, write, in_parallel);
  return out;
}

/// Says which value a step cannot take, and why.
[[noreturn]] inline void fail_on_value(std::string_view who, double value, Index i, Index j, std::string_view rule) {
  fail<DataError>(who, "X(", i, ", ", j, ") is ", value, "; ",
                  is_nan(value) ? "drop or fill missing values first" : rule);
}

/// The matrix of function(lanes of X), computed in double. Each value must be finite and allowed(value), which tests a
/// lower bound; `rule` puts that in words.
template <class Scalar, class Allowed, class Function>
Matrix<Scalar> map_lanes(std::string_view who, View<Scalar> X, std::string_view rule, const Allowed& allowed,
                         const Function& function) {
  Matrix<Scalar> out = allocate_matrix<Scalar>(who, X.rows, X.columns);
  for_each_run(X, [&](Span rows, Index j) {
    alignas(cache_line) std::array<double, longest_run> storage;  // NOLINT(*-member-init)
    const Tile<double> tile{storage.data(), whole_lines<double>(rows.size()), 1};
    const Tile<double> values = borrow_tile(X.middle_columns(j, 1), rows.first, tile);
    std::fill(tile.data + rows.size(), tile.data + tile.rows, 1.0);
    const bool valid = dispatch([&]<class Target>(Target) LINREG_INLINE {
      using Doubles = Lanes<double, Target>;
      const Tile<double> from = values;
      const Doubles zero = pinned(Doubles{});
      Doubles lowest = Doubles::all(1);
      Doubles probe{};  // Zero times a value is zero unless the value is not finite.
      for (Index i = 0; i < from.rows; i += Doubles::count) {
        const Doubles lanes = from.load<Target>(i, 0);
        lowest = lesser(lowest, lanes);
        probe = probe + pinned(lanes * zero);
        function(lanes).store(storage.data() + i);
      }
      bool all = is_finite(Packs<double, Target>::sum(probe));
      for (int k = 0; k < Doubles::count; ++k) all = all && allowed(lowest[k]);
      return all;
    });
    for (Index i = rows.first; !valid && i < rows.end; ++i) {
      if (!is_finite(X(i, j))) fail_on_value(who, X(i, j), i, j, "every value must be finite");
      if (!allowed(X(i, j))) fail_on_value(who, X(i, j), i, j, rule);
    }
    store_tile(tile, strided(out).middle_rows(rows.first, rows.size()).middle_columns(j, 1));
  });
  return out;
}

}  // namespace linreg::detail
