#pragma once

// Ridge at many alphas, from every kind of data. The data is read once for all of them.

#include <algorithm>
#include <limits>
#include <utility>

#include "linreg/core/progress.hpp"
#include "linreg/model/path.hpp"
#include "linreg/solvers/ridge_fit.hpp"

namespace linreg::detail {

/// Ridge as a family of penalised fits; see NetFamily.
class RidgeFamily {
 public:
  RidgeFamily(std::string_view who, const LeastSquares& problem, ProgressMeter& meter)
      : who_(who), problem_(problem), meter_(&meter) {}

  [[nodiscard]] bool fit_intercept() const { return problem_.fit_intercept; }

  template <class Scalar, class Real>
  bool solve_sums(CentredSums<Real> sums, Alphas& alphas, PathSink sink) const {
    const auto squares = [&](Index j) {
      const auto scaled = as<double>(sums.products(j, j));
      return scaled > 0 ? times_power_of_two(scaled, 2 * sums.columns[j].exponent + sums.weight_exponent) : -1;
    };
    const double weight = times_power_of_two(as<double>(sums.weight), sums.weight_exponent);
    bool precise = true;
    alphas.settle([&] { return grid_ends(sums.features, weight, squares); });
    each_alpha(alphas.list(), sink, [&](double alpha) {
      NormalEquations<Real, Scalar> equations(sums, {alpha, problem_.fit_intercept, problem_.standardize});
      equations.solve();
      precise = precise && equations.settled();
      return equations.solution(
          is_doubled<Real> || is_last_step<Real, Scalar> ? Method::doubled_cholesky : Method::cholesky, 0);
    });
    return precise || is_doubled<Real>;
  }

  template <class Scalar>
  void solve(const Dataset<Scalar>& data, Alphas& alphas, PathSink sink) const {
    const PlainRows<Scalar> rows(data, problem_);
    settle(data, alphas);
    LeastSquaresSolver<Scalar> solver(rows.data(), rows.problem(std::ranges::max(alphas.list())));
    each_alpha(alphas.list(), sink, [&](double alpha) {
      Solution solution = solver.solve(alpha);
      rows.restore(solution);
      return solution;
    });
  }

  template <class Scalar>
  void solve(const SparseDataset<Scalar>& data, Alphas& alphas, PathSink sink) const {
    SparseSolver<Scalar> solver(data, fit_intercept());
    settle(data, alphas);
    each_alpha(alphas.list(), sink,
               [&](double alpha) { return solver.solve({alpha, problem_.fit_intercept, problem_.standardize}); });
  }

  /// Turns a grid into a list.
  template <class Scalar>
  void settle(const Dataset<Scalar>& data, Alphas& alphas) const {
    alphas.settle([&] {
      const Buffer<ColumnSummary> columns = summarize_columns(data, fit_intercept());
      const double weight = times_power_of_two(columns[0].weight, data.weights.exponent);
      return grid_ends(data.features(), weight, [&](Index j) {
        return columns[j].mean_square > 0 ? weight * square(columns[j].root_mean_square()) : -1;
      });
    });
  }

  template <class Scalar>
  void settle(const SparseDataset<Scalar>& data, Alphas& alphas) const {
    alphas.settle([&] {
      const ColumnDesign columns(data, fit_intercept());
      return grid_ends(data.features(), columns.total_weight(), [&](Index j) {
        const DesignColumn& column = columns.column(j);
        return column.variance > 0 ? columns.total_weight() * times_power_of_two(column.variance, 2 * column.exponent)
                                   : -1;
      });
    });
  }

 private:
  /// From an alpha that shrinks every coefficient to a tenth or less, to one that barely touches the smallest column.
  /// squares(j) is column j's centred sum of squares, or -1 if it is constant.
  [[nodiscard]] std::pair<double, double> grid_ends(Index features, double weight,
                                                    Callback<double(Index)> squares) const {
    double total = 0;
    double least = std::numeric_limits<double>::max();
    for (Index j = 0; j < features; ++j) {
      if (squares(j) < 0) continue;
      const double size = problem_.standardize ? weight : squares(j);
      total += size;
      least = std::min(least, std::max(size, 1e-280));
    }
    if (!is_finite(10 * total) || (least <= 1e-280 && total < least)) {
      fail<DataError>(who_, "X is too large or too small for a grid of alphas; change its units, or set standardize");
    }
    return total > 0 ? std::pair(10 * total, 1e-6 * least) : std::pair(1.0, 1e-3);
  }

  /// Small alphas go first: a huge one moves the sums to units in which the data would underflow.
  void each_alpha(const List& values, PathSink sink, Callback<Solution(double)> solve) const {
    std::vector<Index> order = falling_order(values);
    std::ranges::reverse(order);
    for (const Index k : order) {
      Solution solution = solve(values(k));
      sink(k, solution);
      meter_->advance();
    }
  }

  std::string_view who_;
  LeastSquares problem_;
  ProgressMeter* meter_;
};

}  // namespace linreg::detail
