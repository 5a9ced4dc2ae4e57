#pragma once

// The elastic-net solver. It works on the few columns that may matter: coordinate descent finds their signs, and
// Newton's method their values. Then it checks all the other columns, and takes in any that it should have had.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/core/progress.hpp"
#include "linreg/solvers/net_newton.hpp"

namespace linreg::detail {

/// When a solver gives up, so that its caller can try again from sums at doubled precision.
enum class Caution : std::uint8_t {
  none,          ///< It is at doubled precision already.
  last_resort,   ///< There can be no second try, so it throws if it sees that it has failed.
  when_blind,    ///< Residuals refine its steps, so only a false dependency can mislead it.
  when_doubtful  ///< Its sums are rounded, and any near dependency magnifies that.
};

/// Solves for one target at one alpha after another, each from the last.
template <class Real>
class NetSolver {
 public:
  NetSolver(Design<Real>& design, const NetProblem& problem, Index target, ProgressMeter& meter, Caution caution)
      : problem_(&problem),
        meter_(&meter),
        target_(target),
        caution_(caution),
        point_(design, problem, target),
        newton_(point_),
        correlations_(design.features()),
        is_working_(design.features(), false) {
    for (const Index j : point_.working_set()) is_working_[j] = true;
    design.screen(point_.l1s(), correlations_.data());
  }

  NetSolver(const NetSolver&) = delete;
  NetSolver(NetSolver&&) = delete;
  NetSolver& operator=(const NetSolver&) = delete;
  NetSolver& operator=(NetSolver&&) = delete;
  ~NetSolver() = default;

  [[nodiscard]] bool gave_up() const {
    if (caution_ == Caution::when_doubtful) return newton_.doubtful();
    return caution_ == Caution::when_blind && (newton_.blind() || relative_gap_ > 1e-7);
  }

  /// The least alpha at which no penalised slope moves.
  [[nodiscard]] double top_alpha() {
    minimise(std::numeric_limits<double>::max());
    point_.set_alpha(0);
    point_.design().screen(point_.l1s(), correlations_.data());
    double top = 0;
    for (Index j = 0; j < correlations_.size(); ++j) {
      const double violation = point_.violation(j, correlations_[j]);
      if (violation > point_.noise(j)) top = std::max(top, point_.alpha_for(j, violation));
    }
    return top;
  }

  /// Writes this target's part of the solution, and adds to its report.
  void solve(double alpha, Solution& solution) {
    const bool converged = minimise(alpha);
    point_.write(*problem_, solution);
    FitReport& report = solution.report();
    report.method = Method::coordinate_descent;
    report.iterations += sweeps_;
    report.converged = report.converged && converged;
    const double gap = point_.duality_gap(correlations_.data());
    const DesignColumn& target = point_.design().target(target_);
    report.duality_gap += times_power_of_two(gap, 2 * target.exponent);
    relative_gap_ = converged && target.variance > 0 ? gap / target.variance : 0;
    if (caution_ == Caution::last_resort && newton_.blind() && relative_gap_ > 1e-3) fail_to_converge();
  }

 private:
  bool minimise(double alpha) {
    point_.set_alpha(alpha);
    point_.refresh();
    sweeps_ = 0;
    std::erase_if(point_.working_set(), [&](Index j) { return !(is_working_[j] = point_.slope(j) != 0); });
    for (bool first = true; widen_working_set() || first; first = false) {
      const bool converged = minimise_working_set();
      point_.design().screen(point_.l1s(), correlations_.data());
      for (const Index j : point_.working_set()) correlations_[j] = point_.design().correlation(j);
      if (!converged) return false;
    }
    return true;
  }

  /// Adds the columns that most want to move or nearly do, if any outside the working set does want to.
  bool widen_working_set() {
    // Like the strong rule, this keeps the columns that a step along a path is likely to bring in.
    constexpr double nearly = 0.1;
    std::vector<std::pair<double, Index>> candidates;
    bool violated = false;
    for (Index j = 0; j < correlations_.size(); ++j) {
      if (is_working_[j]) continue;
      const double l1 = point_.l1(j);
      if (std::abs(correlations_[j]) <= (1 - nearly) * l1) continue;
      const double violation = point_.violation(j, correlations_[j]);
      violated = violated || violation > point_.noise(j);
      if (violation > -nearly * l1) candidates.emplace_back(-violation / point_.deviation(j), j);
    }
    std::vector<Index>& working = point_.working_set();
    // A sweep over this share of the columns costs little beside the screening that follows it.
    const Index least = std::max(correlations_.size() / 64, Index{64});
    const Index count = std::min(std::ssize(candidates), std::max(std::ssize(working), least));
    std::ranges::nth_element(candidates, candidates.begin() + count);
    for (auto next = candidates.begin(); next != candidates.begin() + count; ++next) {
      working.push_back(next->second);
      is_working_[next->second] = true;
    }
    std::ranges::sort(working);
    return violated;
  }

  bool minimise_working_set() {
    constexpr Index most_rounds = 10'000;
    double allowance = 1;
    for (Index round = 0; round < most_rounds; ++round) {
      for (Index sweep = 0; sweep < std::min(2 + round, Index{20}); ++sweep) {
        if (sweeps_ == problem_->max_iterations) {
          point_.refresh();
          return worst_violation() <= allowance;
        }
        ++sweeps_;
        bool changed = false;
        for (const Index j : point_.working_set()) changed = point_.minimise(j) || changed;
        if (!changed) break;
      }
      newton_.minimise();
      if (gave_up()) return false;
      point_.refresh();
      const double worst = worst_violation();
      if (worst <= allowance) return true;
      // The noise is an estimate. A violation that stays near it through several exact steps is noise too.
      if (worst < 1024) allowance *= 2;
      meter_->advance(0);
    }
    fail_to_converge();
  }

  [[noreturn]] void fail_to_converge() const {
    fail<ConvergenceError>(problem_->who, "no minimum was found at alpha ", point_.alpha(),
                           ", as the columns are too nearly dependent; raise alpha or drop redundant columns");
  }

  /// In units of each column's noise.
  [[nodiscard]] double worst_violation() {
    double worst = 0;
    for (const Index j : point_.working_set()) {
      const double violation = point_.violation(j, point_.design().correlation(j));
      if (violation > worst * point_.noise(j)) worst = violation / point_.noise(j);
    }
    return worst;
  }

  const NetProblem* problem_;
  ProgressMeter* meter_;
  Index target_;
  Caution caution_;
  double relative_gap_ = 0;
  NetPoint<Real> point_;
  NetNewton<Real> newton_;
  Buffer<double> correlations_;
  Buffer<bool> is_working_;
  Index sweeps_ = 0;
};

}  // namespace linreg::detail
