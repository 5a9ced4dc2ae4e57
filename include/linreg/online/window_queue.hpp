#pragma once

// The sums of a sliding window, without subtraction: what an outlier's rounding did to a sum would outlive it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "linreg/core/compiler.hpp"

namespace linreg::detail {

/// A two-stack queue. The rows before a pivot are summed backwards from it, so that each one's sums are ready when it
/// becomes the first; later rows are summed forwards. Only every stride-th backward sum is kept, and those between
/// are made again when they are wanted, so memory grows with the root of the window.
///
/// A `summer` has restart(first, end), which returns the sums of no rows for windows that share the last of those
/// rows, and add(sums, row).
template <class Sums>
class WindowQueue {
 public:
  explicit WindowQueue(Index least_stride) : least_stride_(least_stride) {}

  /// Moves to the rows from `first` up to `end`, of which there is at least one. Neither may go back.
  template <class Summer>
  void slide(Summer& summer, Index first, Index end) {
    if (first >= pivot_) restart(summer, first, end);
    for (; end_ < end; ++end_) summer.add(back_, end_);
    const Index stretch = (pivot_ - 1 - first) / stride_;
    if (stretch != stretch_) unfold(summer, stretch, first);
    front_ = static_cast<std::size_t>((pivot_ - 1 - first) % stride_);
  }

  /// The window's sums are those of these two parts.
  [[nodiscard]] const Sums& front() const { return near_[front_]; }
  [[nodiscard]] const Sums& back() const { return back_; }

 private:
  template <class Summer>
  void restart(Summer& summer, Index first, Index end) {
    pivot_ = end_ = end;
    stride_ = std::max(least_stride_, static_cast<Index>(std::sqrt(static_cast<double>(end - first))));
    stretch_ = -1;
    back_ = summer.restart(first, end);
    marks_.assign(1, back_);
    for (Index mark = end - stride_; mark > first; mark -= stride_) {
      marks_.push_back(marks_.back());
      for (Index row = mark + stride_ - 1; row >= mark; --row) summer.add(marks_.back(), row);
    }
  }

  template <class Summer>
  void unfold(Summer& summer, Index stretch, Index first) {
    stretch_ = stretch;
    const Index end = pivot_ - stretch * stride_;
    const auto count = static_cast<std::size_t>(std::min(stride_, end - first));
    if (near_.size() < count) near_.resize(count);
    for (std::size_t k = 0; k < count; ++k) {
      near_[k] = k == 0 ? marks_[static_cast<std::size_t>(stretch)] : near_[k - 1];
      summer.add(near_[k], end - 1 - static_cast<Index>(k));
    }
  }

  Index least_stride_;
  Index stride_ = 1;
  Index pivot_ = 0;
  Index end_ = 0;
  Index stretch_ = -1;  ///< Which stride of rows `near_` holds, counted back from the pivot.
  std::size_t front_ = 0;
  std::vector<Sums> marks_;  ///< Entry k has the k strides of rows before the pivot.
  std::vector<Sums> near_;
  Sums back_{};
};

}  // namespace linreg::detail
