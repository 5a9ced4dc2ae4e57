#pragma once

// The ladder for data with more columns than rows. With Z the centred, weighted X, the coefficients are Zᵀa where
// (Z Zᵀ + alpha) a is the centred, weighted y: the Gram kernel runs over the rows, and the system is n x n.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "linreg/moments/row_products.hpp"
#include "linreg/solvers/gram_system.hpp"
#include "linreg/solvers/ladder.hpp"
#include "linreg/solvers/normal_products.hpp"
#include "linreg/solvers/solution.hpp"

namespace linreg::detail {

/// Factors Z Zᵀ + penalty, from products that were summed at the precision Real. A row is dependent if it lies
/// within slack(row, the error of its sums) of the others.
template <class Real>
GramSystem<TotalOf<Real>> factor_rows(RowProducts<TotalOf<Real>> products, double penalty,
                                      Callback<double(Index, double)> slack) {
  const Index n = products.noise.size();
  Buffer<PivotRule> rules(n);
  for (Index j = 0; j < n; ++j) {
    products.gram(j, j) = products.gram(j, j) + as<TotalOf<Real>>(penalty);
    products.noise[j] = std::sqrt(square(products.noise[j]) + penalty);
    rules[j] = {0, slack(j, std::sqrt(kernel_roundoff<Real>) * products.noise[j])};
  }
  return {std::move(products.gram), rules, products.noise, kernel_roundoff<Real>};
}

/// The solution of a wide problem as it is refined.
template <class Scalar>
class WideEquations {
 public:
  WideEquations(const CentredRows<Scalar>& rows, const LeastSquares& problem)
      : rows_(rows),
        problem_(problem),
        n_(rows.data().rows()),
        p_(rows.data().features()),
        duals_(n_, rows.data().targets()),
        steps_(duals_),
        slopes_(p_, rows.data().targets()) {}

  /// Solves and refines. Returns whether the result keeps the promise.
  template <class Total>
  bool solve(GramSystem<Total>& system) {
    report_.rank = problem_.alpha > 0 ? p_ : system.rank() - (problem_.fit_intercept ? 1 : 0);
    report_.condition = system.condition();
    Buffer<Total> work(n_);
    return refine([&](Doubled* right, Doubled* step) {
      std::transform(right, right + n_, work.data(), as<Total, Doubled>);
      system.project(work.data());
      std::transform(work.begin(), work.end(), right, as<Doubled, Total>);
      system.solve(work.data());
      std::transform(work.begin(), work.end(), step, as<Doubled, Total>);
    });
  }

  [[nodiscard]] Solution solution(Method method) const {
    Solution result(p_, slopes_.columns());
    result.report() = report_;
    result.report().method = method;
    result.report().least_squares = problem_.alpha == 0;
    result.report().provenance.fit_intercept = problem_.fit_intercept;
    for (Index t = 0; t < slopes_.columns(); ++t) {
      const int exponent = rows_.target_exponent(t);
      for (Index j = 0; j < p_; ++j) {
        const double slope = times_power_of_two(as<double>(slopes_(j, t)), exponent - rows_.exponent());
        result.coefficient(j, t) = slope;
      }
      result.intercept(t) = times_power_of_two(as<double>(intercepts_[t]), exponent);
    }
    return result;
  }

 private:
  using Fine = Wider<Scalar>;
  /// Projects a right-hand side onto the system's range, and writes the solution for it.
  using Solve = Callback<void(Doubled* right, Doubled* step)>;

  bool refine(Solve solve) {
    Grid<Doubled> fitted(n_, duals_.columns());
    correct(fitted, solve);
    for (double last_error = std::numeric_limits<double>::max(); report_.iterations < most_refinements;) {
      ++report_.iterations;
      fitted = apply();
      // The slopes do not have this correction yet, so its size is their error.
      const double error = correct(fitted, solve);
      if (error <= promised_error<Scalar> / 2) return true;
      if (!(error < last_error / 2)) break;
      last_error = error;
    }
    return false;
  }

  /// Moves the slopes by the duals' latest step, and returns each row's prediction less the reference row's.
  /// Moving them, where they could be made afresh, lets later steps mend what cancels in a large column.
  Grid<Doubled> apply() {
    Grid<Fine> vectors(n_, duals_.columns());
    for (Index t = 0; t < duals_.columns(); ++t) rows_.centring().apply_transposed(steps_.column(t), vectors.column(t));
    const auto read = [&](TileReader<Fine, Scalar>& reader, const Lookahead& next) { return rows_.read(reader, next); };
    const auto keep = [&](const TileReader<Fine, Scalar>& reader, Index t, Tile<Fine> product) {
      for (Index i = 0; i < reader.rows(); ++i) {
        Fine& slope = slopes_(reader.first_row() + i, t);
        slope = slope + product.get(i, 0);
        product.set(i, 0, slope);
      }
    };
    const Grid<Fine> products = normal_products(rows_.transposed(), vectors, read, keep);
    Grid<Doubled> fitted(n_, duals_.columns());
    for (Index t = 0; t < fitted.columns(); ++t) {
      for (Index i = 0; i < n_; ++i) fitted(i, t) = as<Doubled>(products(i, t));
    }
    return fitted;
  }

