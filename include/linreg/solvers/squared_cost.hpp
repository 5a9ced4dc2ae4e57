#pragma once

// The cost J = (SSE + alpha |w|²) / 2n and its gradient, from sums on tall data and from the rows on wide data.

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "linreg/moments/column_summary.hpp"
#include "linreg/moments/sum_products.hpp"
#include "linreg/solvers/normal_equations.hpp"

namespace linreg::detail {

/// The part of J that is left once the intercept is at its best. Each column is in units of 2^exponent.
class SquaredCost {
 public:
  struct Column {
    int exponent = 0;
    double mean = 0;  ///< 0 without an intercept.
    double variance = 0;
    double penalty = 0;  ///< alpha / n.
  };

  SquaredCost(const SquaredCost&) = delete;
  SquaredCost(SquaredCost&&) = delete;
  SquaredCost& operator=(const SquaredCost&) = delete;
  SquaredCost& operator=(SquaredCost&&) = delete;
  virtual ~SquaredCost() = default;

  [[nodiscard]] Index features() const { return columns_.size() - 1; }
  [[nodiscard]] const Column& column(Index j) const { return columns_[j]; }
  [[nodiscard]] const Column& target() const { return columns_[features()]; }

  /// Returns the cost and writes its gradient. With y taken `times` 0, the gradient is the Hessian times the slopes.
  virtual double evaluate(const double* slopes, double times, double* gradient) = 0;

  /// Whether descent may scale each column on its own. Where many slopes fit, that changes which it ends at.
  [[nodiscard]] virtual bool allows_scaling() const { return false; }

  /// How far slopes with this gradient are from the minimiser, in deviations; 0 if that is not known.
  [[nodiscard]] virtual double distance(const double* /*gradient*/) const { return 0; }

  /// Takes slopes to those of least norm that fit as well.
  virtual void shorten(double* /*slopes*/) {}

  virtual void describe(FitReport& /*report*/) const {}

 protected:
  explicit SquaredCost(Index features) : columns_(features + 1) {}
  void set(Index j, const Column& column) { columns_[j] = column; }

 private:
  Buffer<Column> columns_;
};

/// A step costs p², however many rows there were.
template <class Real, class Scalar>
class CostFromSums final : public SquaredCost {
 public:
  CostFromSums(CentredSums<Real> sums, const LeastSquares& problem)
      : SquaredCost(sums.features),
        sums_(std::move(sums)),
        equations_(sums_, problem),
        share_(as<Real>(1.0) / sums_.weight),
        vector_(sums_.size()),
        product_(sums_.size()) {
    for (Index j = 0; j < sums_.size(); ++j) {
      const double penalty = j < features() ? equations_.penalty(j) * as<double>(share_) : 0;
      const double variance = std::max(as<double>(sums_.products(j, j) * share_), 0.0);
      const ColumnMoments& column = sums_.columns[j];
      set(j, {column.exponent, column.mean.high, variance, penalty});
      for (Index i = j + 1; i < sums_.size(); ++i) sums_.products(j, i) = sums_.products(i, j);
    }
  }

  /// Whether sums at this precision give the minimiser and the least cost to about nine digits.
  [[nodiscard]] bool precise_enough() {
    if (equations_.system().deficient() || !(equations_.system().contraction() < 1e-9)) return false;
    Buffer<Real> slopes(features());
    std::copy_n(sums_.products.column(features()), features(), slopes.data());
    equations_.system().solve(slopes.data());
    auto least = as<double>(sums_.products(features(), features()));
    for (Index j = 0; j < features(); ++j) least -= as<double>(slopes[j] * sums_.products(features(), j));
    return sums_.resolves(least, slopes, 1e-9);
  }

