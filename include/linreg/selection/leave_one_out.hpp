#pragma once

// Ridge's leave-one-out errors without refitting: row i's is its residual over 1 minus its leverage.

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "linreg/kernels/leverage.hpp"
#include "linreg/selection/tuned_model.hpp"
#include "linreg/solvers/resolvents.hpp"
#include "linreg/solvers/ridge_path.hpp"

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

/// Leave-one-out through the rows' system A = Z Zᵀ + alpha: row i's error is (A⁻¹ y)_i over A⁻¹(i, i).
/// The penalties are in the units of the products, and exact() gives those at doubled precision.
template <class Real, class Scalar, class Exact>
void wide_leave_one_out(const Dataset<Scalar>& targets, const RowCentring& centring, const RowProducts<Real>& products,
                        const Exact& exact, const List& penalties, ProgressMeter& meter, ShortcutErrors& result) {
  const Index n = targets.rows();
  const int unit = error_unit(targets);
  Grid<Doubled> centred(n, targets.targets());
  for (Index t = 0; t < centred.columns(); ++t) {
    for (Index i = 0; i < n; ++i)
      centred(i, t) = as<Doubled>(targets.weights.counts(i) ? times_power_of_two(targets.Y(i, t), -unit) : 0);
    centring.apply(centred.column(t));
  }
  Grid<double> matrix(n, n);
  std::transform(products.gram.column(0), products.gram.column(n), matrix.column(0), as<double, Real>);
  // A row that does not count stands alone, and should not make the system look singular.
  for (Index i = 0; i < n; ++i)
    matrix(i, i) += targets.weights.counts(i) ? 0 : matrix(centring.reference(), centring.reference());

  const double lift = products.lift;
  const auto factor = [&](Index k) {
    const auto& doubled = exact();
    using Fine = std::remove_cvref_t<decltype(doubled.gram(0, 0))>;
    const auto system =
        factor_rows<Fine>(doubled, penalties(k), [](Index /*i*/, double sum_error) { return sum_error; });
    // If some rows repeat others and no penalty tells them apart, an empty basis leaves every row to be refitted.
    return system.deficient() ? Resolvents{{k}, Grid<double>(n, 0), Grid<double>(0, 1), Grid<double>(0, 1)}
                              : resolvent_of(system.factor(), k);
  };
  for_each_resolvent(std::move(matrix), Buffer<double>(n, 1.0), penalties, factor, [&](const Resolvents& resolvents) {
    const Index count = std::ssize(resolvents.positions);
    meter.advance(count);
    TileBuffer<double> storage(n, resolvents.basis.columns() + count);
    const Tile<double> basis = storage.tile(n).middle_columns(0, resolvents.basis.columns());
    const Tile<double> diagonals = basis.middle_columns(basis.columns, count);
    copy_tile(View<double>{resolvents.basis.column(0), n, basis.columns, 1, n}, 0, basis);
    bidiagonal_forms(basis, resolvents.lower, resolvents.reciprocals, diagonals);
    parallel_for(
        count,
        [&](Index a) {
          const Index k = resolvents.positions[static_cast<std::size_t>(a)];
          Buffer<double> squares(n, 0.0);
          Buffer<double> duals(n);
          for (Index t = 0; t < centred.columns(); ++t) {
            std::transform(centred.column(t), centred.column(t + 1), duals.data(), as<double, Doubled>);
            resolvents.apply(a, duals.data());
            for (Index i = 0; i < n; ++i) squares[i] += square(duals[i]) / static_cast<double>(centred.columns());
          }
          // The intercept is not penalised, so its direction is taken out of the inverse.
          const double total = centring.total_weight();
          const double intercept_share = centring.centres() ? 1 / (total * (lift * total + penalties(k))) : 0;
          RowErrors found;
          for (Index i = 0; i < n; ++i) {
            const double weight = targets.weights.scaled(i);
            const double slack = diagonals.get(i, a) - weight * intercept_share;
            if (weight == 0) continue;
            if (slack > ShortcutErrors::least_slack * diagonals.get(i, a)) {
              found.add(weight, squares[i], slack);
            } else {
              result.leave_out(i, k);
            }
          }
          result.errors()[k] = found.as_folds();
        },
        n > 100);
  });
}

}  // namespace linreg::detail
