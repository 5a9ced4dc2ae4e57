#pragma once

// Work is split by its size alone and reduced in a fixed order, so results do not depend on the thread count.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <exception>
#include <utility>
#include <vector>

#include "linreg/core/callback.hpp"
#include "linreg/core/errors.hpp"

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

#ifdef _OPENMP
/// Each thread starts on a run of tasks of its own, and then helps with the others' runs. So one pass after another
/// finds its rows in the same core's cache, and uneven tasks still even out.
inline void share_tasks(Index count, Callback<void(Index)> task) {
  struct alignas(128) Run {
    std::atomic<Index> taken{0};
  };
  constexpr int most_runs = 16;
  std::array<Run, most_runs> runs;
  const int used = std::min(omp_get_max_threads(), most_runs);
  std::exception_ptr failure;
  Index failed = count;
#pragma omp parallel default(none) shared(count, task, runs, used, failure, failed)
  for (int turn = 0; turn < used; ++turn) {
    const int run = (omp_get_thread_num() + turn) % used;
    const Span tasks = Span{0, count}.piece(run, used);
    const auto take = [&] {
      return tasks.first + runs[static_cast<std::size_t>(run)].taken.fetch_add(1, std::memory_order_relaxed);
    };
    for (Index i = take(); i < tasks.end; i = take()) {
      const std::exception_ptr own = failure_of([&] { task(i); });
      if (!own) continue;
#pragma omp critical(linreg_failure)
      if (i < failed) {
        failed = i;
        failure = own;
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}
#endif

/// Calls task(i) for each i below count. If several throw, the lowest i's exception comes out. Loops do not nest:
/// within another, the caller's included, this one is serial.
inline void parallel_for(Index count, Callback<void(Index)> task, [[maybe_unused]] bool in_parallel = true) {
#ifdef _OPENMP
  if (count > 1 && in_parallel && omp_in_parallel() == 0 && omp_get_max_threads() > 1) {
    share_tasks(count, task);
    return;
  }
#endif
  for (Index i = 0; i < count; ++i) task(i);
}

inline Index power_of_two_below(Index limit) {
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(limit)));
}

/// How many tasks to make of a job that touches `elements` numbers and has `units` indivisible parts.
/// A power of two divides evenly among the usual thread counts.
inline Index task_count(Index elements, Index units) {
  constexpr Index elements_per_task = 1 << 15;  // About 10 microseconds: several times the cost of a fork.
  constexpr Index most_tasks = 64;
  return power_of_two_below(std::clamp(std::min(elements / elements_per_task, units), Index{1}, most_tasks));
}

/// The sum of leaf(piece) over pieces of at most `leaf_size`, added pairwise so that error does not grow with size.
template <class Sum>
Sum pairwise_sum(Span span, Index leaf_size, Callback<Sum(Span)> leaf) {
  if (span.size() <= leaf_size) return leaf(span);
  Sum sum = pairwise_sum(span.piece(0, 2), leaf_size, leaf);
  sum += pairwise_sum(span.piece(1, 2), leaf_size, leaf);
  return sum;
}

/// The pairwise sum of task(piece) over a span's pieces, of which there are a power of two.
template <class Sum>
Sum parallel_sum(Span span, Index tasks, Callback<Sum(Span)> task, bool in_parallel = true) {
  if (tasks == 1) return task(span);
  std::vector<Sum> parts(static_cast<std::size_t>(tasks));
  Sum* part = parts.data();
  parallel_for(tasks, [&](Index i) { part[i] = task(span.piece(i, tasks)); }, in_parallel);
  for (Index gap = 1; gap < tasks; gap *= 2) {
    for (Index i = 0; i < tasks; i += 2 * gap) part[i] += part[i + gap];
  }
  return std::move(*part);
}

}  // namespace detail
}  // namespace linreg
