#pragma once

// Least squares and ridge on sparse columns: exactly from their sums when they are few, and else by conjugate
// gradients, which hand over to the sums if the columns turn out ill-conditioned.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "linreg/moments/sparse_sums.hpp"
#include "linreg/solvers/column_design.hpp"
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

  /// Solves for one target, and returns whether the result can be trusted. The steps are those of CGLS, arranged so
  /// that one pass over X makes both the gradient and X times the next direction.
  bool iterate(const LeastSquares& problem, Index t, Solution& solution) {
    ColumnDesign& columns = design();
    const Index p = columns.features();
    Vector<double> ridge(p);
    Vector<double> weights(p);  // 1 / each column's curvature.
    Vector<double> reach(p);    // The preconditioner.
    describe(problem, ridge, weights, reach);

    Vector<double> slopes = Vector<double>::Zero(p);
    Vector<double> direction = slopes;
    Vector<double> pulls(p);
    Vector<double> residuals = columns.target_values(t);
    Vector<double> change = Vector<double>::Zero(columns.rows());  // X times the direction.
    const auto pass = [&](const Vector<double>& values) {
      return columns.combine(
          values, [&](Index j, double product) { return reach(j) * (pulls(j) = product - ridge(j) * slopes(j)); });
    };
    const auto size = [&] { return std::sqrt(pulls.cwiseAbs2().dot(weights)); };

    Pace pace;
    const Index most_steps = can_store() ? 1000 : 100'000;
    for (double last_energy = 1; pace.steps < most_steps; ++pace.steps) {
      const Vector<double> fitted = pass(residuals);
      if (pace.error(size()) <= promised_error<Scalar> / 2 || pace.fall <= 8 * epsilon<double>) break;
      const double energy = pulls.cwiseAbs2().dot(reach);
      direction = reach.cwiseProduct(pulls) + (energy / last_energy) * direction;
      change = fitted + (energy / std::exchange(last_energy, energy)) * change;
      const double curvature = change.squaredNorm() + direction.cwiseAbs2().dot(ridge);
      if (!(curvature > 0)) break;
      slopes += (energy / curvature) * direction;
      residuals -= (energy / curvature) * change;
    }

    // The residuals that the iteration keeps can drift from the true ones.
    Rows all(static_cast<std::size_t>(p));
    std::iota(all.begin(), all.end(), 0);
    columns.reset(all, slopes.data(), t);
    columns.correlations(all, pulls.data());
    pulls -= ridge.cwiseProduct(slopes);
    columns.write(all, slopes.data(), t, solution);
    FitReport& report = solution.report();
    report = {.method = Method::conjugate_gradients,
              .condition = std::max(report.condition, std::sqrt(pace.condition)),
              .iterations = report.iterations + pace.steps};
    return pace.error(size()) <= (can_store() ? promised_error<Scalar> : least_sparse_accuracy);
  }

  /// The gradient falls by 2 / sqrt(condition) a step, so its pace tells how far the slopes' error is above it.
  struct Pace {
    Index steps = 0;
    double start = 0;
    double fall = 1;
    double condition = 1;

    double error(double gradient) {
      if (steps == 0) start = gradient;
      fall = gradient == 0 ? 0 : gradient / start;
      if (fall > 0 && fall < 0.5) condition = std::max(square(2 * static_cast<double>(steps) / std::log(fall)), 1.0);
      return fall * condition;
    }
  };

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
