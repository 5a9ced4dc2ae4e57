#pragma once

// Quantile and support-vector regression as sums of hinges. On many rows a fit to a sample tells which side most of
// them lie on; those are merged into one row a side, and checked afterwards (Portnoy and Koenker, 1997).

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string_view>
#include <utility>

#include "linreg/solvers/interior_point.hpp"
#include "linreg/solvers/robust_problem.hpp"

namespace linreg::detail {

template <std::same_as<double> Word = double>
class HingeFit {
 public:
  /// The loss of a residual r is max(r - margin, 0) quantile + max(-r - margin, 0) (1 - quantile). The coordinates
  /// are penalised by θᵀ penalty θ / 2. This takes the problem's rows.
  HingeFit(std::string_view who, RobustProblem& problem, double quantile, double margin, const Matrix<Word>& penalty)
      : who_(who) {
    const double mean_weight = problem.weights.mean();
    Vector<Word> weights = problem.weights / mean_weight;
    all_ = {std::move(problem.rows), problem.target, {}, penalty / mean_weight};
    const Index n = weights.size();
    balance_.setConstant(n, 1 - quantile);
    if (margin > 0) {
      // Each row has a hinge at either edge of the margin.
      all_.rows = all_.rows.replicate(2, 1).eval();
      all_.targets = all_.targets.replicate(2, 1).eval();
      all_.targets.head(n).array() -= margin;
      all_.targets.tail(n).array() += margin;
      weights = Vector<Word>(weights.replicate(2, 1));
      weights.head(n) *= quantile;
      weights.tail(n) *= 1 - quantile;
      balance_.setZero(2 * n);
      balance_.tail(n).setOnes();
    }
    if (!weights.isOnes(0)) all_.rows.array().colwise() *= weights.array();
    all_.targets.array() *= weights.array();
    all_.linear = transposed_times(all_.rows, balance_);
    point_.setZero(all_.rows.cols());
  }

  [[nodiscard]] Index iterations() const { return iterations_; }

  [[nodiscard]] Vector<Word> solve() {
    Vector<Word> best = solve_once();
    // With no loss, only the penalty is left of the objective, and in large units of X it is lost in the tolerance.
    // A larger one leads to the same fit, provided that there is still no loss.
    constexpr int most_rounds = 8;
    double aim = has_no_loss() ? 0.01 : 0;
    for (int round = 0; round < most_rounds; ++round) {
      const double now = best.dot(all_.penalty.lazyProduct(best));
      if (now < 1e-280 || now * 100 > aim) break;
      all_.penalty *= aim / now;
      solve_once();
      if (has_no_loss()) {
        best = point_;
      } else {
        all_.penalty *= now / aim;
        aim /= 1000;
      }
    }
    return best;
  }

 private:
  static constexpr double exact = 1e-14;

  [[nodiscard]] bool has_no_loss() const {
    if (all_.penalty.isZero(0)) return false;
    const Vector<Word> residuals = all_.targets - times(all_.rows, point_);
    return (residuals.cwiseMax(0) - balance_.cwiseProduct(residuals)).mean() <= 100 * exact;
  }

  Vector<Word> solve_once() {
    const Index n = all_.rows.rows();
    auto band = static_cast<Index>(std::pow(static_cast<double>(n * point_.size()), 2.0 / 3));
    for (; 3 * band < n && band > 0; band *= 2) {
      fit_sample(band / 2);
      if (solve_band(band)) return point_;
    }
    if (!minimise(all_, exact)) {
      fail<ConvergenceError>(who_,
                             "the interior-point method did not converge; the weights or the outliers may span too "
                             "many orders of magnitude");
    }
    return point_;
  }

  bool minimise(const Hinges& hinges, double tolerance) {
    InteriorPoint<Word> method(hinges, point_);
    const bool converged = method.run(tolerance);
    iterations_ += method.iterations();
    if (converged) point_ = method.point();
    return converged;
  }

  /// These rows, and room for `spare` more.
  [[nodiscard]] Hinges subset(const Rows& rows, Index spare) const {
    Hinges some{Matrix<Word>(std::ssize(rows) + spare, point_.size()), Vector<Word>(std::ssize(rows) + spare),
                all_.linear, all_.penalty};
    gather_rows(strided(all_.rows), rows, strided(some.rows));
    gather_rows(strided(all_.targets), rows, strided(some.targets));
    return some;
  }

