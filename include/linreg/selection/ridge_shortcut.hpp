#pragma once

// Chooses ridge's alpha by leave-one-out, through whichever system suits the data.

#include <algorithm>
#include <utility>

#include "linreg/selection/tall_leave_one_out.hpp"
#include "linreg/selection/tune.hpp"
#include "linreg/selection/wide_leave_one_out.hpp"

namespace linreg::detail {

template <template <class> class Data, class Scalar>
class RidgeShortcut {
 public:
  RidgeShortcut(const Data<Scalar>& data, const List& alphas, bool fit_intercept, ProgressMeter& meter)
      : data_(&data),
        alphas_(&alphas),
        fit_intercept_(fit_intercept),
        unit_(error_unit(data)),
        meter_(&meter),
        found_(std::ssize(alphas)) {
    run(data);
  }

  template <class Model>
  [[nodiscard]] TunedModel<Model> tuned() const {
    return {solution_.model<Model>(data_->who), curve_};
  }

 private:
  void run(const Dataset<Scalar>& given) {
    const PlainRows<Scalar> plain(given, {0, fit_intercept_});
    const Dataset<Scalar>& data = plain.data();
    LeastSquaresSolver<Scalar> solver(data, plain.problem(std::ranges::max(*alphas_)));
    const auto solve = [&](double alpha) { return solver.solve(alpha); };
    if (is_wide(data)) {
      WideSolver<Scalar>& wide = solver.wide();
      const auto exact = [&]() -> const auto& { return wide.template products<Wider<Scalar>>(); };
      through_rows(wide.rows().centring(), wide.template products<double>(), exact, wide.rows().exponent());
    } else {
      TallSolver<Scalar>& tall = solver.tall();
      const auto exact = [&] { return tall.template sums<Wider<Scalar>>(); };
      through_columns(tall.template sums<double>(), exact, solve, [&](auto visit) { visit(data); });
    }
    conclude(solve);
  }

  void run(const SparseDataset<Scalar>& data) {
    if (std::min(data.rows(), data.features()) > largest_sparse_gram) {
      fail<LimitError>(data.who, "leave-one-out on sparse X needs at most ", largest_sparse_gram,
                       " rows or columns, and X is ", data.rows(), " x ", data.features(), "; set folds");
    }
    SparseSolver<Scalar> solver(data, fit_intercept_);
    const auto solve = [&](double alpha) { return solver.solve({alpha, fit_intercept_}); };
    if (data.features() > data.rows()) {
      const RowCentring centring(data.weights, data.rows(), fit_intercept_);
      int exponent = 0;
      const RowProducts<Doubled> products(sparse_row_products(data, exponent), centring);
      through_rows(centring, products, [&]() -> const auto& { return products; }, exponent);
    } else {
      through_columns(
          solver.sums(), [&] { return solver.sums(); }, solve,
          [&](auto visit) { for_each_dense_batch<Scalar>(data, visit); });
    }
    conclude(solve);
  }

  void through_columns(const auto& sums, const auto& exact, const auto& solve, const auto& batches) {
    TallLeaveOneOut<Scalar>::find(sums, exact, solve, batches, *alphas_, fit_intercept_, unit_, *meter_, found_);
  }

  /// The products have X in units of 2^exponent.
  void through_rows(const RowCentring& centring, const auto& products, const auto& exact, int exponent) {
    List penalties = *alphas_;
    for (double& alpha : penalties)
      alpha = std::min(times_power_of_two(alpha, -data_->weights.exponent - 2 * exponent), 1e100);
    WideLeaveOneOut<Scalar>(data_->targets_only(), centring, found_).find(products, exact, penalties, *meter_);
  }

  /// Refits the few rows that the shortcut left out, and solves at the best alpha.
  void conclude(Callback<Solution(double)> solve) {
    const Progress silent;
    ProgressMeter meter(data_->who, silent, 0);
    const RidgeFamily family(data_->who, {0, fit_intercept_}, meter);
    for (const auto& [row, positions] : found_.left_out()) {
      Rows others = RowSet(data_->rows()).kept;
      others.erase(others.begin() + row);
      List some;
      for (const Index k : positions) some.push_back((*alphas_)(k));
      Buffer<FoldErrors> errors(std::ssize(some));
      refit_errors(family, *data_, others, {&row, 1}, some, unit_, errors.data());
      const FoldErrors* next = errors.data();
      for (const Index k : positions) found_.errors()[k] = found_.errors()[k] + *next++;
      meter_->advance(0);
    }
    curve_ = error_curve(*alphas_, found_.errors(), unit_);
    solution_ = solve((*alphas_)(curve_.best));
  }

  const Data<Scalar>* data_;
  const List* alphas_;
  bool fit_intercept_;
  int unit_;
  ProgressMeter* meter_;
  ShortcutErrors found_;
  ErrorCurve curve_;
  Solution solution_;
};

}  // namespace linreg::detail
