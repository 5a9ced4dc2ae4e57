#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include "linreg/features/transformer.hpp"
#include "linreg/features/units.hpp"
#include "linreg/model/linear_model.hpp"

namespace linreg {

/// Fitted steps and the model that follows them. It predicts from raw rows.
template <class Scalar, class Model, class... Steps>
class FittedPipeline {
 public:
  FittedPipeline(Index features, Model model, Steps... steps)
      : features_(features), model_(std::move(model)), steps_(std::move(steps)...) {}

  /// The number of raw columns.
  [[nodiscard]] Index features() const { return features_; }

  /// The last step's model, whose coefficients belong to the transformed columns.
  [[nodiscard]] const Model& model() const& { return model_; }
  [[nodiscard]] Model model() && { return std::move(model_); }

  template <std::size_t Position>
  [[nodiscard]] const auto& step() const& {
    return std::get<Position>(steps_);
  }
  template <std::size_t Position>
  [[nodiscard]] auto step() && {
    return std::get<Position>(std::move(steps_));
  }

  /// The same predictions from the columns that the steps would make without their scalers. Throws if a step after
  /// a scaler, such as Log, leaves no such linear model.
  [[nodiscard]] auto unscaled_model() const {
    detail::Units units;
    std::apply([&](const auto&... steps) { ((units = detail::trace_units(steps, units)), ...); }, steps_);
    return restate(model_, units);
  }

  /// The names of the model's columns, given those of the raw ones.
  [[nodiscard]] Names names(Names columns) const {
    detail::check_names(name, columns, features_);
    std::apply([&](const auto&... steps) { ((columns = detail::step_names(steps, columns)), ...); }, steps_);
    return columns;
  }

  /// The columns that the model sees.
  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    return through_steps(
        X, [](const auto& table) { return detail::checked_features(detail::Arguments<Scalar>(name, table).data()); });
  }

  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] auto predict(const XType& X) const {
    return through_steps(X, [&](const auto& table) { return model_.predict(detail::readable_by<Model>(table)); });
  }

  /// Writes the predictions into the caller's Eigen object, vector or span.
  template <FeatureTable XType, class Out>
  void predict(const XType& X, Out&& out) const {  // NOLINT(*-missing-std-forward): it binds blocks and spans.
    through_steps(X, [&](const auto& table) { model_.predict(detail::readable_by<Model>(table), out); });
  }

  /// The prediction for one sample: a row, column or list of its raw features, or a plain number if there is only one.
  template <Sample XType = detail::Braced>
  [[nodiscard]] auto predict_one(const XType& x) const {
    const detail::Input<Scalar> sample("predict_one", x);
    const detail::View<Scalar> column = sample.column();
    detail::check_count("predict_one", "x", column.rows * column.columns, features_, "feature");
    const auto predictions = predict(detail::mapped(column.transposed()));
    if constexpr (decltype(predictions)::ColsAtCompileTime == 1) {
      return predictions(0);
    } else {
      return predictions.row(0).eval();
    }
  }

  /// For the library: calls use(table) with the last transformer's output. X is taken in the scalar type of the fit.
  template <class XType, class Use, class WType = Unweighted>
  [[nodiscard]] auto through_steps(const XType& X, const Use& use, const WType& weights = {}) const {
    const detail::Arguments<Scalar> arguments(name, X);
    detail::check_columns(name, "X", arguments.data().features(), features_);
    return from_step<0>(detail::as_given<XType>(arguments.data()), use, weights);
  }

  static constexpr bool reads_plans = true;

 private:
  static constexpr const char* name = "Pipeline";

  template <std::size_t Position, class XType, class Use>
  [[nodiscard]] auto from_step(const XType& X, const Use& use, const auto& weights) const {
    if constexpr (Position == sizeof...(Steps)) {
      return use(X);
    } else {
      return detail::with_output(std::get<Position>(steps_), X, weights,
                                 [&](const auto& table) { return from_step<Position + 1>(table, use, weights); });
    }
  }

  template <int Features, int Targets>
  static auto restate(const LinearModel<Scalar, Features, Targets>& model, const detail::Units& units) {
    Matrix<double> coefficients = Matrix<double>::Zero(model.features(), model.targets());
    Vector<double> intercepts = detail::finite_list(name, "intercept", model.intercept());
    for (Index j = 0; j < model.features(); ++j) {
      const detail::Mixture mixture = units[j];
      for (Index t = 0; t < model.targets(); ++t) {
        intercepts(t) += model.coefficients()(j, t) * mixture.constant;
        for (const auto& [k, multiple] : mixture.terms) coefficients(k, t) += model.coefficients()(j, t) * multiple;
      }
    }
    return LinearModel<Scalar, Features, Targets>(coefficients, intercepts, model.report());
  }

  Index features_;
  Model model_;
  std::tuple<Steps...> steps_;
};

}  // namespace linreg
