#pragma once

// A factored Gram matrix, with least-norm solutions and an estimate of how far to trust them.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/cholesky.hpp"

namespace linreg::detail {

/// A factorisation that shrinks errors less than this is given up. Below it, the estimate of a factorisation
/// that has mistaken a dependent column for an independent one cannot pass.
inline constexpr double slowest_contraction = 1.0 / 64;

/// Entry k of a start for power iteration, from -1 to 1.5. Steps of the golden ratio share no symmetry with real data.
inline double golden_pattern(Index k) {
  const double turns = static_cast<double>(k + 1) * std::numbers::phi;
  return 2.5 * (turns - static_cast<double>(static_cast<Index>(turns))) - 1;
}

template <class Real, Index Room = any_size>
class GramSystem {
  template <class T>
  using Array = BufferFor<T, Room>;

 public:
  /// Entry (i, j) of `gram` is off by about roundoff noise_i noise_j. A column with no noise is exactly zero.
  GramSystem(Grid<Real, Room> gram, const Array<PivotRule>& rules, const Array<double>& noise, double roundoff)
      : factor_(std::move(gram), rules) {
    for (Index k = rank(); k < size(); ++k) deficient_ = deficient_ || noise[factor_.order(k)] > 0;
    if (rank() > 0) estimate(noise, roundoff);
  }

  [[nodiscard]] Index size() const { return factor_.size(); }
  [[nodiscard]] Index rank() const { return factor_.rank(); }
  [[nodiscard]] const Cholesky<Real, Room>& factor() const { return factor_; }

  [[nodiscard]] Cholesky<Real, Room>& factor() { return factor_; }

  /// Whether a column that is not exactly zero depends on others.
  [[nodiscard]] bool deficient() const { return deficient_; }

  /// The square root of the ratio of the extreme eigenvalues, with the diagonal scaled to 1.
  [[nodiscard]] double condition() const { return condition_; }

  /// The relative error of a solve, and so the factor by which a step of refinement shrinks the error.
  [[nodiscard]] double contraction() const { return contraction_; }

  /// Whether the rank is surely full, and refinement will mend a solve in a few steps.
  [[nodiscard]] bool converges() const { return !deficient_ && contraction_ < slowest_contraction; }

  /// Replaces a vector in the matrix's range with a solution for it that uses the independent columns only.
  void solve(Real* x) const { factor_.solve_by_column(x); }

  /// Removes the part of x in the null space, measuring lengths in the units from before the columns were scaled.
  /// With the dependent columns equal to the others times B, that is x = [I B]ᵀ (I + B Bᵀ)⁻¹ [I B] x.
  void project(Real* x) {
    if (!deficient_ || rank() == 0) return;
    const Cholesky<Real, Room>& projector = projector_ ? *projector_ : prepare_projection();
    const auto entry = [&](Index k) { return times_power_of_two(x[factor_.order(k)], unit_ - factor_.exponent(k)); };
    const auto assign = [&](Index k, const Real& value) {
      x[factor_.order(k)] = times_power_of_two(value, factor_.exponent(k) - unit_);
    };
    Array<Real> basic(rank());
    for (Index k = 0; k < rank(); ++k) {
      const Index i = projector.order(k);
      basic[k] = entry(i);
      for (Index j = rank(); j < size(); ++j) basic[k] = basic[k] + share(j, i) * entry(j);
    }
    projector.solve(basic.data());
    for (Index j = rank(); j < size(); ++j) {
      Real sum{};
      for (Index k = 0; k < rank(); ++k) sum = sum + share(j, projector.order(k)) * basic[k];
      assign(j, sum);
    }
    for (Index k = 0; k < rank(); ++k) assign(projector.order(k), basic[k]);
  }

 private:
  /// B(k, j): the pivoting has kept it small.
  [[nodiscard]] Real share(Index j, Index k) const {
    return times_power_of_two(factor_.dependency(j, k), factor_.exponent(j) - factor_.exponent(k));
  }