  void fit_sample(Index size) {
    std::mt19937_64 engine(0);  // One row from each stripe: any sample gives the same answer, sooner or later.
    Rows rows;
    for (Index k = 0; k < size; ++k) {
      const Span stripe = Span{0, all_.rows.rows()}.piece(k, size);
      rows.push_back(stripe.first + static_cast<Index>(engine() % static_cast<std::uint64_t>(stripe.size())));
    }
    Hinges sample = subset(rows, 0);
    Vector<Word> balance(size);
    gather_rows(strided(balance_), rows, strided(balance));
    sample.linear = transposed_times(sample.rows, balance);
    sample.penalty *= static_cast<double>(size) / static_cast<double>(all_.rows.rows());
    minimise(sample, 1e-5);
  }

  /// Solves with the `band` least certain rows free, and then with any that land on the wrong side. Returns false
  /// if too many do.
  bool solve_band(Index band) {
    const Index n = all_.rows.rows();
    Vector<Word> residuals = all_.targets - times(all_.rows, point_);
    Vector<Word> certainty = Vector<Word>::Constant(n, 0x1p-1000);
    for (Index j = 0; j < point_.size(); ++j) certainty += all_.rows.col(j).cwiseAbs2();
    certainty = residuals.cwiseAbs2().cwiseQuotient(certainty);
    Vector<Word> sorted = certainty;
    std::nth_element(sorted.begin(), sorted.begin() + band, sorted.end());
    Vector<Word> sides = (certainty.array() <= sorted(band)).select(0, residuals.array().sign());

    constexpr int most_rounds = 4;
    for (int round = 0; round < most_rounds; ++round) {
      Rows free;
      for (Index i = 0; i < n; ++i) {
        if (sides(i) == 0) free.push_back(i);
      }
      Hinges reduced = subset(free, 2);
      for (const int side : {0, 1}) {
        const Vector<Word> members = (sides * (side == 0 ? 1 : -1)).cwiseMax(0);
        reduced.rows.row(std::ssize(free) + side) = transposed_times(all_.rows, members);
        reduced.targets(std::ssize(free) + side) = all_.targets.dot(members);
      }
      if (!minimise(reduced, exact)) return false;
      residuals = all_.targets - times(all_.rows, point_);
      const Index wrong = (residuals.array() * sides.array() < 0).count();
      if (wrong == 0) return true;
      if (wrong > band / 2) return false;
      sides = (residuals.array() * sides.array() < 0).select(0, sides);
    }
    return false;
  }

  std::string_view who_;
  Hinges all_;
  Vector<Word> balance_;  ///< The shares at which the rows pull nowhere.
  Vector<Word> point_;
  Index iterations_ = 0;
};

/// Minimises the loss of HingeFit, with the margin in the caller's units, plus ridge |w|² / 2.
template <class Scalar>
Solution solve_hinges(const Dataset<Scalar>& data, bool fit_intercept, double quantile, double margin, double ridge) {
  RobustProblem problem = RobustProblem::of(data, fit_intercept);
  const OrthonormalBasis& basis = problem.basis;
  Vector<double> coordinates = Vector<double>::Zero(basis.size());
  margin = times_power_of_two(margin, -problem.unit);
  if (basis.size() == 0 || problem.target.cwiseAbs().maxCoeff() <= margin)
    return problem.solution(data.who, coordinates, Method::interior_point, 0);

  Vector<double> strengths = Vector<double>::Zero(basis.features() + 1);
  for (Index k = 1; ridge > 0 && k < strengths.size(); ++k) {
    const int exponent = 2 * basis.exponent(k, problem.unit) - problem.unit - data.weights.exponent;
    strengths(k) = std::min(times_power_of_two(ridge, std::min(exponent, 400)), 0x1p400);
  }
  HingeFit<WordOf<TotalOf<Scalar>>> fit(data.who, problem, quantile, margin, gram_of(basis.to_parameters(), strengths));
  coordinates = fit.solve();
  return problem.solution(data.who, coordinates, Method::interior_point, fit.iterations());
}

}  // namespace linreg::detail
