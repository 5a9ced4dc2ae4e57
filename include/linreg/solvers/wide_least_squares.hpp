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
#include "linreg/solvers/solution.hpp"

namespace linreg::detail {

/// Factors Z Zᵀ + alpha, summed at the precision Real.
template <class Real, class Scalar>
GramSystem<TotalOf<Real>> factor_rows(const CentredRows<Scalar>& rows, const LeastSquares& problem) {
  using Total = TotalOf<Real>;
  const Index n = rows.data().rows();
  const double penalty = rows.penalty();
  Buffer<double> noise(n);
  Grid<Total> gram = rows.template products<Real>(noise);
  // Centring makes the roots of the weights a null vector. Giving it an eigenvalue like the others changes no
  // solution, and lets a fast factorisation take any dependency that it finds as a real one.
  double lift = 0;
  for (Index i = 0; problem.fit_intercept && i < n; ++i) lift += square(noise[i]) + penalty;
  if (problem.fit_intercept) lift = std::max(lift, 0x1p-200) / (static_cast<double>(n) * rows.total_weight().high);

  Buffer<PivotRule> rules(n);
  for (Index j = 0; j < n; ++j) {
    const Total lifted = as<Total>(lift) * as<Total>(rows.root(j));
    for (Index i = j; i < n; ++i) gram(i, j) = gram(i, j) + lifted * as<Total>(rows.root(i));
    gram(j, j) = gram(j, j) + as<Total>(penalty);
    noise[j] = std::sqrt(square(noise[j]) + penalty + lift * square(rows.root(j).high));
    const double sum_error = is_last_step<Real, Scalar> ? std::sqrt(kernel_roundoff<Real>) * noise[j] : 0;
    rules[j] = {0, rank_slack<Scalar>(problem, rows.root(j).high * rows.magnitude(), sum_error)};
  }
  return {std::move(gram), rules, noise, kernel_roundoff<Real>};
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

  [[nodiscard]] Solution<Scalar> solution(Method method) const {
    Solution<Scalar> result(p_, slopes_.columns());
    result.report() = report_;
    result.report().method = method;
    for (Index t = 0; t < slopes_.columns(); ++t) {
      const int exponent = rows_.target_exponent(t);
      for (Index j = 0; j < p_; ++j) {
        const double slope = times_power_of_two(as<double>(slopes_(j, t)), exponent - rows_.exponent());
        result.coefficient(j, t) = static_cast<Scalar>(slope);
      }
      result.intercept(t) = static_cast<Scalar>(times_power_of_two(as<double>(intercepts_[t]), exponent));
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
    for (Index t = 0; t < duals_.columns(); ++t) rows_.spread(steps_.column(t), vectors.column(t));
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
      const Doubled mean = rows_.centre_and_weigh(residuals.data());
      for (Index i = 0; i < n_; ++i) residuals[i] = residuals[i] - as<Doubled>(rows_.penalty()) * duals_(i, t);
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

/// Gives nothing if the columns' units differ so much that small ones may have been lost in the rows' products.
template <class Scalar>
std::optional<Solution<Scalar>> solve_wide(const Dataset<Scalar>& data, const LeastSquares& problem) {
  const CentredRows<Scalar> rows(data, problem.fit_intercept, problem.alpha);
  if (auto fast = factor_rows<Scalar>(rows, problem); !fast.deficient() && fast.contraction() < slowest_contraction) {
    WideEquations<Scalar> equations(rows, problem);
    if (equations.solve(fast)) return equations.solution(Method::refined_cholesky);
  }
  auto doubled = factor_rows<Wider<Scalar>>(rows, problem);
  WideEquations<Scalar> equations(rows, problem);
  const bool settled = equations.solve(doubled) && !doubled.deficient();
  if (!settled && rows.hides_columns()) return std::nullopt;
  return equations.solution(Method::doubled_cholesky);
}

}  // namespace linreg::detail
