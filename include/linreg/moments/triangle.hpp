#pragma once

#include <algorithm>

#include "linreg/core/buffer.hpp"
#include "linreg/core/memory.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg::detail {

/// A square whose lower triangle holds entry(i, j). Most of the cost of a large one is the first touch of its pages,
/// so all threads share that.
template <class T, Index Room = any_size>
Grid<T, Room> lower_triangle(Index size, const auto& entry) {
  Grid<T, Room> square(Unwritten{}, size, size);
  const auto write = [&](Span columns) {
    for (Index j = columns.first; j < columns.end; ++j) {
      std::fill_n(square.column(j), j, T{});
      for (Index i = j; i < size; ++i) square(i, j) = entry(i, j);
    }
  };
  if (const Index tasks = Room == any_size ? task_count(size * size / 4, size) : 1; tasks == 1) {
    write({0, size});
  } else {
    ask_for_huge_pages(square.column(0), size * size);
    parallel_for(tasks, [&](Index task) { write(Span{0, size}.piece(task, tasks)); });
  }
  return square;
}

}  // namespace linreg::detail
