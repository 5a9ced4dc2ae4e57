#pragma once

// Ridge's leave-one-out errors on tall data: row i's is its residual over 1 minus its leverage.

#include <algorithm>
#include <vector>

#include "linreg/kernels/leverage.hpp"
#include "linreg/selection/shortcut_errors.hpp"
#include "linreg/solvers/resolvents.hpp"
#include "linreg/solvers/ridge_path.hpp"

namespace linreg::detail {

/// Leave-one-out through the columns' system. `batches(visit)` shows visit the rows as dense Datasets, exact() gives
/// sums at doubled precision, and solve(alpha) a solution.
template <class Scalar>
class TallLeaveOneOut {
 public:
  using Batches = Callback<void(Callback<void(const Dataset<Scalar>&)>)>;

  template <class Real, class Exact>
  static void find(const CentredSums<Real>& sums, const Exact& exact, Callback<Solution(double)> solve, Batches batches,
                   const List& alphas, bool fit_intercept, int unit, ProgressMeter& meter, ShortcutErrors& found) {
    const TallLeaveOneOut self(sums, fit_intercept, unit);
    const Index p = sums.features;
    Grid<double> matrix(p, p);
    Buffer<double> scales(p);
    for (Index j = 0; j < p; ++j) scales[j] = times_power_of_two(1.0, self.frames_[j].exponent - self.widest_);
    for (Index j = 0; j < p; ++j) {
      for (Index i = j; i < p; ++i) matrix(i, j) = as<double>(sums.products(i, j)) * scales[i] * scales[j];
    }
    List penalties = alphas;
    for (double& alpha : penalties)
      alpha = std::min(times_power_of_two(alpha, -sums.weight_exponent - 2 * self.widest_), 1e300);

    const auto factor = [&](Index k) {
      auto doubled = exact();
      const NormalEquations<decltype(doubled.weight), Scalar> equations(doubled, {alphas(k), fit_intercept});
      Resolvents result = resolvent_of(equations.system().factor(), k);
      for (Index c = 0; c < result.basis.columns(); ++c) {
        for (Index j = 0; j < p; ++j)
          result.basis(j, c) =
              times_power_of_two(result.basis(j, c), self.frames_[j].exponent - doubled.columns[j].exponent);
      }
      return result;
    };
    for_each_resolvent(std::move(matrix), scales, penalties, factor, [&](const Resolvents& resolvents) {
      const Grid<double> columns = self.basis_and_slopes(resolvents, alphas, solve);
      Grid<RowErrors> total(std::ssize(resolvents.positions), 1);
      Index first = 0;
      batches([&](const Dataset<Scalar>& batch) {
        total += self.pass(batch, resolvents, columns, [&](Index i, Index a) {
          found.leave_out(first + i, resolvents.positions[static_cast<std::size_t>(a)]);
        });
        first += batch.rows();
      });
      Index a = 0;
      for (const Index k : resolvents.positions) found.errors()[k] = total(a++, 0).as_folds();
      meter.advance(a);
    });
  }

 private:
  template <class Real>
  TallLeaveOneOut(const CentredSums<Real>& sums, bool fit_intercept, int unit)
      : p_(sums.features),
        targets_(sums.targets()),
        frames_(sums.size()),
        offsets_(sums.size()),
        intercept_share_(fit_intercept ? 1 / as<double>(sums.weight) : 0),
        unit_(unit) {
    for (Index j = 0; j < sums.size(); ++j) {
      frames_[j] = {sums.columns[j].exponent, sums.columns[j].mean.high};
      offsets_[j] = sums.columns[j].mean.low;
      if (j < p_) widest_ = std::max(widest_, frames_[j].exponent);
    }
  }

  /// What a framed tile is multiplied by: the basis, then for each alpha and target what gives the residuals.
  [[nodiscard]] Grid<double> basis_and_slopes(const Resolvents& resolvents, const List& alphas,
                                              Callback<Solution(double)> solve) const {
    Index next = resolvents.basis.columns();
    Grid<double> columns(frames_.size() + 1, next + std::ssize(resolvents.positions) * targets_);
    for (Index c = 0; c < next; ++c) std::copy_n(resolvents.basis.column(c), p_, columns.column(c));
    for (const Index k : resolvents.positions) {
      const Solution solution = solve(alphas(k));
      for (Index t = 0; t < targets_; ++t, ++next) {
        for (Index j = 0; j < p_; ++j)
          columns(j, next) = -times_power_of_two(solution.coefficient(j, t), frames_[j].exponent - unit_);
        columns(p_ + t, next) = times_power_of_two(1.0, frames_[p_ + t].exponent - unit_);
      }
    }
    // Tiles are shifted by the high parts of the means; the column of ones takes off the rest.
    for (Index c = 0; c < next; ++c)
      columns(frames_.size(), c) = -dot<Baseline>(frames_.size(), offsets_.data(), columns.column(c));
    return columns;
  }

  [[nodiscard]] Grid<RowErrors> pass(const Dataset<Scalar>& data, const Resolvents& resolvents,
                                     const Grid<double>& columns, Callback<void(Index, Index)> leave_out) const {
    constexpr Index height = 64;  // The rows of one block of the leverage kernel.
    const Index rank = resolvents.basis.columns();
    const Index count = std::ssize(resolvents.positions);
    const auto add = [&](TileReader<double, Scalar>& reader, Grid<RowErrors>& errors) {
      const Tile<double> tile = reader.framed(frames_.data());
      TileBuffer<double> storage(tile.rows, columns.columns() + count);
      const Tile<double> products = storage.tile(tile.rows);
      const Tile<double> leverages = products.middle_columns(columns.columns(), count);
      multiply_tile(tile, columns, products);
      bidiagonal_forms(products.middle_columns(0, rank), resolvents.lower, resolvents.reciprocals, leverages);
      for (Index a = 0; a < count; ++a) {
        RowErrors found;
        for (Index i = 0; i < reader.rows(); ++i) {
          const double weight = square(tile.get(i, data.columns()));
          double squares = 0;
          for (Index t = 0; t < targets_; ++t) squares += square(products.get(i, rank + a * targets_ + t));
          const double slack = 1 - leverages.get(i, a) - weight * intercept_share_;
          if (slack < ShortcutErrors::least_slack) {
            leave_out(reader.first_row() + i, a);
          } else if (weight > 0) {
            found.add(weight, squares / static_cast<double>(targets_), slack);
          }
        }
        errors(a, 0) = errors(a, 0) + found;
      }
    };
    const auto tiling = Tiling::of(data.rows(), 2 * height, data.rows() * data.columns() * (count + rank) / 8);
    return sum_over_tiles<double, Scalar, RowErrors>(data, tiling, count, 1, add);
  }

  Index p_;
  Index targets_;
  Frames frames_;
  Buffer<double> offsets_;
  double intercept_share_;
  int unit_;
  int widest_ = -exponent_limit<double>;  ///< The exponent of the largest feature.
};

}  // namespace linreg::detail
