// The machine's limits on all threads: the rate at which it reads memory, and that at which it multiplies and adds.

#include <benchmark/benchmark.h>

#include <array>
#include <vector>

#include "linreg/kernels/packs.hpp"
#include "linreg/kernels/threads.hpp"

namespace {

using namespace linreg;
using namespace linreg::detail;

/// Sums `streams` runs of memory side by side: the best number depends on the prefetcher.
double read_streams(const double* values, Index size, Index streams) {
  return dispatch([&]<class Target>(Target) LINREG_INLINE {
    using Doubles = Lanes<double, Target>;
    std::array<Doubles, 4> sums{};
    const Index length = size / streams;
    for (Index i = 0; i < length; i += 4 * Doubles::count) {
      for (const double* next = values + i; next < values + size; next += length) {
        Index offset = 0;
        for (Doubles& sum : sums) sum = sum + Doubles::load(next + Doubles::count * offset++);
      }
    }
    return Packs<double, Target>::sum(sums[0] + sums[1] + sums[2] + sums[3]);
  });
}

void bytes(benchmark::State& state) {
  constexpr Index size = Index{1} << 25;
  constexpr Index tasks = 64;
  const std::vector<double> values(size, 1.0);
  for ([[maybe_unused]] auto step : state) {
    parallel_for(tasks, [&](Index task) {
      benchmark::DoNotOptimize(read_streams(values.data() + task * (size / tasks), size / tasks, state.range(0)));
    });
  }
  state.SetItemsProcessed(state.iterations() * size * Index{sizeof(double)});
}

/// Runs independent chains of multiply-adds, and returns the operations done.
Index multiply_and_add() {
  return dispatch([]<class Target>(Target) LINREG_INLINE {
    using Doubles = Lanes<double, Target>;
    constexpr Index rounds = 1'000'000;
    std::array<Doubles, 12> sums{};
    const Doubles half = pinned(Doubles::all(0.5));
    for (Index round = 0; round < rounds; ++round) {
      LINREG_UNROLL
      for (Doubles& sum : sums) sum = pinned(multiply_add(sum, half, half));
    }
    for (const Doubles& sum : sums) benchmark::DoNotOptimize(sum[0]);
    return 2 * rounds * Doubles::count * std::ssize(sums);
  });
}

void flops(benchmark::State& state) {
  const Index each = multiply_and_add();
  for ([[maybe_unused]] auto step : state) parallel_for(thread_count(), [](Index) { multiply_and_add(); });
  state.SetItemsProcessed(state.iterations() * thread_count() * each);
}

}  // namespace

BENCHMARK(bytes)->Arg(1)->Arg(4)->Arg(16)->UseRealTime()->MinTime(0.05)->Repetitions(5);
BENCHMARK(flops)->UseRealTime()->MinTime(0.05)->Repetitions(5);
BENCHMARK_MAIN();
