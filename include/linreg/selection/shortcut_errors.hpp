#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "linreg/selection/tuned_model.hpp"

namespace linreg::detail {

/// Rows' squared leave-one-out errors at one alpha, averaged over the targets.
struct RowErrors {
  double rows = 0;
  double weight = 0;
  double sum = 0;
  double squares = 0;

  /// `weighted_square` is the weight times the squared residual, and `slack` is 1 minus the leverage.
  void add(double row_weight, double weighted_square, double slack) {
    const double error = weighted_square / square(slack);
    *this = *this + RowErrors{1, row_weight, error, square(error) / row_weight};
  }

  friend RowErrors operator+(const RowErrors& a, const RowErrors& b) {
    return {a.rows + b.rows, a.weight + b.weight, a.sum + b.sum, a.squares + b.squares};
  }

  [[nodiscard]] FoldErrors as_folds() const {
    return weight == 0 ? FoldErrors{}
                       : FoldErrors{rows, weight, sum / weight, std::max(squares - square(sum) / weight, 0.0)};
  }
};

/// What the shortcut found, with y in the unit of `error_unit`.
class ShortcutErrors {
 public:
  /// A row with less slack than this is so nearly decided by its own y that the shortcut has few digits left.
  static constexpr double least_slack = 1e-9;

  explicit ShortcutErrors(Index alphas) : errors_(alphas) {}

  [[nodiscard]] Buffer<FoldErrors>& errors() { return errors_; }

  /// The rows that were left out, each with the positions of the alphas at which it must be refitted.
  [[nodiscard]] const std::map<Index, std::vector<Index>>& left_out() const { return left_out_; }

  void leave_out(Index row, Index position) {
    const std::scoped_lock lock(mutex_);
    left_out_[row].push_back(position);
  }

 private:
  Buffer<FoldErrors> errors_;
  std::map<Index, std::vector<Index>> left_out_;
  std::mutex mutex_;
};

}  // namespace linreg::detail
