#pragma once

// Cross-validation of a whole path of penalised fits.

#include <algorithm>
#include <atomic>
#include <string_view>
#include <vector>

#include "linreg/selection/fold_moments.hpp"
#include "linreg/selection/splitters.hpp"
#include "linreg/selection/stream_scores.hpp"
#include "linreg/selection/tuned_model.hpp"
#include "linreg/solvers/net_path.hpp"

namespace linreg::detail {

/// Adds a solution's predictions for target t to `out`, for some rows at least.
template <class Scalar>
void add_predictions(const Dataset<Scalar>& data, const Solution& solution, Index t, std::span<const Index> rows,
                     Buffer<double>& out) {
  for (Index j = 0; j < data.features(); ++j) {
    const double coefficient = solution.coefficient(j, t);
    if (coefficient == 0) continue;
    for (const Index i : rows) out[i] += coefficient * data.value(i, j);
  }
}

template <class Scalar>
void add_predictions(const SparseDataset<Scalar>& data, const Solution& solution, Index t,
                     std::span<const Index> /*rows*/, Buffer<double>& out) {
  for (Index j = 0; j < data.features(); ++j) {
    const double coefficient = solution.coefficient(j, t);
    for (Index entry = data.first(j); coefficient != 0 && entry < data.first(j + 1); ++entry) {
      out[data.row(entry)] += coefficient * data.value(entry);
    }
  }
}

/// Fits a path with the weights of all but the training rows at 0, and writes each alpha's error on the tested rows.
template <class Family, template <class> class Data, class Scalar>
void refit_errors(const Family& family, const Data<Scalar>& data, const Rows& training, std::span<const Index> tested,
                  Alphas alphas, int unit, FoldErrors* errors) {
  Vector<Scalar> weights = Vector<Scalar>::Zero(data.rows());
  for (const Index i : training) weights(i) = data.weights.given() ? data.weights.values(i) : 1;
  Data<Scalar> part = data;
  part.weights = check_weights<Scalar>(data.who, strided(weights), "X", data.rows());
  family.solve(part, alphas, [&](Index k, Solution& solution) {
    double squares = 0;
    double weight = 0;
    for (Index t = 0; t < solution.targets(); ++t) {
      Buffer<double> predictions(data.rows(), solution.intercept(t));
      add_predictions(data, solution, t, tested, predictions);
      for (const Index i : tested) {
        squares += data.weights.scaled(i) * square((data.Y(i, t) - predictions[i]) * power_of_two(-unit));
        weight += data.weights.scaled(i);
      }
    }
    errors[k] = {1, weight / static_cast<double>(solution.targets()), squares / weight};
  });
}

/// The errors of one family's path on each fold, and its solutions for all rows.
template <class Family, class Scalar>
class PathTrials {
 public:
  /// Errors are kept with y in units of 2^unit.
  PathTrials(const Family& family, Alphas alphas, Index folds, int unit)
      : family_(&family),
        alphas_(std::move(alphas)),
        solutions_(static_cast<std::size_t>(alphas_.size())),
        errors_(alphas_.size(), folds),
        unit_(unit) {}

  template <class Data>
  void try_on(const Data& data, const Folds& folds) {
    if constexpr (std::same_as<Data, Dataset<Scalar>>) {
      if (!is_wide(data)) {
        if (!try_on_sums(sum_folds<double>(data, folds), folds.in_time_order())) {
          try_on_sums(sum_folds<Doubled>(data, folds), folds.in_time_order());
        }
        return;
      }
    }
    family_->solve(data, alphas_, [&](Index k, Solution& solution) { keep(k, solution); });
    parallel_for(folds.size(), [&](Index fold) {
      refit_errors(*family_, data, folds.training_rows(fold), folds.test_rows(fold), alphas_, unit_,
                   errors_.column(fold));
    });
  }

  /// Every fit is solved from merges of the folds' sums. Entry 0 is for the rows that are never tested, and entry
  /// k + 1 for fold k. Returns whether the sums were precise enough.
  template <class Real>
  bool try_on_sums(const std::vector<CentredSums<Real>>& parts, bool in_time_order) {
    const Index count = errors_.columns();
    std::vector<CentredSums<Real>> before(parts.size() + 1);
    const CentredSums<Real>* part = parts.data() + 1;
    CentredSums<Real>* training = before.data() + 1;
    for (Index k = 0; k <= count; ++k) (training[k] = training[k - 1]) += part[k - 1];
    CentredSums<Real> after{};
    for (Index k = count - 1; k > 0 && !in_time_order; --k) training[k - 1] += (after += part[k]);

    std::atomic<bool> precise = true;
    const auto solve = [&](Index fold, Alphas& alphas, PathSink sink) {
      if (!family_->fit_intercept()) training[fold].uncentre();
      if (!family_->template solve_sums<Scalar>(training[fold], alphas, sink)) precise = false;
    };
    solve(count, alphas_, [&](Index k, Solution& solution) { keep(k, solution); });
    if (!precise) return false;
    parallel_for(count, [&](Index fold) {
      const double weight = times_power_of_two(as<double>(part[fold].weight),
                                               part[fold].weight_exponent - training[count].weight_exponent);
      Alphas alphas = alphas_;
      solve(fold, alphas, [&](Index k, Solution& solution) {
        errors_(k, fold) = {1, weight, error_from_sums(part[fold], solution, unit_, precise)};
      });
    });
    return precise;
  }

