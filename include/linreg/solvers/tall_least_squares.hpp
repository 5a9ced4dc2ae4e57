#pragma once

// The ladder for data with more rows than columns.

#include <tuple>
#include <utility>

#include "linreg/moments/sum_products.hpp"
#include "linreg/solvers/dependencies.hpp"
#include "linreg/solvers/normal_equations.hpp"
#include "linreg/solvers/pilot.hpp"

namespace linreg::detail {

/// Solves at any number of alphas, from the smallest up, summing the data at most once at each precision.
template <class Scalar>
class TallSolver {
 public:
  TallSolver(const Dataset<Scalar>& data, bool fit_intercept)
      : data_(&data), fit_intercept_(fit_intercept), frames_(guess_frames(data, fit_intercept)) {}

  /// The sums that the kernels make at the precision Real, which is Scalar or twice that.
  template <class Real>
  [[nodiscard]] CentredSums<TotalOf<Real>>& sums() {
    auto& sums = std::get<is_last_step<Real, Scalar> ? 1 : 0>(sums_);
    if (sums.rows == 0) sums = sum_products<Real>(*data_, fit_intercept_, frames_);
    return sums;
  }

  [[nodiscard]] Solution solve(const LeastSquares& problem) {
    Solution solution;
    // Float tiles cannot follow a plan, and doubled sums that exist already are the better start.
    const bool fast = (std::same_as<Scalar, double> || data_->expansion == nullptr) && std::get<1>(sums_).rows == 0;
    if (!fast || !try_step<Scalar>(problem, solution)) try_step<Wider<Scalar>>(problem, solution);
    return solution;
  }

  /// The same where no other alpha will follow, so that sums which serve this one alone will do.
  [[nodiscard]] Solution solve_once(const LeastSquares& problem) {
    if constexpr (std::same_as<Scalar, double>) {
      const FirstSums first = choose_first_sums(*data_, problem, frames_);
      if (Solution solution; first == FirstSums::narrow && try_narrow(problem, solution)) return solution;
      if (first == FirstSums::doubled) std::ignore = sums<Doubled>();
    }
    return solve(problem);
  }

 private:
  /// The step below the first: doubles summed as floats, and always refined.
  bool try_narrow(const LeastSquares& problem, Solution& solution) {
    CentredSums<double> narrow = sum_products<float>(*data_, fit_intercept_, frames_);
    narrow.roundoff += epsilon<float>;  // Of the values themselves.
    for (const ColumnMoments& column : narrow.columns) {
      // Framing keeps doubles in range, but what is left of them after a shift or a tiny weight may underflow in float.
      if (!is_finite(column.gross) || column.gross < 0x1p-64) return false;
    }
    NormalEquations<double, Scalar> equations(narrow, problem);
    if (!equations.system().converges() || !finish<false>(equations, solution)) return false;
    // `summarize` compares this to more digits than float has.
    const Dataset<Scalar> targets = data_->targets_only();
    Frames frames = guess_frames(targets, fit_intercept_);
    solution.report().provenance = provenance_of(sum_products<double>(targets, fit_intercept_, frames), fit_intercept_);
    return true;
  }

  /// One step of the ladder: sums at the precision Real, refined as needed. Returns false if the next must take over.
  template <class Real>
  bool try_step(const LeastSquares& problem, Solution& solution) {
    constexpr bool last = is_last_step<Real, Scalar>;
    NormalEquations<TotalOf<Real>, Scalar> equations(sums<Real>(), problem);
    if (last || equations.system().converges()) return finish<last>(equations, solution);
    if constexpr (std::same_as<Real, Scalar> && std::same_as<Scalar, double>) {
      if (problem.alpha > 0 || is_small() || data_->expansion != nullptr) return false;
      NormalEquations<double, Scalar> reduced(sums<Real>(), problem, true);
      return confirm_dependencies(*data_, sums<Real>(), fit_intercept_, reduced.system()) &&
             finish<last>(reduced, solution);
    }
    return false;
  }

  [[nodiscard]] bool is_small() const { return data_->rows() * data_->columns() <= small_data; }

  template <bool Last, class Equations>
  bool finish(Equations& equations, Solution& solution) const {
    equations.solve();
    const bool small = is_small();
    Index passes = 0;
    // Refinement diverges on data so far past the promise that the factorisation has no correct digit.
    for (bool helping = equations.system().contraction() < 1; !equations.accurate(small); ++passes) {
      if (!helping || passes == most_refinements) {
        if (Last) break;
        return false;
      }
      helping = equations.refine(*data_, small);
    }
    const Method fast = passes == 0 ? Method::cholesky : Method::refined_cholesky;
    solution = equations.solution(Last ? Method::doubled_cholesky : fast, passes);
    return true;
  }

  const Dataset<Scalar>* data_;
  bool fit_intercept_;
  Frames frames_;
  std::pair<CentredSums<double>, CentredSums<Wider<Scalar>>> sums_;
};

}  // namespace linreg::detail
