#pragma once

// All that a coordinate-wise or Krylov solver asks of the data, and the version of it that works on sums.

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>

#include "linreg/kernels/vectors.hpp"
#include "linreg/moments/centred_sums.hpp"
#include "linreg/solvers/solution.hpp"

namespace linreg::detail {

/// A column in units of 2^exponent. Without an intercept the mean is 0, and the variance is the mean square.
struct DesignColumn {
  int exponent = 0;
  Doubled mean{};
  double variance = 0;  ///< Exactly 0 for a column that is constant up to the rounding of its values.
};

/// Centred columns and the residuals of some slopes. Every product is a weighted mean over the rows.
template <class Real>
class Design {
 public:
  /// Stands for a target of zeros.
  static constexpr Index no_target = -1;

  Design(const Design&) = delete;
  Design(Design&&) = delete;
  Design& operator=(const Design&) = delete;
  Design& operator=(Design&&) = delete;
  virtual ~Design() = default;

  [[nodiscard]] Index features() const { return features_; }
  [[nodiscard]] Index targets() const { return columns_.size() - features_; }
  [[nodiscard]] const DesignColumn& column(Index j) const { return columns_[j]; }
  [[nodiscard]] const DesignColumn& target(Index t) const { return columns_[features_ + t]; }

  /// Computes the residuals afresh, from the slopes of the listed columns. Returns their mean square.
  virtual double reset(std::span<const Index> support, const double* slopes, Index target) = 0;

  /// Adds to slope j.
  virtual void move(Index j, double step) = 0;

  /// The product of column j with the residuals; and those of some columns.
  [[nodiscard]] virtual double correlation(Index j) const = 0;
  virtual void correlations(std::span<const Index> columns, double* out) const {
    for (const Index j : columns) *out++ = correlation(j);
  }

  /// Every column's correlation. One that is certainly smaller in size than limits[j] may be approximate.
  virtual void screen(const double* /*limits*/, double* out) {
    for (Index j = 0; j < features_; ++j) out[j] = correlation(j);
  }

  /// The products of column j with others.
  virtual void products(Index j, std::span<const Index> others, Real* out) = 0;

  /// The multiply-adds that a move of slope j takes, and that its product with another column does.
  [[nodiscard]] virtual Index move_cost(Index j) const = 0;
  [[nodiscard]] virtual Index product_cost(Index j) const = 0;

  /// Writes slopes, and the intercept that goes with them, in the caller's units.
  void write(std::span<const Index> support, const double* slopes, Index t, Solution& solution) const {
    Doubled intercept = target(t).mean;
    for (const Index j : support) {
      solution.coefficient(j, t) = times_power_of_two(slopes[j], target(t).exponent - column(j).exponent);
      intercept = intercept - column(j).mean * as<Doubled>(slopes[j]);
    }
    solution.intercept(t) = times_power_of_two(as<double>(intercept), target(t).exponent);
  }

 protected:
  Design(Index features, Index targets) : features_(features), columns_(features + targets) {}

  template <class Scalar>
  void describe(Index j, DesignColumn column) {
    if (j < features_ && is_rounding<Scalar>(std::sqrt(column.variance), column.mean.high)) column.variance = 0;
    columns_[j] = column;
  }

 private:
  Index features_;
  Buffer<DesignColumn> columns_;
};

/// Keeps the correlations themselves up to date, so that nothing depends on the number of rows.
template <class Real>
class SumsDesign final : public Design<Real> {
 public:
  template <class Scalar>
  SumsDesign(const CentredSums<Real>& sums, std::type_identity<Scalar> /*input*/)
      : Design<Real>(sums.features, sums.targets()), size_(sums.size()), products_(size_, size_), correlations_(size_) {
    const Real share = as<Real>(1.0) / sums.weight;
    for (Index j = 0; j < size_; ++j) {
      for (Index i = j; i < size_; ++i) products_(i, j) = products_(j, i) = normalised(sums.products(i, j) * share);
      this->template describe<Scalar>(
          j, {sums.columns[j].exponent, sums.columns[j].mean, std::max(as<double>(products_(j, j)), 0.0)});
    }
  }

  double reset(std::span<const Index> support, const double* slopes, Index target) override {
    const Index column = this->features() + target;
    std::fill(correlations_.begin(), correlations_.end(), Real{});
    if (target != this->no_target) move(column, -1);
    for (const Index j : support) move(j, slopes[j]);
    Real squares = target == this->no_target ? Real{} : correlations_[column];
    for (const Index j : support) squares = squares - as<Real>(slopes[j]) * correlations_[j];
    return std::max(as<double>(squares), 0.0);
  }

  void move(Index j, double step) override {
    if (step == 0) return;
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      add_multiple<Target>(size_, as<Real>(-step), products_.column(j), correlations_.data());
    });
  }

  [[nodiscard]] double correlation(Index j) const override { return as<double>(correlations_[j]); }

  void products(Index j, std::span<const Index> others, Real* out) override {
    for (const Index k : others) *out++ = products_(k, j);
  }

  [[nodiscard]] Index move_cost(Index /*j*/) const override { return size_; }
  [[nodiscard]] Index product_cost(Index /*j*/) const override { return 1; }

 private:
  Index size_;
  Grid<Real> products_;
  Buffer<Real> correlations_;
};

}  // namespace linreg::detail
