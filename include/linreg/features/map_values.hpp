#pragma once

// The loop behind every step that changes values one at a time.

#include <algorithm>
#include <string_view>

#include "linreg/core/memory.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg::detail {

/// The matrix of change(X(i, j), i, j). A user's function may not be safe to call from threads.
template <class Scalar, class Change>
Matrix<Scalar> map_values(std::string_view who, View<Scalar> X, const Change& change, bool in_parallel = true) {
  Matrix<Scalar> out = allocate_matrix<Scalar>(who, X.rows, X.columns);
  const Index tasks = task_count(out.size(), X.rows);
  const auto run = [&](Index task) {
    const Span rows = Span{0, X.rows}.piece(task, tasks);
    // Rows that lie one after another stay in the cache while their columns are taken in turn.
    const Index block = X.row_step == 1 ? rows.size() : 256;
    for (Index first = rows.first; first < rows.end; first += block) {
      const Index end = std::min(first + block, rows.end);
      for (Index j = 0; j < X.columns; ++j) {
        Scalar* column = out.col(j).data();
        for (Index i = first; i < end; ++i) column[i] = static_cast<Scalar>(change(X(i, j), i, j));
      }
    }
  };
  parallel_for(tasks, run, in_parallel);
  return out;
}

/// Says which value a step cannot take, and why.
[[noreturn]] inline void fail_on_value(std::string_view who, double value, Index i, Index j, std::string_view rule) {
  fail<DataError>(who, "X(", i, ", ", j, ") is ", value, "; ",
                  is_nan(value) ? "drop or fill missing values first" : rule);
}

}  // namespace linreg::detail
