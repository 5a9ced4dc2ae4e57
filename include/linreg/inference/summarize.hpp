#pragma once

#include <type_traits>
#include <utility>

#include "linreg/estimators/fitted_pipeline.hpp"
#include "linreg/inference/print_summary.hpp"

namespace linreg {

/// The statistics of a model that LinearRegression fitted to exactly this X, y and these weights.
template <class Scalar, int Features, int Targets, FeatureTable XType = detail::Braced, Numbers YType = detail::Braced,
          RowWeights WType>
[[nodiscard]] Summary summarize(const LinearModel<Scalar, Features, Targets>& model, const XType& X, const YType& y,
                                const WType& weights, const SummaryOptions& options = {}) {
  constexpr const char* name = "summarize";
  detail::check_options(name, options);
  const detail::Arguments<Scalar> arguments(name, X, y, weights);
  const detail::Dataset<Scalar>& data = arguments.data();
  detail::FitFacts facts = detail::facts_from_data(model, data);
  Matrix<double> spread;
  if (options.covariance != Covariance::classical &&
      detail::observations_of(facts, options) > static_cast<double>(facts.basis.size())) {
    spread = detail::Sandwich<detail::WordOf<detail::TotalOf<Scalar>>>(facts, {data, facts}, options)
                 .covariance(name, options, data.rows());
  }
  return {std::move(facts), options, std::move(spread)};
}

/// The classical statistics, when only the rows' Moments are left.
template <class Scalar, int Features, int Targets>
[[nodiscard]] Summary summarize(const LinearModel<Scalar, Features, Targets>& model,
                                const Moments<Scalar, Features, Targets>& moments, const SummaryOptions& options = {}) {
  constexpr const char* name = "summarize";
  detail::check_options(name, options);
  if (options.covariance != Covariance::classical) {
    detail::fail<SettingError>(name, to_string(options.covariance),
                               " errors need the rows, which Moments does not keep");
  }
  detail::check_columns(name, "y", moments.targets(), 1);
  const bool fit_intercept = detail::least_squares_origin(name, model.report()).fit_intercept;
  auto sums = detail::sums_for<detail::Doubled>(name, moments, fit_intercept);
  detail::FitFacts facts =
      detail::facts_from_sums(name, model, sums, detail::OrthonormalBasis::of<Scalar>(sums, fit_intercept));
  facts.log_weights = moments.log_weights();
  return {std::move(facts), options};
}

/// The Summary of a pipeline's model, whose bands take raw rows.
template <class Fitted, class Inner>
class PipelineSummary : public Inner {
 public:
  PipelineSummary(Inner summary, Fitted pipeline) : Inner(std::move(summary)), pipeline_(std::move(pipeline)) {}

  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] Intervals confidence_band(const XType& X, double level = 0.95) const {
    const Inner& inner = *this;
    return pipeline_.through_steps(X, [&](const auto& table) { return inner.confidence_band(table, level); });
  }

  template <FeatureTable XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] Intervals prediction_band(const XType& X, double level = 0.95, const WType& weights = {}) const {
    const Inner& inner = *this;
    return pipeline_.through_steps(X, [&](const auto& table) { return inner.prediction_band(table, level, weights); });
  }

 private:
  Fitted pipeline_;
};

/// Its entries are the coefficients of `model()`, named after the steps if those have names.
template <class Scalar, class Model, class... Steps, FeatureTable XType = detail::Braced,
          Numbers YType = detail::Braced, RowWeights WType>
[[nodiscard]] auto summarize(const FittedPipeline<Scalar, Model, Steps...>& fitted, const XType& X, const YType& y,
                             const WType& weights, SummaryOptions options = {}) {
  if constexpr ((detail::HasNames<Steps> && ...)) {
    if (options.names.empty()) options.names = detail::default_names(fitted.features());
    options.names = fitted.names(options.names);
  }
  auto summary = fitted.through_steps(
      X, [&](const auto& table) { return summarize(fitted.model(), table, y, weights, options); }, weights);
  return PipelineSummary(std::move(summary), fitted);
}

template <class Model, FeatureTable XType = detail::Braced, Numbers YType = detail::Braced>
[[nodiscard]] auto summarize(const Model& model, const XType& X, const YType& y, const SummaryOptions& options = {}) {
  return summarize(model, X, y, Unweighted{}, options);
}

}  // namespace linreg
