#pragma once

// Least squares and ridge on sparse columns: exactly from their sums when they are few, and else by conjugate
// gradients, which hand over to the sums if the columns turn out ill-conditioned.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "linreg/moments/sparse_sums.hpp"
#include "linreg/solvers/column_iteration.hpp"
#include "linreg/solvers/from_moments.hpp"
#include "linreg/solvers/row_iteration.hpp"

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
      if (auto solution = iterate(problem)) return *std::move(solution);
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

  /// Gives nothing if the result cannot be trusted.
  std::optional<Solution> iterate(const LeastSquares& problem) {
    using Word = WordOf<TotalOf<Scalar>>;
    const bool tall = data_.rows() > data_.features();
    const SparseProblem<Word> sparse(design(), problem, promised_error<Scalar>, can_store() ? 1000 : 100'000);
    std::optional<ColumnIteration<Word>> by_columns;
    Rows all(static_cast<std::size_t>(data_.features()));
    std::iota(all.begin(), all.end(), 0);
    Solution solution(data_.features(), data_.targets());
    FitReport& report = solution.report();
    report.method = Method::conjugate_gradients;
    for (Index t = 0; t < data_.targets(); ++t) {
      SparseFit fit = !tall && suits_rows(sparse) ? iterate_on_rows(sparse, t) : SparseFit{};
      report.iterations += fit.steps;
      if (!(fit.error <= promised_error<Scalar>)) {
        if (!by_columns) by_columns.emplace(sparse, problem.standardize || (problem.alpha > 0 && tall));
        SparseFit other = by_columns->solve(t, all);
        report.iterations += other.steps;
        if (other.error < fit.error || is_nan(fit.error)) fit = std::move(other);
      }
      if (!(fit.error <= (can_store() ? promised_error<Scalar> : least_sparse_accuracy))) return std::nullopt;
      design().write(all, fit.slopes.data(), t, solution);
      report.condition = std::max(report.condition, std::sqrt(fit.condition));
    }
    report.least_squares = problem.alpha == 0;
    report.provenance.fit_intercept = fit_intercept_;
    return solution;
  }

  /// What a fit that is too large to solve directly must reach.
  static constexpr double least_sparse_accuracy = std::max(promised_error<Scalar>, 1e-7);

  SparseDataset<Scalar> data_;
  bool fit_intercept_;
  std::optional<CentredSums<Doubled>> sums_;
  std::optional<ColumnDesign> design_;
};

}  // namespace linreg::detail
