#pragma once

// Least squares and ridge on sparse columns: exactly from their sums when they are few, and else by conjugate
// gradients, which hand over to the sums if the columns turn out ill-conditioned.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "linreg/moments/sparse_sums.hpp"
#include "linreg/solvers/column_design.hpp"
#include "linreg/solvers/conjugate_gradients.hpp"
#include "linreg/solvers/tall_least_squares.hpp"

namespace linreg::detail {

/// The most columns, or rows, of sparse data whose products are stored: a gigabyte at doubled precision.
inline constexpr Index largest_sparse_gram = 8192;

template <class Scalar>
class SparseSolver {
 public:
  SparseSolver(const SparseDataset<Scalar>& data, bool fit_intercept) : data_(data), fit_intercept_(fit_intercept) {
    data.check_not_empty();
  }

  [[nodiscard]] CentredSums<Doubled>& sums() {
    if (!sums_) sums_ = sparse_sums(data_, fit_intercept_);
    return *sums_;  // NOLINT(bugprone-unchecked-optional-access)
  }

  [[nodiscard]] ColumnDesign& design() { return design_ ? *design_ : design_.emplace(data_, fit_intercept_); }

  [[nodiscard]] Solution solve(const LeastSquares& problem) {
    // Without a penalty only the sums can tell the rank, so they are used for longer.
    const Index few = problem.alpha > 0 ? 256 : 1024;
    if (data_.features() > few && !sums_) {
      Solution solution(data_.features(), data_.targets());
      bool reached = true;
      for (Index t = 0; reached && t < data_.targets(); ++t) reached = iterate(problem, t, solution);
      if (reached) return solution;
      if (!can_store()) {
        fail<ConvergenceError>(
            data_.who, "the sparse columns are too ill-conditioned for conjugate gradients, and more than ",
            largest_sparse_gram, " cannot be solved directly; scale them, or use a larger ridge penalty");
      }
    }
    return solve_sums<Scalar>(sums(), problem);
  }

 private:
  [[nodiscard]] bool can_store() const { return data_.features() <= largest_sparse_gram; }

  /// Solves for one target, and returns whether the result can be trusted.
  bool iterate(const LeastSquares& problem, Index t, Solution& solution) {
    ColumnDesign& columns = design();
    const Index p = columns.features();
    Rows all(static_cast<std::size_t>(p));
    std::iota(all.begin(), all.end(), 0);
    Vector<double> ridge(p);
    Vector<double> weights(p);  // 1 / each column's curvature.
    Vector<double> reach(p);    // The preconditioner.
    describe(problem, ridge, weights, reach);

    const auto gradient = [&](const Vector<double>& slopes, Index target, Vector<double>& out) {
      columns.reset(all, slopes.data(), target);
      columns.correlations(out.data());
      out = ridge.cwiseProduct(slopes) - out;
    };
    const auto size = [&](const Vector<double>& v) { return std::sqrt(v.cwiseAbs2().dot(weights)); };
    Vector<double> slopes = Vector<double>::Zero(p);
    Vector<double> right(p);
    gradient(slopes, t, right);
    const double start = size(right);
    const Index most_steps = can_store() ? 1000 : 100'000;

    // The residual falls by 2 / sqrt(condition) a step, so its pace tells how much lower than the promise it must go.
    double condition = 1;
    Index steps = 0;
    const auto go_on = [&](Index step, const Vector<double>& residual) {
      steps = step;
      const double fall = start == 0 ? 0 : size(residual) / start;
      if (fall <= epsilon<double>) return false;
      if (fall < 0.5) condition = std::max(square(2 * static_cast<double>(step) / std::log(fall)), 1.0);
      return fall * condition > promised_error<Scalar> / 4 && step < most_steps;
    };
    slopes = conjugate_gradients<Vector<double>>(
        -right, [&](const Vector<double>& v, Vector<double>& out) { gradient(v, columns.no_target, out); },
        [&](Vector<double>& v) { v.array() *= reach.array(); }, go_on);

    // The residual that the iteration keeps can drift from the true one.
    gradient(slopes, t, right);
    const double error = start == 0 ? 0 : size(right) / start * condition;
    columns.write(all, slopes.data(), t, solution);
    FitReport& report = solution.report();
    report = {.method = Method::conjugate_gradients,
              .condition = std::max(report.condition, std::sqrt(condition)),
              .iterations = report.iterations + steps};
    return steps < most_steps && error <= (can_store() ? promised_error<Scalar> : least_sparse_accuracy);
  }

  /// What a fit that is too large to solve directly must reach.
  static constexpr double least_sparse_accuracy = std::max(promised_error<Scalar>, 1e-7);

  /// Scaling each column by its own size converges soonest on tall data. But it would change which of many solutions
  /// is found, and on wide data would spread the one eigenvalue that the penalty gives to all the null space.
  void describe(const LeastSquares& problem, Vector<double>& ridge, Vector<double>& weights, Vector<double>& reach) {
    const ColumnDesign& columns = design();
    int widest = -exponent_limit<double>;
    for (Index j = 0; j < ridge.size(); ++j) widest = std::max(widest, columns.column(j).exponent);
    const double alpha = problem.alpha / columns.total_weight();
    const bool own_sizes = problem.standardize || (alpha > 0 && data_.rows() > data_.features());
    for (Index j = 0; j < ridge.size(); ++j) {
      const DesignColumn& column = columns.column(j);
      const bool constant = column.variance == 0;
      ridge(j) = constant ? 0
                          : std::min(problem.standardize ? alpha * column.variance
                                                         : times_power_of_two(alpha, -2 * column.exponent),
                                     1e300);
      weights(j) = constant ? 0 : 1 / (column.variance + ridge(j));
      reach(j) = own_sizes || constant ? weights(j) : times_power_of_two(1.0, 2 * (column.exponent - widest));
    }
  }

  SparseDataset<Scalar> data_;
  bool fit_intercept_;
  std::optional<CentredSums<Doubled>> sums_;
  std::optional<ColumnDesign> design_;
};

}  // namespace linreg::detail
