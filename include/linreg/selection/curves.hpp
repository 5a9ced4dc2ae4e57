#pragma once

// Training error beside held-out error: apart they show variance, and together but high they show bias.

#include <algorithm>
#include <cmath>
#include <vector>

#include "linreg/selection/cross_validate.hpp"

namespace linreg {

struct CurvePoint {
  double training_rows = 0;  ///< The mean over the folds.
  Scores training;           ///< Of each fold's model on its own rows: the mean over the folds.
  Scores validation;         ///< Pooled over the held-out rows.
};

namespace detail {

CurvePoint curve_point(const auto& trials, const auto& estimator, ProgressMeter& meter, const auto& train_on) {
  CurvePoint point;
  const double share = 1 / static_cast<double>(trials.folds().size());
  const auto visit = [&](const auto& model, const Rows& rows) {
    const Scores own = trials.score(trials.predict(estimator, model, rows), rows);
    point.training_rows += share * static_cast<double>(rows.size());
    point.training = {point.training.mse + share * own.mse, point.training.mae + share * own.mae,
                      point.training.r2 + share * own.r2};
  };
  point.validation = trials.run(estimator, meter, train_on, visit).pooled;
  return point;
}

}  // namespace detail

/// A point for each estimator of a list, such as one for each degree or alpha.
template <class Candidates, DenseOrSparse XType, Numbers YType, RowWeights WType = Unweighted>
[[nodiscard]] std::vector<CurvePoint> validation_curve(const Candidates& candidates, const XType& X, const YType& y,
                                                       const Splitter& folds = KFold{}, const WType& weights = {},
                                                       const Progress& progress = {}) {
  const detail::Trials trials("validation_curve", X, y, weights, folds);
  detail::ProgressMeter meter("validation_curve", progress, std::ssize(candidates) * trials.folds().size());
  std::vector<CurvePoint> curve;
  curve.reserve(std::size(candidates));
  for (const auto& candidate : candidates)
    curve.push_back(detail::curve_point(trials, candidate, meter, std::identity{}));
  return curve;
}

/// A point for each share of the training rows. They are drawn with a fixed seed, or in a time series are the latest.
template <class Estimator, DenseOrSparse XType, Numbers YType, RowWeights WType = Unweighted>
[[nodiscard]] std::vector<CurvePoint> learning_curve(const Estimator& estimator, const XType& X, const YType& y,
                                                     const List& shares = {0.1, 0.25, 0.5, 0.75, 1},
                                                     const Splitter& folds = KFold{}, const WType& weights = {},
                                                     const Progress& progress = {}) {
  constexpr const char* name = "learning_curve";
  for (const double share : shares)
    detail::check_setting(share > 0 && share <= 1, name, "a share", share, "above 0 and at most 1");
  const detail::Trials trials(name, X, y, weights, folds);
  detail::ProgressMeter meter(name, progress, std::ssize(shares) * trials.folds().size());
  std::vector<CurvePoint> curve;
  for (const double share : shares) {
    const auto thin = [&](Rows rows) {
      if (!trials.folds().in_time_order()) detail::shuffle(rows, 0);
      rows.erase(rows.begin(), rows.end() - static_cast<Index>(std::ceil(share * static_cast<double>(rows.size()))));
      std::ranges::sort(rows);
      return rows;
    };
    curve.push_back(detail::curve_point(trials, estimator, meter, thin));
  }
  return curve;
}

}  // namespace linreg
