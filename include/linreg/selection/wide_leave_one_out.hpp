#pragma once

// Ridge's leave-one-out errors on wide data. With A = Z Zᵀ + alpha, row i's is (A⁻¹ y)_i over A⁻¹(i, i).

#include <algorithm>
#include <type_traits>
#include <utility>

#include "linreg/core/progress.hpp"
#include "linreg/kernels/leverage.hpp"
#include "linreg/selection/shortcut_errors.hpp"
#include "linreg/solvers/resolvents.hpp"
#include "linreg/solvers/wide_least_squares.hpp"

namespace linreg::detail {

template <class Scalar>
class WideLeaveOneOut {
 public:
  WideLeaveOneOut(const Dataset<Scalar>& targets, const RowCentring& centring, ShortcutErrors& found)
      : weights_(targets.weights),
        n_(targets.rows()),
        centring_(&centring),
        found_(&found),
        centred_(n_, targets.targets()) {
    const int unit = error_unit(targets);
    for (Index t = 0; t < centred_.columns(); ++t) {
      for (Index i = 0; i < n_; ++i)
        centred_(i, t) = as<Doubled>(weights_.counts(i) ? times_power_of_two(targets.Y(i, t), -unit) : 0);
      centring.apply(centred_.column(t));
    }
  }

  /// The penalties are in the units of the products, and exact() gives those at doubled precision.
  template <class Real, class Exact>
  void find(const RowProducts<Real>& products, const Exact& exact, const List& penalties, ProgressMeter& meter) {
    Grid<double> matrix(n_, n_);
    std::transform(products.gram.column(0), products.gram.column(n_), matrix.column(0), as<double, Real>);
    // A row that does not count stands alone, and should not make the system look singular.
    const double typical = matrix(centring_->reference(), centring_->reference());
    for (Index i = 0; i < n_; ++i) matrix(i, i) += weights_.counts(i) ? 0 : typical;

    const auto factor = [&](Index k) {
      const auto& doubled = exact();
      using Fine = std::remove_cvref_t<decltype(doubled.gram(0, 0))>;
      const auto system =
          factor_rows<Fine>(doubled, penalties(k), [](Index /*i*/, double sum_error) { return sum_error; });
      if (!system.deficient()) return resolvent_of(system.factor(), k);
      // Some rows repeat others, and no penalty tells them apart. An empty basis leaves every row to be refitted.
      return Resolvents{{k}, Grid<double>(n_, 0), Grid<double>(0, 1), Grid<double>(0, 1)};
    };
    for_each_resolvent(std::move(matrix), Buffer<double>(n_, 1.0), penalties, factor,
                       [&](const Resolvents& resolvents) {
                         measure(resolvents, penalties, products.lift);
                         meter.advance(std::ssize(resolvents.positions));
                       });
  }

 private:
  void measure(const Resolvents& resolvents, const List& penalties, double lift) {
    const Index count = std::ssize(resolvents.positions);
    TileBuffer<double> storage(n_, resolvents.basis.columns() + count);
    const Tile<double> basis = storage.tile(n_).middle_columns(0, resolvents.basis.columns());
    const Tile<double> diagonals = basis.middle_columns(basis.columns, count);
    copy_tile(View<double>{resolvents.basis.column(0), n_, basis.columns, 1, n_}, 0, basis);
    bidiagonal_forms(basis, resolvents.lower, resolvents.reciprocals, diagonals);
    const auto one_alpha = [&](Index a) {
      const Index k = resolvents.positions[static_cast<std::size_t>(a)];
      // The intercept is not penalised, so its direction is taken out of the inverse.
      const double total = centring_->total_weight();
      const double intercept_share = centring_->centres() ? 1 / (total * (lift * total + penalties(k))) : 0;
      record(k, squared_duals(resolvents, a), diagonals.column(a), intercept_share);
    };
    parallel_for(count, one_alpha, task_count(count * n_ * n_, 2) > 1);
  }

  /// The squares of A⁻¹ y, averaged over the targets.
  [[nodiscard]] Buffer<double> squared_duals(const Resolvents& resolvents, Index a) const {
    Buffer<double> squares(n_, 0.0);
    Buffer<double> duals(n_);
    for (Index t = 0; t < centred_.columns(); ++t) {
      std::transform(centred_.column(t), centred_.column(t + 1), duals.data(), as<double, Doubled>);
      resolvents.apply(a, duals.data());
      for (Index i = 0; i < n_; ++i) squares[i] += square(duals[i]) / static_cast<double>(centred_.columns());
    }
    return squares;
  }

  void record(Index position, const Buffer<double>& squares, const double* diagonal, double intercept_share) {
    RowErrors errors;
    for (Index i = 0; i < n_; ++i) {
      if (!weights_.counts(i)) continue;
      const double slack = diagonal[i] - weights_.scaled(i) * intercept_share;
      if (slack > ShortcutErrors::least_slack * diagonal[i]) {
        errors.add(weights_.scaled(i), squares[i], slack);
      } else {
        found_->leave_out(i, position);
      }
    }
    found_->errors()[position] = errors.as_folds();
  }

  Weights<Scalar> weights_;
  Index n_;
  const RowCentring* centring_;
  ShortcutErrors* found_;
  Grid<Doubled> centred_;
};

}  // namespace linreg::detail
