#pragma once

// The two kinds of sums that a window keeps: fast ones for the sweep, and Moments for whatever that leaves.

#include <algorithm>

#include "linreg/moments/moments.hpp"
#include "linreg/online/window_queue.hpp"
#include "linreg/solvers/sweep_batch.hpp"

namespace linreg::detail {

/// Products about a row of the window, summed with compensation.
template <class Scalar>
class FastWindow {
 public:
  FastWindow(const FewRows<Scalar>& rows, bool centre)
      : rows_(rows),
        centre_(centre),
        size_(rows.columns() + 1),
        stride_(whole_lines<double>(size_)),
        shifts_(size_, 0.0),
        values_(stride_, 0.0),
        queue_(std::max(Index{16}, cached_bytes / (2 * stride_ * size_ * Index{sizeof(double)}))) {
    values_[0] = 1;
  }

  /// Moves the window, and puts its sums in a slot.
  void load(Index first, Index end, SweepBatch<Scalar>& batch, Index slot) {
    queue_.slide(*this, first, end);
    const double* front = queue_.front().data();
    const double* back = queue_.back().data();
    for (Index i = 0; i < size_; ++i, front += 2 * stride_, back += 2 * stride_) {
      batch.shift(slot, i) = shifts_[i];
      for (Index j = 0; j <= i; ++j) {
        batch.cell(slot, packed(i, j)) = pinned(front[j] + back[j]) + (front[stride_ + j] + back[stride_ + j]);
      }
    }
  }

  // For WindowQueue. Each row of the triangle is padded to whole lines, and followed by its low words.
  using Sums = Buffer<double>;

  Sums restart(Index first, Index end) {
    Index last = end - 1;
    while (last > first && rows_.weight(last) == 0) --last;
    for (Index j = 1; centre_ && j < size_; ++j) shifts_[j] = rows_.weight(last) > 0 ? rows_.value(last, j - 1) : 0;
    return {2 * stride_ * size_, 0.0};
  }

  void add(Sums& sums, Index row) {
    const double weight = rows_.weight(row);
    if (weight == 0) return;
    for (Index j = 1; j < size_; ++j) values_[j] = rows_.value(row, j - 1) - shifts_[j];
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      using Doubles = Lanes<double, Target>;
      const Index size = size_;
      const Index stride = stride_;
      const double* values = values_.data();
      double* high = sums.data();
      for (Index i = 0; i < size; ++i, high += 2 * stride) {
        const Doubles left = Doubles::all(weight * values[i]);
        for (Index j = 0; j <= i; j += Doubles::count) {
          const Pair<Doubles> sum = exact_sum(Doubles::load(high + j), left * Doubles::load(values + j));
          sum.high.store(high + j);
          (Doubles::load(high + stride + j) + sum.low).store(high + stride + j);
        }
      }
    });
  }

 private:
  static constexpr Index cached_bytes = 256 << 10;  // Part of a second-level cache.

  FewRows<Scalar> rows_;
  bool centre_;
  Index size_;
  Index stride_;
  Buffer<double> shifts_;
  Buffer<double> values_;
  WindowQueue<Sums> queue_;
};

/// Merges of centred sums at doubled precision, which hold any finite rows.
template <class Scalar>
class ExactWindow {
 public:
  struct Sums {
    CentredSums<Wider<Scalar>> sums;
    double log_weights = 0;
  };

  /// `rows` begins with row `offset`, and holds every row that has not been summed yet or may have to be again.
  void slide(const FewRows<Scalar>& rows, Index offset, Index first, Index end) {
    Summer summer{rows, offset};
    queue_.slide(summer, first, end);
  }

  [[nodiscard]] Sums total() const {
    Sums all = queue_.front();
    all.sums += queue_.back().sums;
    all.log_weights += queue_.back().log_weights;
    return all;
  }

  [[nodiscard]] std::int64_t rows() const { return queue_.front().sums.rows + queue_.back().sums.rows; }

 private:
  struct Summer {
    FewRows<Scalar> rows;
    Index offset;

    [[nodiscard]] Sums restart(Index /*first*/, Index /*end*/) const {
      return {CentredSums<Wider<Scalar>>::none(rows.X.columns, 1)};
    }
    void add(Sums& to, Index row) const {
      const double weight = rows.weight(row - offset);
      add_row(to.sums, [&](Index j) { return rows.value(row - offset, j); }, weight);
      if (weight > 0 && weight != 1) to.log_weights += std::log(weight);
    }
  };

  WindowQueue<Sums> queue_{32};
};

}  // namespace linreg::detail
