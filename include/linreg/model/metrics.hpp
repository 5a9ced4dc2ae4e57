#pragma once

// How far predictions are from the truth. Each takes optional row weights and works in double. With several
// targets, the sum of squares is summed over them and every other metric is averaged, as in scikit-learn.

#include <string_view>

#include "linreg/moments/column_summary.hpp"

namespace linreg {
namespace detail {

/// The residuals of one call of a metric, summarised by target. The arguments must outlive it.
class Residuals {
 public:
  template <class Truth, class Predicted, class WType>
  Residuals(std::string_view who, const Truth& y_true, const Predicted& y_pred, const WType& weights)
      : truth_(who, y_true), weights_(who, weights) {
    const Input<double> predicted(who, y_pred);
    const View<double> truth = targets_of<Truth> == 1 ? truth_.column() : truth_.view();
    const View<double> guess = targets_of<Predicted> == 1 ? predicted.column() : predicted.view();
    check_same_rows(who, "y_pred", guess.rows, "y_true", truth.rows);
    data_ = Dataset<double>{.who = who, .X = truth, .x_name = "y_true"};
    if constexpr (!std::same_as<WType, Unweighted>) {
      data_.weights = check_weights(who, weights_.column(), "y_true", truth.rows);
    }
    data_.check_not_empty();
    if (truth.columns == 0) fail<ShapeError>(who, "y_true has no columns; at least one is needed");
    check_columns(who, "y_pred", guess.columns, truth.columns);
    summarize(guess);
  }

  [[nodiscard]] double mean_square() const {
    return average(
        [](const ColumnSummary& column) { return times_power_of_two(column.mean_square, 2 * column.exponent); });
  }
  [[nodiscard]] double mean_magnitude() const {
    return average([](const ColumnSummary& column) { return column.unscaled(column.mean_magnitude); });
  }

  /// The mean over the targets of value(summary of its residuals).
  template <class Value>
  [[nodiscard]] double average(const Value& value) const {
    double sum = 0;
    for (const ColumnSummary& column : columns_) sum += value(column);
    return sum / static_cast<double>(columns_.size());
  }

  [[nodiscard]] double sum_of_squares() const {
    double sum = 0;
    for (const ColumnSummary& column : columns_) {
      sum += times_power_of_two(column.mean_square * column.weight, 2 * column.exponent + data_.weights.exponent);
    }
    return sum;
  }

  template <class Scalar = double>
  [[nodiscard]] double r2() const {
    const Buffer<ColumnSummary> truth = summarize_columns<Scalar>(data_, true);
    double sum = 0;
    for (Index t = 0; t < truth.size(); ++t) {
      const ColumnSummary& residual = columns_[t];
      if (truth[t].mean_square == 0) {
        sum += residual.mean_square == 0 ? 1 : 0;
      } else {
        const double ratio = residual.mean_square / truth[t].mean_square;
        sum += 1 - times_power_of_two(ratio, 2 * (residual.exponent - truth[t].exponent));
      }
    }
    return sum / static_cast<double>(truth.size());
  }

 private:
  template <class Scalar>
  void summarize(View<Scalar> guess) {
    // Halves cannot overflow when subtracted.
    Matrix<Scalar> halves(guess.rows, guess.columns);
    const Index tasks = task_count(halves.size(), guess.rows);
    parallel_for(tasks, [&](Index task) {
      const Span rows = Span{0, guess.rows}.piece(task, tasks);
      for (Index t = 0; t < guess.columns; ++t) {
        for (Index i = rows.first; i < rows.end; ++i) halves(i, t) = data_.X(i, t) / 2 - guess(i, t) / 2;
      }
    });
    Dataset<Scalar> residuals = data_;
    residuals.X = strided(halves);
    const Dataset<Scalar> both{data_.who, data_.X, guess, data_.weights, "y_true", "y_pred"};
    residuals.origin = &both;
    columns_ = summarize_columns(residuals, false);
    for (ColumnSummary& column : columns_) ++column.exponent;
  }

  Input<double> truth_;
  Input<double> weights_;
  Dataset<double> data_;
  Buffer<ColumnSummary> columns_;
};

}  // namespace detail

/// SSE: the weighted sum of squared residuals.
template <Numbers Truth = detail::Braced, Numbers Predicted = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] double sum_squared_error(const Truth& y_true, const Predicted& y_pred, const WType& weights = {}) {
  return detail::Residuals("sum_squared_error", y_true, y_pred, weights).sum_of_squares();
}

/// MSE: SSE over the sum of the weights.
template <Numbers Truth = detail::Braced, Numbers Predicted = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] double mean_squared_error(const Truth& y_true, const Predicted& y_pred, const WType& weights = {}) {
  return detail::Residuals("mean_squared_error", y_true, y_pred, weights).mean_square();
}

/// Half the MSE: the cost J = SSE / 2n of the textbooks.
template <Numbers Truth = detail::Braced, Numbers Predicted = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] double half_mean_squared_error(const Truth& y_true, const Predicted& y_pred, const WType& weights = {}) {
  return mean_squared_error(y_true, y_pred, weights) / 2;
}

/// RMSE: the root of the MSE, found without squaring in the caller's units.
template <Numbers Truth = detail::Braced, Numbers Predicted = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] double root_mean_squared_error(const Truth& y_true, const Predicted& y_pred, const WType& weights = {}) {
  return detail::Residuals("root_mean_squared_error", y_true, y_pred, weights).average([](const auto& column) {
    return column.root_mean_square();
  });
}

/// MAE: the weighted mean of the residuals' magnitudes.
template <Numbers Truth = detail::Braced, Numbers Predicted = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] double mean_absolute_error(const Truth& y_true, const Predicted& y_pred, const WType& weights = {}) {
  return detail::Residuals("mean_absolute_error", y_true, y_pred, weights).mean_magnitude();
}

/// R²: 1 - SSE / (the squares of y_true about its mean). If y_true is constant, it is 1 for a perfect prediction
/// and 0 for any other.
template <Numbers Truth = detail::Braced, Numbers Predicted = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] double r2_score(const Truth& y_true, const Predicted& y_pred, const WType& weights = {}) {
  return detail::Residuals("r2_score", y_true, y_pred, weights).r2();
}

}  // namespace linreg
