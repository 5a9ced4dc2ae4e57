#include "estimate.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linreg/linreg.hpp"

namespace cli {
namespace {

/// Calls use(estimator) with the Ridge or ElasticNet that the options describe.
auto with_penalised(const FitOptions& o, const auto& use) {
  const double alpha = o.alpha.value_or(1);
  if (o.model == "ridge") return use(Ridge{alpha, o.intercept, o.standardize});
  return use(ElasticNet{alpha, o.model == "lasso" ? 1 : o.l1_ratio, o.intercept, o.standardize});
}

/// The models of squared error, on rows or their Moments.
Estimate fit_squares(const FitOptions& o, const auto&... data) {
  if (o.model == "ols") return {LinearRegression{o.intercept}.fit(data...)};
  if (o.model == "descent") {
    return {GradientDescent{
        .learning_rate = o.learning_rate, .max_iterations = o.max_iterations, .fit_intercept = o.intercept}
                .fit(data...)};
  }
  return {with_penalised(o, [&](const auto& estimator) { return estimator.fit(data...); }), o.alpha};
}

Estimate tune_squares(const FitOptions& o, const Splitter& folds, Index rows, const Progress& progress,
                      const auto&... data) {
  const RidgeCV ridge{.folds = folds, .fit_intercept = o.intercept, .standardize = o.standardize, .progress = progress};
  const ElasticNetCV net{.l1_ratio = o.model == "lasso" ? 1 : o.l1_ratio,
                         .folds = folds,
                         .fit_intercept = o.intercept,
                         .standardize = o.standardize,
                         .progress = progress};
  const auto tuned = o.model == "ridge" ? ridge.fit(data...) : net.fit(data...);
  return {tuned, tuned.alpha(), tuned.curve(), std::min(o.folds, rows)};
}

/// The folds that a stream of these rows would have, so that a file's length does not change the method.
Splitter folds_for(const FitOptions& o, Index rows) {
  if (rows < 2) throw ShapeError("cross-validation needs at least two rows; pass --alpha");
  const FoldMoments<double> dealer(0, o.folds);
  return FoldNumbers{
      Eigen::VectorXd::NullaryExpr(rows, [&](Index i) { return static_cast<double>(dealer.fold_of(i)); })};
}

struct ScaledSVR {
  LinearSVR svr;
  bool standardize = true;

  [[nodiscard]] LinearModel<double> fit(const auto& X, const auto& y, const auto& weights) const {
    if (!standardize) return svr.fit(X, y, weights);
    return Pipeline{StandardScaler{.with_mean = svr.fit_intercept}, svr}.fit(X, y, weights).unscaled_model();
  }
};

Estimate fit_svr(const FitOptions& o, const TermRows& sample, const Progress& progress) {
  const auto at = [&](double alpha) { return ScaledSVR{{o.epsilon, 0.5 / alpha, o.intercept}, o.standardize}; };
  if (o.alpha && *o.alpha <= 0) throw SettingError("--alpha must be above 0 for svr");
  if (o.alpha) return {at(*o.alpha).fit(sample.X(), sample.y(), sample.weights()), o.alpha};
  // The penalty outweighs the loss once alpha nears the total weight over the spread of y.
  const double spread = (sample.y().array() - sample.y().mean()).abs().mean();
  const double top = sample.weights().sum() / (spread > 0 ? spread : 1);
  ErrorCurve curve;
  std::vector<ScaledSVR> candidates;
  for (int k = 0; k <= 6; ++k) candidates.push_back(at(curve.alphas.emplace_back(top * std::pow(10, -k))));
  const auto search =
      grid_search(candidates, sample.X(), sample.y(), folds_for(o, sample.rows()), sample.weights(), progress);
  for (const Scores& scores : search.scores) curve.mse.push_back(scores.mse);
  curve.best = curve.one_standard_error = search.best;
  return {search.model, curve.alphas(search.best), curve, std::min(o.folds, sample.rows())};
}

}  // namespace

Estimate estimate(const FitOptions& o, const TermRows& sample, const Progress& progress) {
  const auto fit = [&](const auto& estimator) {
    return Estimate{estimator.fit(sample.X(), sample.y(), sample.weights())};
  };
  if (o.model == "huber") return fit(HuberRegression{o.threshold, o.intercept});
  if (o.model == "quantile") return fit(QuantileRegression{o.quantile, o.intercept});
  if (o.model == "recursive")
    return fit(RecursiveLeastSquares{.forgetting = o.forgetting, .fit_intercept = o.intercept});
  if (o.model == "svr") return fit_svr(o, sample, progress);
  if (!o.tunes()) return fit_squares(o, sample.X(), sample.y(), sample.weights());
  return tune_squares(o, folds_for(o, sample.rows()), sample.rows(), progress, sample.X(), sample.y(),
                      sample.weights());
}

Estimate estimate(const FitOptions& o, const Stream& stream, const Progress& progress) {
  return stream.folds ? tune_squares(o, KFold{}, stream.fitted.rows(), progress, *stream.folds)
                      : fit_squares(o, stream.fitted);
}

Path<LinearModel<double>> path_of(const FitOptions& o, const TermRows& sample, const Alphas& alphas) {
  return with_penalised(
      o, [&](const auto& estimator) { return estimator.path(sample.X(), sample.y(), alphas, sample.weights()); });
}

}  // namespace cli
