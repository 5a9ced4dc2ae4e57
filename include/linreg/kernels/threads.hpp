#pragma once

// Work is split by its size alone and reduced in a fixed order, so results do not depend on the thread count.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/compiler.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace linreg {

/// The threads that a large job uses: OpenMP's setting, or 1 in a build without OpenMP.
inline int thread_count() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

namespace detail {

/// Runs call(context, i) for each i below count. If several throw, the lowest i's exception is rethrown.
inline void run_tasks(Index count, void (*call)(const void*, Index), const void* context) {
#ifdef _OPENMP
  std::exception_ptr failure;
  Index failed = count;
#pragma omp parallel for schedule(dynamic) default(none) shared(count, call, context, failure, failed)
  for (Index i = 0; i < count; ++i) {
    try {
      call(context, i);
    } catch (...) {
#pragma omp critical(linreg_failure)
      if (i < failed) {
        failed = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
#else
  for (Index i = 0; i < count; ++i) call(context, i);
#endif
}

template <class Task>
void parallel_for(Index count, const Task& task) {
  const auto call = [](const void* context, Index i) { (*static_cast<const Task*>(context))(i); };
  if (count == 1) {
    call(&task, 0);
  } else {
    run_tasks(count, call, &task);
  }
}

/// A half-open range of rows, columns or tiles.
struct Span {
  Index first = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - first; }

  /// Piece `index` of `pieces` nearly equal ones.
  [[nodiscard]] Span piece(Index index, Index pieces) const {
    return {first + size() * index / pieces, first + size() * (index + 1) / pieces};
  }
};

/// How many tasks to make of a job that touches `elements` numbers and has `units` indivisible parts.
/// A power of two divides evenly among the usual thread counts.
inline Index task_count(Index elements, Index units) {
  constexpr Index elements_per_task = 1 << 15;  // About 10 microseconds: several times the cost of a fork.
  constexpr Index most_tasks = 64;
  const Index wanted = std::clamp(std::min(elements / elements_per_task, units), Index{1}, most_tasks);
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(wanted)));
}

/// The sum of leaf(piece) over pieces of at most `leaf_size`, added pairwise so that error does not grow with size.
template <class Leaf>
auto pairwise_sum(Span span, Index leaf_size, const Leaf& leaf) -> decltype(leaf(span)) {
  if (span.size() <= leaf_size) return leaf(span);
  auto sum = pairwise_sum(span.piece(0, 2), leaf_size, leaf);
  sum += pairwise_sum(span.piece(1, 2), leaf_size, leaf);
  return sum;
}

/// The pairwise sum of task(piece) over `tasks` pieces of a span, which run in parallel.
template <class Task>
auto parallel_sum(Span span, Index tasks, const Task& task) {
  if (tasks == 1) return task(span);
  std::vector<std::optional<decltype(task(span))>> parts(static_cast<std::size_t>(tasks));
  auto* part = parts.data();
  parallel_for(tasks, [&](Index i) { part[i] = task(span.piece(i, tasks)); });
  return pairwise_sum({0, tasks}, 1, [&](Span one) { return *std::exchange(part[one.first], std::nullopt); });
}

}  // namespace detail
}  // namespace linreg
