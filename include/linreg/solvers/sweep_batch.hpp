#pragma once

#include "linreg/moments/centred_sums.hpp"
#include "linreg/solvers/ladder.hpp"
#include "linreg/solvers/sweep.hpp"

namespace linreg::detail {

/// Several small least-squares problems, swept at once. Each has a slot, which is its lane in every entry.
template <class Scalar>
class SweepBatch {
 public:
  static constexpr Index slots = 8;

  /// Past this the lanes of a batch no longer fit a second-level cache, and the ladder's own overhead is small.
  static constexpr Index most_features = 100;

  SweepBatch(Index features, const LeastSquares& problem, bool statistics)
      : size_(features + 1),
        alpha_(problem.alpha),
        rules_{problem.fit_intercept, kernel_roundoff<double>, promised_error<Scalar>, epsilon<Scalar>, statistics},
        cells_(slots, packed(size_ + 1)),
        shifts_(slots, size_ + 1),
        results_(slots, 2 * size_ + 4) {}

  /// The problem, as Sweep takes it.
  double& cell(Index slot, Index entry) { return cells_(slot, entry); }
  double& shift(Index slot, Index j) { return shifts_(slot, j); }

  void solve() {
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      using Doubles = Lanes<double, Target>;
      Sweep<Doubles> sweep(size_ - 1);
      for (Index slot = 0; slot < slots; slot += Doubles::count) {
        for (Index k = 0; k < cells_.columns(); ++k) sweep.cells[k] = Doubles::load(&cells_(slot, k));
        for (Index j = 0; j <= size_; ++j) {
          sweep.shifts[j] = Doubles::load(&shifts_(slot, j));
          sweep.penalties[j] = Doubles::all(alpha_);
        }
        sweep.solve(rules_);
        for (Index j = 0; j < size_; ++j) {
          sweep.parameters[j].store(&results_(slot, j));
          sweep.variances[j].store(&results_(slot, size_ + j));
        }
        sweep.doubt.store(&results_(slot, 2 * size_));
        sweep.inflation.store(&results_(slot, 2 * size_ + 1));
        sweep.residual_squares.store(&results_(slot, 2 * size_ + 2));
        sweep.target_squares.store(&results_(slot, 2 * size_ + 3));
      }
    });
  }

  [[nodiscard]] bool solved(Index slot) const {
    bool in_range = true;
    for (Index j = 0; j < size_; ++j) in_range = in_range && is_finite(static_cast<Scalar>(parameter(slot, j)));
    return in_range && trusted(results_(slot, 2 * size_));
  }
  [[nodiscard]] double parameter(Index slot, Index j) const { return results_(slot, j); }
  [[nodiscard]] double variance(Index slot, Index j) const { return results_(slot, size_ + j); }
  [[nodiscard]] double inflation(Index slot) const { return results_(slot, 2 * size_ + 1); }
  [[nodiscard]] double residual_squares(Index slot) const { return results_(slot, 2 * size_ + 2); }
  [[nodiscard]] double target_squares(Index slot) const { return results_(slot, 2 * size_ + 3); }

 private:
  Index size_;
  double alpha_;
  SweepRules rules_;
  Grid<double> cells_;
  Grid<double> shifts_;
  Grid<double> results_;
};

}  // namespace linreg::detail