  /// Moves the duals to cancel the residuals of `fitted`. Returns the largest relative error of a target's slopes.
  double correct(const Grid<Doubled>& fitted, Solve solve) {
    double worst = 0;
    intercepts_ = Buffer<Doubled>(duals_.columns(), {});
    Buffer<Doubled> residuals(n_);
    for (Index t = 0; t < duals_.columns(); ++t) {
      for (Index i = 0; i < n_; ++i) residuals[i] = as<Doubled>(rows_.target(i, t)) - fitted(i, t);
      const Doubled mean = rows_.centring().apply(residuals.data());
      for (Index i = 0; i < n_; ++i)
        residuals[i] = residuals[i] - as<Doubled>(rows_.penalty(problem_.alpha)) * duals_(i, t);
      solve(residuals.data(), steps_.column(t));
      Doubled energy{};
      for (Index i = 0; i < n_; ++i) {
        energy = energy + steps_(i, t) * residuals[i];
        duals_(i, t) = duals_(i, t) + steps_(i, t);
      }
      worst = std::max(worst, relative_error(t, mean, std::sqrt(std::abs(as<double>(energy)))));
    }
    return worst;
  }

  /// Sets target t's intercept, and turns an error in its slopes' plain norm into a relative, column-scaled one.
  double relative_error(Index t, const Doubled& mean_residual, double error) {
    double size = 0;
    double widest = 0;
    double reference_squares = 0;
    intercepts_[t] = mean_residual;
    for (Index j = 0; j < p_; ++j) {
      const double width = rows_.width(j);
      size += square(width * as<double>(slopes_(j, t)));
      widest = std::max(widest, width);
      if (!problem_.fit_intercept || width == 0) continue;
      intercepts_[t] = intercepts_[t] - as<Doubled>(rows_.reference(j)) * as<Doubled>(slopes_(j, t));
      reference_squares += square(rows_.reference(j));
    }
    if (!is_finite(error)) return 1;
    if (error == 0) return 0;
    size = std::sqrt(size);
    // The error lies in a space of n dimensions out of p, and points nowhere in particular within it.
    const double intercept_error = error * std::sqrt(reference_squares / static_cast<double>(n_));
    return std::max(error * widest / size, intercept_error / std::max(std::abs(intercepts_[t].high), size));
  }

  const CentredRows<Scalar>& rows_;  // NOLINT(*-ref-data-members): this lives within one solve.
  LeastSquares problem_;
  Index n_;
  Index p_;
  Grid<Doubled> duals_;
  Grid<Doubled> steps_;
  Grid<Fine> slopes_;
  Buffer<Doubled> intercepts_;
  FitReport report_;
};

/// Solves at any number of alphas up to a largest, summing the data at most once at each precision.
template <class Scalar>
class WideSolver {
 public:
  WideSolver(const Dataset<Scalar>& data, const LeastSquares& largest)
      : rows_(data, largest.fit_intercept, largest.alpha) {}

  [[nodiscard]] const CentredRows<Scalar>& rows() const { return rows_; }

  /// The products that the kernels make at the precision Real, which is Scalar or twice that.
  template <class Real>
  [[nodiscard]] const RowProducts<TotalOf<Real>>& products() {
    auto& products = std::get<is_last_step<Real, Scalar> ? 1 : 0>(products_);
    return products ? *products : products.emplace(rows_.template products<Real>());
  }

  /// Gives nothing if the columns' units differ so much that small ones may have been lost in the rows' products.
  [[nodiscard]] std::optional<Solution> solve(const LeastSquares& problem) {
    if (auto fast = factor<Scalar>(problem); fast.converges()) {
      WideEquations<Scalar> equations(rows_, problem);
      if (equations.solve(fast)) return equations.solution(Method::refined_cholesky);
    }
    auto doubled = factor<Wider<Scalar>>(problem);
    WideEquations<Scalar> equations(rows_, problem);
    const bool settled = equations.solve(doubled) && !doubled.deficient();
    if (!settled && rows_.hides_columns()) return std::nullopt;
    return equations.solution(Method::doubled_cholesky);
  }

 private:
  template <class Real>
  GramSystem<TotalOf<Real>> factor(const LeastSquares& problem) {
    return factor_rows<Real>(products<Real>(), rows_.penalty(problem.alpha), [&](Index i, double sum_error) {
      const double norm = rows_.centring().root(i).high * rows_.magnitude();
      return rank_slack<Scalar>(problem, norm, is_last_step<Real, Scalar> ? sum_error : 0);
    });
  }

  CentredRows<Scalar> rows_;
  std::pair<std::optional<RowProducts<double>>, std::optional<RowProducts<Wider<Scalar>>>> products_;
};

}  // namespace linreg::detail
