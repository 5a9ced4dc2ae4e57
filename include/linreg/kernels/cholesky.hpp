#pragma once

// A pivoted Cholesky that works at any precision and reveals rank.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/gram.hpp"
#include "linreg/kernels/vectors.hpp"

namespace linreg::detail {

/// What the factorisation of a Gram matrix XᵀX must know about a column of X.
struct PivotRule {
  /// The column was divided by 2^exponent. Pivots are taken largest first in the units from before that, which
  /// keeps the dependencies small in the units in which a least norm is wanted.
  int exponent = 0;
  /// Columns are dependent when some combination v has |X v| <= sum of |v_k| slack_k.
  double slack = 0;
};

/// Factors the independent columns of a Gram matrix as L Lᵀ, and writes each other column as a combination of them.
/// Vectors are in pivot order: entry k belongs to column `order(k)`, and the independent ones come first.
template <class Real, Index Room = any_size>
class Cholesky {
 public:
  /// Reads the lower triangle of `gram`.
  Cholesky(Grid<Real, Room> gram, const BufferFor<PivotRule, Room>& rules)
      : cells_(std::move(gram)), pivots_(cells_.rows()), end_(cells_.rows()) {
    // The part that is still to be factored is kept negated, so that the kernels that update it only add.
    for (Index j = 0; j < size(); ++j) {
      pivots_[j] = {j, rules[j], std::sqrt(std::max(as<double>(cells_(j, j)), 0.0)), cells_(j, j), Real{}};
      for (Index i = j; i < size(); ++i) cells_(i, j) = -cells_(i, j);
    }
    while (rank_ < end_) {
      swap(rank_, best_pivot());
      if (!retire_if_dependent()) eliminate();
    }
  }

  [[nodiscard]] Index size() const { return cells_.rows(); }
  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Index order(Index k) const { return pivots_[k].column; }
  [[nodiscard]] int exponent(Index k) const { return pivots_[k].rule.exponent; }

  /// The norm of column k, and of the part of it that earlier pivots do not explain.
  [[nodiscard]] double norm(Index k) const { return pivots_[k].norm; }
  [[nodiscard]] double pivot(Index k) const { return as<double>(cells_(k, k)); }

  /// The share of independent column k in dependent column j.
  [[nodiscard]] const Real& dependency(Index j, Index k) const { return cells_(j, k); }

  [[nodiscard]] Real& dependency(Index j, Index k) { return cells_(j, k); }