  double evaluate(const double* slopes, double times, double* gradient) override {
    const Index size = sums_.size();
    std::transform(slopes, slopes + features(), vector_.data(), as<Real, double>);
    vector_[features()] = as<Real>(-times);
    const Real squares = dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index j = 0; j < size; ++j) product_[j] = dot<Target>(size, sums_.products.column(j), vector_.data());
      return dot<Target>(size, product_.data(), vector_.data());
    });
    const auto share = as<double>(share_);
    for (Index j = 0; j < features(); ++j) gradient[j] = as<double>(product_[j]) * share;
    return std::max(as<double>(squares) * share / 2, 0.0);
  }

  [[nodiscard]] bool allows_scaling() const override { return true; }

  [[nodiscard]] double distance(const double* gradient) const override {
    Buffer<Real> step(features());
    for (Index j = 0; j < features(); ++j) step[j] = as<Real>(gradient[j]) * sums_.weight;
    equations_.system().solve(step.data());
    double squares = 0;
    for (Index j = 0; j < features(); ++j) squares += square(as<double>(step[j])) * column(j).variance;
    return std::sqrt(squares);
  }

  void shorten(double* slopes) override {
    std::transform(slopes, slopes + features(), vector_.data(), as<Real, double>);
    equations_.system().project(vector_.data());
    std::transform(vector_.data(), vector_.data() + features(), slopes, as<double, Real>);
  }

  void describe(FitReport& report) const override {
    report.rank = equations_.system().rank();
    report.condition = equations_.system().condition();
  }

 private:
  CentredSums<Real> sums_;
  NormalEquations<Real, Scalar> equations_;
  Real share_;  ///< 1 / n.
  Buffer<Real> vector_;
  Buffer<Real> product_;
};

/// A step is one pass over the rows, which makes residuals and gradient together.
template <class Scalar>
class CostFromRows final : public SquaredCost {
 public:
  CostFromRows(const Dataset<Scalar>& data, const LeastSquares& problem)
      : SquaredCost(data.features()), data_(data), frames_(data.columns()), vector_(data.columns() + 1, 1) {
    const Buffer<ColumnSummary> summaries = summarize_columns(data, problem.fit_intercept);
    weight_ = summaries[0].weight;
    for (Index j = 0; j < data.columns(); ++j) {
      const ColumnSummary& summary = summaries[j];
      // The unit of a column of zeros is free, and the lowest would make its penalty overflow.
      const int exponent = summary.mean == 0 && summary.mean_square == 0 ? 0 : summary.exponent;
      frames_[j] = {exponent, problem.fit_intercept ? summary.mean : 0};
      const double penalty = times_power_of_two(problem.alpha / weight_, -data.weights.exponent - 2 * exponent);
      set(j, {exponent, frames_[j].shift, summary.mean_square, j < features() ? penalty : 0});
    }
  }

  double evaluate(const double* slopes, double times, double* gradient) override {
    std::copy_n(slopes, features(), vector_.column(0));
    vector_(features(), 0) = -times;
    const auto tiling = normal_tiling<double>(data_, 1);
    Buffer<double> squares(tiling.tiles);
    const auto read = [&](TileReader<double, Scalar>& reader, Lookahead next) {
      return reader.framed(frames_.data(), next);
    };
    const auto measure = [&](const TileReader<double, Scalar>& reader, Index /*k*/, Tile<double> residuals) {
      squares[reader.first_row() / tiling.height] = dot<Baseline>(residuals.rows, residuals.data, residuals.data);
    };
    const Grid<double> products = normal_products(data_, vector_, read, measure);
    for (Index j = 0; j < features(); ++j) gradient[j] = products(j, 0) / weight_;
    return std::accumulate(squares.begin(), squares.end(), 0.0) / weight_ / 2;
  }

 private:
  Dataset<Scalar> data_;
  Frames frames_;
  Grid<double> vector_;
  double weight_ = 0;
};

template <class Scalar>
std::unique_ptr<SquaredCost> cost_from_sums(CentredSums<Wider<Scalar>> sums, const LeastSquares& problem) {
  return std::make_unique<CostFromSums<Wider<Scalar>, Scalar>>(std::move(sums), problem);
}

/// The data must outlive the result.
template <class Scalar>
std::unique_ptr<SquaredCost> cost_from_data(const Dataset<Scalar>& data, const LeastSquares& problem) {
  data.check_not_empty();
  check_columns(data.who, "y", data.targets(), 1);
  if (is_wide(data)) return std::make_unique<CostFromRows<Scalar>>(data, problem);
  Frames frames = guess_frames(data, problem.fit_intercept);
  if constexpr (std::same_as<Scalar, double>) {
    auto fast = std::make_unique<CostFromSums<double, double>>(
        sum_products<double>(data, problem.fit_intercept, frames), problem);
    if (fast->precise_enough()) return fast;
  }
  return cost_from_sums<Scalar>(sum_products<Wider<Scalar>>(data, problem.fit_intercept, frames), problem);
}

}  // namespace linreg::detail
