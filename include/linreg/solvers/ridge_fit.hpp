#pragma once

// Ridge at one alpha, from every kind of data.

#include <string_view>
#include <utility>

#include "linreg/moments/column_summary.hpp"
#include "linreg/solvers/from_moments.hpp"
#include "linreg/solvers/least_squares.hpp"
#include "linreg/solvers/sparse_least_squares.hpp"

namespace linreg::detail {

/// Dense data as LeastSquaresSolver can take it. The rows' system can neither follow a plan nor give each column its
/// own penalty, so wide data that needs either is stored, standardised if asked.
template <class Scalar>
class PlainRows {
 public:
  PlainRows(const Dataset<Scalar>& data, const LeastSquares& problem) : data_(data), problem_(problem) {
    data.check_not_empty();
    if (!is_wide(data) || (data.expansion == nullptr && !problem.standardize)) return;
    stored_ = stored_features(data);
    data_ = data.targets_only();
    data_.X = strided(stored_);
    data_.origin = &data;
    if (!std::exchange(problem_.standardize, false)) return;
    columns_ = summarize_columns(data, problem.fit_intercept);
    for (Index j = 0; j < data.features(); ++j) {
      // Centred first, or a large offset would round away digits.
      const auto standardised = (stored_.col(j).template cast<double>().array() - shift(j)) * scale(j);
      stored_.col(j) = standardised.template cast<Scalar>();
    }
  }

  [[nodiscard]] const Dataset<Scalar>& data() const { return data_; }
  [[nodiscard]] LeastSquares problem(double alpha) const {
    return {alpha, problem_.fit_intercept, problem_.standardize};
  }

  /// Takes a solution back to the caller's columns.
  void restore(Solution& solution) const {
    for (Index t = 0; columns_.size() > 0 && t < solution.targets(); ++t) {
      for (Index j = 0; j < solution.features(); ++j) {
        solution.coefficient(j, t) *= scale(j);
        solution.intercept(t) -= solution.coefficient(j, t) * shift(j);
      }
    }
  }

 private:
  [[nodiscard]] double shift(Index j) const {
    return problem_.fit_intercept ? columns_[j].unscaled(columns_[j].mean) : 0;
  }
  [[nodiscard]] double scale(Index j) const {
    const double deviation = columns_[j].root_mean_square();
    return is_rounding<Scalar>(deviation, shift(j)) ? 0 : 1 / deviation;
  }

  Dataset<Scalar> data_;
  LeastSquares problem_;
  Matrix<Scalar> stored_;
  Buffer<ColumnSummary> columns_;
};

template <class Scalar>
Solution solve_ridge(const Dataset<Scalar>& data, const LeastSquares& problem) {
  const PlainRows<Scalar> rows(data, problem);
  Solution solution = LeastSquaresSolver<Scalar>(rows.data(), rows.problem(problem.alpha)).solve_once();
  rows.restore(solution);
  return solution;
}

template <class XType, class YType, class WType>
ModelFor<XType, YType> fit_ridge(std::string_view who, const LeastSquares& problem, const XType& X, const YType& y,
                                 const WType& weights) {
  const ArgumentsFor<XType> arguments(who, X, y, weights);
  if constexpr (Sparse<XType>) {
    return SparseSolver(arguments.data(), problem.fit_intercept)
        .solve(problem)
        .template model<ModelFor<XType, YType>>(who);
  } else {
    return solve_ridge(arguments.data(), problem).template model<ModelFor<XType, YType>>(who);
  }
}

}  // namespace linreg::detail
