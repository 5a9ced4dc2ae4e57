#pragma once

#include <algorithm>
#include <optional>

#include "linreg/selection/leave_one_out.hpp"
#include "linreg/selection/tune.hpp"

namespace linreg {

/// A Ridge whose alpha has the least cross-validated squared error.
struct RidgeCV {
  Alphas alphas = AlphaGrid{.count = 50};  ///< By default from heavy shrinkage down to almost none.
  /// If not set, exact leave-one-out, for about the price of three fits. With `standardize` each row's fit has
  /// scales of its own, and there is no such shortcut: set folds then, unless the rows are few.
  std::optional<Splitter> folds{};
  bool fit_intercept = true;
  bool standardize = false;  ///< As in Ridge, from each fold's training rows.
  Progress progress{};

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] TunedModel<ModelFor<XType, YType>> fit(const XType& X, const YType& y,
                                                       const WType& weights = {}) const {
    const auto make = [&](detail::ProgressMeter& meter) {
      return detail::RidgeFamily(name, {0, fit_intercept, standardize}, meter);
    };
    if (folds || standardize)
      return detail::tune(name, make, alphas, folds.value_or(LeaveOneOut{}), progress, X, y, weights);

    alphas.check(name);
    const detail::ArgumentsFor<XType> arguments(name, X, y, weights);
    const auto& data = arguments.data();
    data.check_not_empty();
    if (data.weights.positive < 2) detail::fail<ShapeError>(name, "X has 1 row that counts; at least two are needed");
    detail::ProgressMeter meter(name, progress, alphas.size());
    Alphas chosen = alphas;
    make(meter).settle(data, chosen);
    auto [curve, solution] = leave_one_out(data, chosen.list(), meter);
    return {solution.template model<ModelFor<XType, YType>>(name), std::move(curve)};
  }

  static constexpr const char* name = "RidgeCV";
  static constexpr bool reads_plans = true;

 private:
  using Outcome = std::pair<ErrorCurve, detail::Solution>;

  static Outcome conclude(const List& values, const detail::Buffer<detail::FoldErrors>& errors, const auto& solve) {
    const ErrorCurve curve = detail::error_curve(name, values, errors.data());
    return {curve, solve(values(curve.best()))};
  }

  template <class Scalar>
  Outcome leave_one_out(const detail::Dataset<Scalar>& given, const List& values, detail::ProgressMeter& meter) const {
    using Fine = detail::Wider<Scalar>;
    const detail::PlainRows<Scalar> plain(given, {0, fit_intercept});
    const detail::Dataset<Scalar>& data = plain.data();
    detail::LeastSquaresSolver<Scalar> solver(data, plain.problem(std::ranges::max(values)));
    const auto solve = [&](double alpha) { return solver.solve(alpha); };
    if (detail::is_wide(data)) {
      auto& wide = solver.wide();
      List penalties = values;
      for (double& alpha : penalties) alpha = wide.rows().penalty(alpha);
      const auto exact = [&]() -> const auto& { return wide.template products<Fine>(); };
      return conclude(values,
                      detail::wide_leave_one_out(data.targets_only(), wide.rows().centring(),
                                                 wide.template products<double>(), exact, penalties, meter),
                      solve);
    }
    auto& tall = solver.tall();
    const auto exact = [&] { return tall.template sums<Fine>(); };
    const auto batches = [&](auto visit) { visit(data); };
    return conclude(values,
                    detail::TallLeaveOneOut<Scalar>::errors(tall.template sums<double>(), exact, solve, batches, values,
                                                            fit_intercept, meter),
                    solve);
  }

  template <class Scalar>
  Outcome leave_one_out(const detail::SparseDataset<Scalar>& data, const List& values,
                        detail::ProgressMeter& meter) const {
    if (std::min(data.rows(), data.features()) > detail::largest_sparse_gram) {
      detail::fail<LimitError>(name, "leave-one-out on sparse X needs at most ", detail::largest_sparse_gram,
                               " rows or columns, and X is ", data.rows(), " x ", data.features(), "; set folds");
    }
    detail::SparseSolver<Scalar> solver(data, fit_intercept);
    const auto solve = [&](double alpha) { return solver.solve({alpha, fit_intercept}); };
    if (data.features() > data.rows()) {
      const detail::RowCentring centring(data.weights, data.rows(), fit_intercept);
      int exponent = 0;
      const detail::RowProducts<detail::Doubled> products(detail::sparse_row_products(data, exponent), centring);
      List penalties = values;
      for (double& alpha : penalties)
        alpha = std::min(detail::times_power_of_two(alpha, -data.weights.exponent - 2 * exponent), 1e100);
      const auto exact = [&]() -> const auto& { return products; };
      return conclude(
          values, detail::wide_leave_one_out(data.targets_only(), centring, products, exact, penalties, meter), solve);
    }
    const auto exact = [&] { return solver.sums(); };
    const auto batches = [&](auto visit) { detail::for_each_dense_batch<Scalar>(data, visit); };
    return conclude(
        values,
        detail::TallLeaveOneOut<Scalar>::errors(solver.sums(), exact, solve, batches, values, fit_intercept, meter),
        solve);
  }
};

}  // namespace linreg
