#pragma once

// How fitted steps and pipelines are stored. docs/formats.md describes each form.

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "linreg/estimators/fitted_pipeline.hpp"
#include "linreg/features/engineered.hpp"
#include "linreg/features/imputer.hpp"
#include "linreg/features/on_columns.hpp"
#include "linreg/features/one_hot_encoder.hpp"
#include "linreg/features/polynomial_features.hpp"
#include "linreg/features/scaler.hpp"
#include "linreg/io/json_values.hpp"

namespace linreg::detail {

inline Index read_column_count(const JsonIn& in) { return in.whole(0, PolynomialFeatures::most_columns); }

inline std::vector<Index> read_positions(const JsonIn& in, Index columns) {
  return in.each([&](const JsonIn& position) { return position.whole(0, static_cast<double>(columns - 1)); });
}

template <>
struct Stored<Scaler> {
  static JsonOut write(const Scaler& step) {
    return {{"type", "scaler"}, {"shifts", json_numbers(step.shifts())}, {"scales", json_numbers(step.scales())}};
  }
  static Scaler read(const JsonIn& in) {
    in["type"].expect("scaler");
    return {in["shifts"].vector(), in["scales"].vector()};
  }
};

template <>
struct Stored<Monomials> {
  static JsonOut write(const Monomials& step) {
    JsonOut products = JsonOut::array();
    for (Index j = 0; j < step.outputs(); ++j) products.push_back(json_list(step.plan().factors(j), std::identity{}));
    return {{"type", "monomials"}, {"inputs", step.inputs()}, {"products", std::move(products)}};
  }
  static Monomials read(const JsonIn& in) {
    in["type"].expect("monomials");
    ColumnPlan plan(read_column_count(in["inputs"]));
    for (std::vector<Index>& factors :
         in["products"].each([&](const JsonIn& product) { return read_positions(product, plan.inputs()); })) {
      std::ranges::sort(factors);
      plan.add(factors);
    }
    return {"Monomials", std::move(plan)};
  }
};

template <>
struct Stored<FittedImputer> {
  static JsonOut write(const FittedImputer& step) {
    return {{"type", "imputer"}, {"fill_values", json_numbers(step.fill_values())}};
  }
  static FittedImputer read(const JsonIn& in) {
    in["type"].expect("imputer");
    return FittedImputer(in["fill_values"].vector());
  }
};

template <>
struct Stored<FittedOneHotEncoder> {
  static JsonOut write(const FittedOneHotEncoder& step) {
    return {{"type", "one_hot_encoder"},
            {"drop_first", step.settings().drop_first},
            {"ignore_unknown", step.settings().ignore_unknown},
            {"levels", step.levels()}};
  }
  static FittedOneHotEncoder read(const JsonIn& in) {
    in["type"].expect("one_hot_encoder");
    return {{in["drop_first"].flag(), in["ignore_unknown"].flag()}, in["levels"].each(&JsonIn::numbers)};
  }
};

template <class Step>
  requires std::same_as<Step, Log> || std::same_as<Step, Sqrt>
struct Stored<Step> {
  static constexpr const char* type = std::same_as<Step, Log> ? "log" : "sqrt";

  static JsonOut write(const Step& /*step*/) { return {{"type", type}}; }
  static Step read(const JsonIn& in) {
    in["type"].expect(type);
    return {};
  }
};

template <class Fitted>
struct Stored<FittedOnColumns<Fitted>> {
  static JsonOut write(const FittedOnColumns<Fitted>& step) {
    return {{"type", "on_columns"},
            {"inputs", step.inputs()},
            {"columns", step.columns()},
            {"step", Stored<Fitted>::write(step.step())}};
  }
  static FittedOnColumns<Fitted> read(const JsonIn& in) {
    in["type"].expect("on_columns");
    const Index inputs = read_column_count(in["inputs"]);
    return {inputs, read_positions(in["columns"], inputs), Stored<Fitted>::read(in["step"])};
  }
};

template <class Scalar, class Model, class... Steps>
struct Stored<FittedPipeline<Scalar, Model, Steps...>> {
  using Fitted = FittedPipeline<Scalar, Model, Steps...>;

  static JsonOut write(const Fitted& fitted) { return write(fitted, std::index_sequence_for<Steps...>{}); }
  static Fitted read(const JsonIn& in) { return read(in, std::index_sequence_for<Steps...>{}); }

 private:
  template <std::size_t... Position>
  static JsonOut write(const Fitted& fitted, std::index_sequence<Position...> /*steps*/) {
    JsonOut steps = JsonOut::array();
    (steps.push_back(Stored<Steps>::write(fitted.template step<Position>())), ...);
    return {{"type", "pipeline"},
            {"features", fitted.features()},
            {"steps", std::move(steps)},
            {"model", Stored<Model>::write(fitted.model())}};
  }

  template <std::size_t... Position>
  static Fitted read(const JsonIn& in, std::index_sequence<Position...> /*steps*/) {
    in["type"].expect("pipeline");
    const JsonIn list = in["steps"];
    [[maybe_unused]] const std::vector<JsonIn> steps = list.each([](const JsonIn& step) { return step; });
    if (steps.size() != sizeof...(Steps))
      list.refuse(join({"it must have the ", sizeof...(Steps), " steps of the pipeline's type"}));
    return Fitted(read_column_count(in["features"]), Stored<Model>::read(in["model"]),
                  Stored<Steps>::read(steps[Position])...);
  }
};

}  // namespace linreg::detail
