#pragma once

// Elastic-net paths from every kind of data.

#include <algorithm>
#include <deque>
#include <utility>

#include "linreg/model/path.hpp"
#include "linreg/moments/sparse_sums.hpp"
#include "linreg/solvers/column_design.hpp"
#include "linreg/solvers/fit_path.hpp"
#include "linreg/solvers/ladder.hpp"
#include "linreg/solvers/net_solver.hpp"

namespace linreg::detail {

/// A family of penalised fits, as paths and cross-validation use one. RidgeFamily is the other.
class NetFamily {
 public:
  NetFamily(NetProblem problem, ProgressMeter& meter) : problem_(std::move(problem)), meter_(&meter) {}

  [[nodiscard]] bool fit_intercept() const { return problem_.fit_intercept; }

  /// Solves on sums, and sends each solution to the sink. A grid of alphas is replaced by its values.
  /// Returns false if these sums were not precise enough, and the sink must be sent all again from better ones.
  template <class Scalar, class Real>
  bool solve_sums(const CentredSums<Real>& sums, Alphas& alphas, PathSink sink) const {
    SumsDesign<Real> design(sums, std::type_identity<Scalar>{});
    return solve_design(design, is_doubled<Real> ? Caution::none : Caution::when_doubtful, alphas, sink);
  }

  template <class Scalar>
  void solve(const Dataset<Scalar>& data, Alphas& alphas, PathSink sink) const {
    data.check_not_empty();
    if (is_wide(data) && solve_columns(data, alphas, sink)) return;
    Frames frames = guess_frames(data, fit_intercept());
    if (!is_wide(data) && solve_sums<Scalar>(sum_products<double>(data, fit_intercept(), frames), alphas, sink)) return;
    solve_sums<Scalar>(sum_products<Doubled>(data, fit_intercept(), frames), alphas, sink);
  }

  template <class Scalar>
  void solve(const SparseDataset<Scalar>& data, Alphas& alphas, PathSink sink) const {
    if (!solve_columns(data, alphas, sink)) solve_sums<Scalar>(sparse_sums(data, fit_intercept()), alphas, sink);
  }

 private:
  template <class Data>
  bool solve_columns(const Data& data, Alphas& alphas, PathSink sink) const {
    ColumnDesign design(data, fit_intercept());
    constexpr Index most_summed = 4096;  // Columns whose doubled sums and their Design fit in half a gigabyte.
    if (design.features() > most_summed) return solve_design(design, Caution::last_resort, alphas, sink);
    return !design.cancels() && solve_design(design, Caution::when_blind, alphas, sink);
  }

  template <class Real>
  bool solve_design(Design<Real>& design, Caution caution, Alphas& alphas, PathSink sink) const {
    problem_.check(design.features());
    alphas.settle([&] { return grid_ends(design); });
    const List& values = alphas.list();
    std::deque<NetSolver<Real>> solvers;
    for (Index t = 0; t < design.targets(); ++t) solvers.emplace_back(design, problem_, t, *meter_, caution);
    for (const Index k : falling_order(values)) {
      Solution solution(design.features(), design.targets());
      for (NetSolver<Real>& solver : solvers) solver.solve(values(k), solution);
      if (std::ranges::any_of(solvers, &NetSolver<Real>::gave_up)) return false;
      sink(k, solution);
      meter_->advance();
    }
    return true;
  }

  template <class Real>
  std::pair<double, double> grid_ends(Design<Real>& design) const {
    // No alpha zeroes a pure ridge, so its grid is that of a net with a trace of lasso, as in glmnet.
    NetProblem problem = problem_;
    problem.l1_ratio = std::max(problem.l1_ratio, 1e-3);
    problem.max_iterations.reset();
    double top = 0;
    for (Index t = 0; t < design.targets(); ++t)
      top = std::max(top, NetSolver<Real>(design, problem, t, *meter_, Caution::none).top_alpha());
    if (!is_finite(top))
      fail<DataError>(problem.who, "the top of the alpha grid overflows; use smaller units for X or y");
    if (top == 0) top = 1;  // Every alpha gives the same model.
    return {top, top * 1e-3};
  }

  NetProblem problem_;
  ProgressMeter* meter_;
};

/// The problem that an estimator's fields describe.
template <class Settings>
NetProblem net_problem(std::string_view who, const Settings& settings, double l1_ratio) {
  return {who,
          l1_ratio,
          settings.fit_intercept,
          settings.standardize,
          settings.penalty_factors,
          settings.lower_bounds,
          settings.upper_bounds,
          settings.max_iterations};
}

template <class Settings, class... Data>
auto fit_net_path(std::string_view who, const Settings& settings, double l1_ratio, const Alphas& alphas,
                  const Data&... data) {
  ProgressMeter meter(who, settings.progress, alphas.size());
  return fit_path(who, NetFamily(net_problem(who, settings, l1_ratio), meter), alphas, data...);
}

template <class Settings, class... Data>
auto fit_net(std::string_view who, const Settings& settings, double l1_ratio, const Data&... data) {
  check_non_negative(who, "alpha", settings.alpha);
  return fit_net_path(who, settings, l1_ratio, {settings.alpha}, data...)[0];
}

}  // namespace linreg::detail