  /// x = L⁻¹ x.
  void solve_lower(Real* x) const {
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index k = 0; k < rank_; ++k) {
        const Real value = x[k] = x[k] * pivots_[k].reciprocal;
        add_multiple<Target>(rank_ - k - 1, -value, below(k), x + k + 1);
      }
    });
  }

  /// x = L⁻ᵀ x.
  void solve_upper(Real* x) const {
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index k = rank_ - 1; k >= 0; --k) {
        x[k] = (x[k] - dot<Target>(rank_ - k - 1, below(k), x + k + 1)) * pivots_[k].reciprocal;
      }
    });
  }

  /// x = (L Lᵀ)⁻¹ x.
  void solve(Real* x) const {
    solve_lower(x);
    solve_upper(x);
  }

  /// The same for an entry for each column, in the columns' own order. The dependent ones get 0.
  void solve_by_column(Real* x) const {
    BufferFor<Real, Room> ordered(rank_);
    for (Index k = 0; k < rank_; ++k) ordered[k] = x[order(k)];
    solve(ordered.data());
    for (Index k = 0; k < size(); ++k) x[order(k)] = k < rank_ ? ordered[k] : Real{};
  }

  /// x = L Lᵀ x.
  void multiply(Real* x) const {
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index k = 0; k < rank_; ++k) x[k] = dot<Target>(rank_ - k, &cells_(k, k), x + k);
      for (Index k = rank_ - 1; k >= 0; --k) {
        add_multiple<Target>(rank_ - k - 1, x[k], below(k), x + k + 1);
        x[k] = x[k] * cells_(k, k);
      }
    });
  }

 private:
  struct Pivot {
    Index column = 0;
    PivotRule rule;
    double norm = 0;
    Real unexplained{};  ///< The squared norm that the pivots so far leave of this column.
    Real reciprocal{};   ///< 1 / L(k, k).
  };

  /// Pivots between two updates by the Gram kernel: enough rows for a tile, few enough to stay in cache.
  static constexpr Index panel_size = 64;

  [[nodiscard]] LINREG_INLINE const Real* below(Index k) const { return cells_.column(k) + k + 1; }

  [[nodiscard]] Index best_pivot() const {
    // A positive double's bits are its logarithm, near enough, so units of any size compare without overflow.
    constexpr int dropped_bits = 8;
    const auto log_size = [&](Index k) {
      const auto bits = magnitude_bits(std::max(as<double>(pivots_[k].unexplained), 0.0)) >> dropped_bits;
      return static_cast<std::int64_t>(bits) + exponent(k) * (std::int64_t{2} << (mantissa_bits - dropped_bits));
    };
    Index best = rank_;
    // The column in place stays unless another has twice its squares: a swap misses the cache at every entry.
    std::int64_t largest = log_size(best) + (std::int64_t{1} << (mantissa_bits - dropped_bits));
    for (Index k = rank_ + 1; k < end_; ++k) {
      if (log_size(k) > largest) std::tie(best, largest) = std::pair(k, log_size(k));
    }
    return best;
  }

  /// Exchanges rows and columns a <= b of what is not yet retired.
  void swap(Index a, Index b) {
    if (a == b) return;
    std::swap(pivots_[a], pivots_[b]);
    for (Index k = 0; k < a; ++k) std::swap(cells_(a, k), cells_(b, k));
    for (Index k = a + 1; k < b; ++k) std::swap(cells_(k, a), cells_(b, k));
    for (Index k = b + 1; k < end_; ++k) std::swap(cells_(k, a), cells_(k, b));
  }

  /// Tests the next pivot against the rule. A dependent column moves to the end, and its row takes its dependency.
  bool retire_if_dependent() {
    const Pivot& next = pivots_[rank_];
    const double left = std::sqrt(std::max(as<double>(next.unexplained), 0.0));
    // The exact test costs a triangular solve. `blur_` gives its threshold to well within this margin.
    constexpr double margin = 64;
    if (left > margin * (next.rule.slack + next.norm * blur_)) return false;

    BufferFor<Real, Room> shares(rank_, Real{});
    if (next.norm > 0) {
      for (Index k = 0; k < rank_; ++k) shares[k] = cells_(rank_, k);
      solve_upper(shares.data());
    }
    double threshold = next.rule.slack;
    for (Index k = 0; k < rank_; ++k) threshold += std::abs(as<double>(shares[k])) * pivots_[k].rule.slack;
    if (left > threshold) return false;

    swap(rank_, end_ - 1);
    --end_;
    for (Index k = 0; k < end_; ++k) {
      // A share below the threshold is rounding, and would be huge in the units of a tiny column.
      const bool real = k < rank_ && std::abs(as<double>(shares[k])) * norm(k) > threshold;
      cells_(end_, k) = real ? shares[k] : Real{};
    }
    return true;
  }

  void eliminate() {
    const Index k = rank_++;
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      Real* column = cells_.column(k);
      const View<Real> panel{cells_.column(panel_start_) + k, end_ - k, k - panel_start_, 1, size()};
      add_combination<Target>(panel.middle_rows(1, end_ - rank_), panel.transposed(), column + rank_);
      column[k] = square_root(pivots_[k].unexplained);
      const Real reciprocal = as<Real>(1.0) / column[k];
      pivots_[k].reciprocal = reciprocal;
      for (Index i = rank_; i < end_; ++i) {
        column[i] = normalised(-column[i] * reciprocal);
        pivots_[i].unexplained = pivots_[i].unexplained - square(column[i]);
      }
    });
    blur_ += pivots_[k].rule.slack * as<double>(pivots_[k].reciprocal);
    if constexpr (Room == any_size) {
      if (rank_ - panel_start_ == panel_size && rank_ < end_) update_remainder();
    }
  }

  void update_remainder() {
    TileBuffer<Real> storage(panel_size, end_ - rank_);
    const Tile<Real> panel = storage.tile(panel_size);
    for (Index j = 0; j < panel.columns; ++j) {
      for (Index k = 0; k < panel_size; ++k) panel.set(k, j, cells_(rank_ + j, panel_start_ + k));
    }
    add_gram(panel, {&cells_(rank_, rank_), size()});
    panel_start_ = rank_;
  }

  Grid<Real, Room> cells_;
  BufferFor<Pivot, Room> pivots_;
  Index rank_ = 0;
  Index end_;  ///< Columns from here on are retired as dependent.
  Index panel_start_ = 0;
  double blur_ = 0;  ///< The sum of slack over pivot so far.
};

}  // namespace linreg::detail