  template <class Model>
  [[nodiscard]] TunedModel<Model> tuned(std::string_view who) const {
    Buffer<FoldErrors> pooled(alphas_.size());
    for (Index fold = 0; fold < errors_.columns(); ++fold) {
      for (Index k = 0; k < pooled.size(); ++k) pooled[k] = pooled[k] + errors_(k, fold);
    }
    ErrorCurve curve = error_curve(alphas_.list(), pooled, unit_);
    return {solutions_[static_cast<std::size_t>(curve.best)].template model<Model>(who), std::move(curve)};
  }

 private:
  void keep(Index k, Solution& solution) { solutions_[static_cast<std::size_t>(k)] = std::move(solution); }

  template <class Real>
  static std::vector<CentredSums<Real>> sum_folds(const Dataset<Scalar>& data, const Folds& folds) {
    check_memory(data.who, 2 * (folds.size() + 1), square(data.columns() + 1), sizeof(Real));
    std::vector<CentredSums<Real>> parts(static_cast<std::size_t>(folds.size() + 1));
    parallel_for(
        folds.size() + 1,
        [&](Index k) {
          parts[static_cast<std::size_t>(k)] = sum_products_of_rows<Real>(data, folds.test_rows(k - 1), true);
        },
        task_count(data.rows() * data.columns(), 2) > 1);
    return parts;
  }

  const Family* family_;
  Alphas alphas_;
  std::vector<Solution> solutions_;
  Grid<FoldErrors> errors_;
  int unit_;
};

/// Chooses alpha for the family that make(meter) gives.
template <class XType, class YType, class WType>
auto tune(std::string_view who, const auto& make, const Alphas& alphas, const Splitter& splitter,
          const Progress& progress, const XType& X, const YType& y, const WType& weights) {
  alphas.check(who);
  const ArgumentsFor<XType> arguments(who, X, y, weights);
  const Folds folds = split_rows(splitter, arguments.data());
  ProgressMeter meter(who, progress, (folds.size() + 1) * alphas.size());
  auto family = make(meter);
  PathTrials<decltype(family), ScalarOf<XType>> trials(family, alphas, folds.size(), error_unit(arguments.data()));
  trials.try_on(arguments.data(), folds);
  return trials.template tuned<ModelFor<XType, YType>>(who);
}

/// The same on a stream, which was dealt into folds already. Empty folds are left out.
template <class Scalar, int Targets>
auto tune(std::string_view who, const auto& make, const Alphas& alphas, const Splitter& /*unused*/,
          const Progress& progress, const FoldMoments<Scalar, Targets>& folds) {
  alphas.check(who);
  const auto parts_in = [&]<class Real>(Real) {
    std::vector<CentredSums<Real>> parts(1);
    for (Index k = 0; k < folds.size(); ++k) {
      if (folds[k].rows() > 0) parts.push_back(folds[k].template sums_as<Real>());
    }
    return parts;
  };
  const std::vector<CentredSums<double>> rounded = parts_in(double{});
  int unit = -exponent_limit<double>;
  for (const CentredSums<double>& sums : rounded) {
    for (Index j = sums.features; j < sums.size(); ++j) unit = std::max(unit, sums.columns[j].exponent);
  }
  const Index count = std::ssize(rounded) - 1;
  if (count < 2) fail<ShapeError>(who, "only ", count, " of the folds have rows; at least two must");
  ProgressMeter meter(who, progress, (count + 1) * alphas.size());
  auto family = make(meter);
  PathTrials<decltype(family), Scalar> trials(family, alphas, count, unit);
  if (folds.features() < many_features || !trials.try_on_sums(rounded, false)) {
    trials.try_on_sums(parts_in(Doubled{}), false);
  }
  return trials.template tuned<LinearModel<Scalar, Eigen::Dynamic, Targets>>(who);
}

template <class Settings, class... Data>
auto tune_net(std::string_view who, const Settings& settings, double l1_ratio, const Data&... data) {
  const auto make = [&](ProgressMeter& meter) { return NetFamily(net_problem(who, settings, l1_ratio), meter); };
  return tune(who, make, settings.alphas, settings.folds, settings.progress, data...);
}

}  // namespace linreg::detail
