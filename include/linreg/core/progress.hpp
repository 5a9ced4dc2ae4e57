#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <string_view>

#include "linreg/core/errors.hpp"

namespace linreg {

/// Told that `done` of `total` fits have ended. Returning false cancels the run, which throws Cancelled.
/// It may be called from any of the run's threads, but from one at a time.
using Progress = std::function<bool(Index done, Index total)>;

/// A Progress callback stopped the run.
struct Cancelled : Error {
  using Error::Error;
};

namespace detail {

class ProgressMeter {
 public:
  ProgressMeter(std::string_view who, const Progress& progress, Index total)
      : who_(who), progress_(&progress), total_(total) {}

  /// Counts fits that have ended. A long fit counts 0 now and then, as a chance to cancel it.
  void advance(Index fits = 1) {
    if (!*progress_) return;
#if defined(__STDCPP_THREADS__) || defined(_OPENMP)
    const std::scoped_lock lock(mutex_);
#endif
    done_ = std::min(done_ + fits, total_);
    cancelled_ = cancelled_ || !(*progress_)(done_, total_);
    if (cancelled_) fail<Cancelled>(who_, "cancelled after ", done_, " of ", total_, " fits");
  }

 private:
  std::string_view who_;
  const Progress* progress_;
  Index total_;
  Index done_ = 0;
  bool cancelled_ = false;
#if defined(__STDCPP_THREADS__) || defined(_OPENMP)
  std::mutex mutex_;  // Bare-metal libraries have none.
#endif
};

}  // namespace detail
}  // namespace linreg