  /// Adds B Bᵀ to a lower triangle. The Gram kernel needs a tile, and so the heap.
  void add_share_products(Grid<Real, Room>& gram) const {
    if constexpr (Room == any_size) {
      constexpr Index height = 128;
      TileBuffer<Real> storage(std::min(height, size() - rank()), rank());
      for (Index first = rank(); first < size(); first += height) {
        const Tile<Real> tile = storage.tile(std::min(height, size() - first));
        for (Index k = 0; k < rank(); ++k) {
          for (Index i = 0; i < tile.rows; ++i) tile.set(i, k, first + i < size() ? share(first + i, k) : Real{});
        }
        add_gram(tile, {gram.column(0), rank()});
      }
    } else {
      for (Index k = 0; k < rank() * rank(); ++k) {
        Real& sum = gram(k % rank(), k / rank());
        for (Index j = rank(); j < size(); ++j) sum = sum + share(j, k % rank()) * share(j, k / rank());
      }
    }
  }

  const Cholesky<Real, Room>& prepare_projection() {
    Grid<Real, Room> gram(rank(), rank());
    add_share_products(gram);
    for (Index k = 0; k < rank(); ++k) gram(k, k) = gram(k, k) + as<Real>(1.0);
    unit_ = (factor_.exponent(0) + factor_.exponent(rank() - 1)) / 2;
    return projector_.emplace(std::move(gram), Array<PivotRule>(rank(), {}));
  }

  /// The largest eigenvalue of x -> scale apply(scale x), by power iteration from `x`.
  template <class Apply>
  [[nodiscard]] double largest_eigenvalue(Array<double> x, const Array<double>& scale, const Apply& apply) const {
    // Three rounds come within a factor of two from these starts, and cannot overflow.
    const int rounds = rank() <= 4 ? 2 : 3;
    Array<Real> work(rank());
    double before = 0;
    double after = 0;
    for (int round = 0; round < rounds; ++round) {
      for (Index k = 0; k < rank(); ++k) work[k] = as<Real>(x[k] * scale[k]);
      apply(work.data());
      before = after = 0;
      for (Index k = 0; k < rank(); ++k) {
        before += square(x[k]);
        x[k] = as<double>(work[k]) * scale[k];
        after += square(x[k]);
      }
    }
    return std::sqrt(after / before);
  }

  void estimate(const Array<double>& noise, double roundoff) {
    Array<double> norms(rank());
    Array<double> reciprocals(rank());
    Array<double> start(rank());
    Array<double> inverse_start(rank());
    double cancellation = 1;
    double inverse_norm = 1;
    double inverse_squares = 0;
    for (Index k = 0; k < rank(); ++k) {
      const double pattern = golden_pattern(k);
      const double inverse_pivot = square(factor_.norm(k) / factor_.pivot(k));
      norms[k] = factor_.norm(k);
      reciprocals[k] = 1 / norms[k];
      start[k] = pattern;
      inverse_start[k] = std::copysign(inverse_pivot, pattern) + pattern;
      cancellation = std::max(cancellation, square(noise[factor_.order(k)] * reciprocals[k]));
      inverse_norm = std::max(inverse_norm, inverse_pivot);
      inverse_squares += square(inverse_pivot);
    }
    const auto solve = [&](Real* x) { factor_.solve(x); };
    const auto multiply = [&](Real* x) { factor_.multiply(x); };
    inverse_norm = std::max(inverse_norm, largest_eigenvalue(std::move(inverse_start), norms, solve));
    const double norm = std::max(1.0, largest_eigenvalue(std::move(start), reciprocals, multiply));
    condition_ = std::sqrt(norm * inverse_norm);
    // Rounding errors point anywhere, so they grow by the inverse's Frobenius norm; the pivots give its bulk.
    contraction_ = roundoff * cancellation * std::sqrt(square(inverse_norm) + inverse_squares);
  }

  Cholesky<Real, Room> factor_;
  std::optional<Cholesky<Real, Room>> projector_;
  int unit_ = 0;  ///< The exponent that projection works in: midway, so that neither extreme overflows.
  bool deficient_ = false;
  double condition_ = 1;
  double contraction_ = 0;
};

}  // namespace linreg::detail
