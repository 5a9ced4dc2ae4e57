#pragma once

// How models and Moments are stored. docs/formats.md describes each form.

#include <array>
#include <limits>
#include <utility>

#include "linreg/estimators/gradient_descent.hpp"
#include "linreg/estimators/huber_regression.hpp"
#include "linreg/io/json_values.hpp"
#include "linreg/io/table_model.hpp"
#include "linreg/selection/tuned_model.hpp"

namespace linreg::detail {

template <>
struct Stored<FitReport> {
  static constexpr std::array methods{"given",
                                      "cholesky",
                                      "refined_cholesky",
                                      "doubled_cholesky",
                                      "gradient_descent",
                                      "coordinate_descent",
                                      "conjugate_gradients",
                                      "reweighted_least_squares",
                                      "interior_point"};

  /// An estimate that overflowed is written as null.
  static JsonOut write(const FitReport& report) {
    return {{"method", methods.at(static_cast<std::size_t>(report.method))},
            {"rank", report.rank},
            {"condition", report.condition},
            {"iterations", report.iterations},
            {"converged", report.converged},
            {"duality_gap", report.duality_gap},
            {"least_squares", report.least_squares},
            {"fit_intercept", report.provenance.fit_intercept},
            {"rows", report.provenance.rows},
            {"weight", report.provenance.weight},
            {"target_deviation", report.provenance.target_deviation}};
  }

  /// From a model's document, which need not have one.
  static FitReport read(const JsonIn& model) {
    if (!model.has("report")) return {};
    const JsonIn in = model["report"];
    const auto estimate = [&](const char* key) {
      return in.has(key) ? in[key].number() : std::numeric_limits<double>::infinity();
    };
    return {in["method"].choice<Method>(methods),
            in["rank"].count(),
            estimate("condition"),
            in["iterations"].count(),
            in["converged"].flag(),
            estimate("duality_gap"),
            in["least_squares"].flag(),
            {in["fit_intercept"].flag(), in["rows"].count(), estimate("weight"), estimate("target_deviation")}};
  }
};

template <class Scalar, int Features, int Targets>
struct Stored<LinearModel<Scalar, Features, Targets>> {
  using Model = LinearModel<Scalar, Features, Targets>;

  static JsonOut write(const Model& model) {
    return {{"type", "linear_model"},
            {"scalar", scalar_name<Scalar>},
            {"features", model.features()},
            {"intercepts", json_numbers(finite_list("save_model", "intercept", model.intercept()))},
            {"coefficients", json_columns(model.coefficients().template cast<double>())},
            {"report", Stored<FitReport>::write(model.report())}};
  }

  static Model read(const JsonIn& in) {
    in["type"].expect("linear_model");
    in["scalar"].expect(scalar_name<Scalar>);
    const Index targets = in["coefficients"].size();
    if (targets < 1 || (Targets != Eigen::Dynamic && targets != Targets))
      in["coefficients"].refuse("it must have a list for each target of the model's type");
    const Matrix<double> coefficients = in["coefficients"].columns(in["features"].count());
    return {coefficients, in["intercepts"].vector(), Stored<FitReport>::read(in)};
  }
};

// A model that extends LinearModel is stored as one with more fields, so it also loads as one.

template <class Scalar>
struct Stored<HuberModel<Scalar>> {
  static JsonOut write(const HuberModel<Scalar>& model) {
    JsonOut out = Stored<LinearModel<Scalar>>::write(model);
    out["scale"] = json_number(model.scale());
    return out;
  }
  static HuberModel<Scalar> read(const JsonIn& in) {
    return {Stored<LinearModel<Scalar>>::read(in), in["scale"].number()};
  }
};

template <class Scalar>
struct Stored<DescentModel<Scalar>> {
  static JsonOut write(const DescentModel<Scalar>& model) {
    JsonOut out = Stored<LinearModel<Scalar>>::write(model);
    out.update(
        {{"initial_cost", json_number(model.initial_cost())}, {"cost_history", json_numbers(model.cost_history())}});
    return out;
  }
  static DescentModel<Scalar> read(const JsonIn& in) {
    return {Stored<LinearModel<Scalar>>::read(in), in["initial_cost"].number(), in["cost_history"].numbers()};
  }
};

template <class Model>
struct Stored<TunedModel<Model>> {
  static JsonOut write(const TunedModel<Model>& model) {
    const ErrorCurve& curve = model.curve();
    JsonOut out = Stored<Model>::write(model);
    out["curve"] = {{"alphas", json_numbers(curve.alphas)},
                    {"mse", json_numbers(curve.mse)},
                    {"standard_errors", json_numbers(curve.standard_errors)},
                    {"best", curve.best},
                    {"one_standard_error", curve.one_standard_error}};
    return out;
  }
  static TunedModel<Model> read(const JsonIn& model) {
    const JsonIn in = model["curve"];
    const Index size = in["alphas"].size();
    if (in["mse"].size() != size || in["standard_errors"].size() != size) in.refuse("its lists must be of one length");
    const auto last = static_cast<double>(size - 1);
    return {Stored<Model>::read(model),
            {in["alphas"].numbers(), in["mse"].numbers(), in["standard_errors"].numbers(), in["best"].whole(0, last),
             in["one_standard_error"].whole(0, last)}};
  }
};

template <class Scalar, int Features, int Targets>
struct Stored<Moments<Scalar, Features, Targets>> {
  using Kind = Moments<Scalar, Features, Targets>;

  static JsonOut write(const Kind& moments) {
    JsonOut numbers = JsonOut::array();
    auto sums = moments.sums();
    for_each_number(sums, [&](auto number) {
      numbers.push_back(std::integral<decltype(number)> ? JsonOut(number) : json_number(static_cast<double>(number)));
    });
    return {{"type", "moments"},
            {"scalar", scalar_name<Scalar>},
            {"features", moments.features()},
            {"targets", moments.targets()},
            {"log_weights", json_number(moments.log_weights())},
            {"sums", std::move(numbers)}};
  }

  static Kind read(const JsonIn& in) {
    in["type"].expect("moments");
    in["scalar"].expect(scalar_name<Scalar>);
    const Index features = in["features"].whole(0, largest_gram);
    const Index targets = in["targets"].whole(1, largest_gram);
    const std::vector<double> numbers = in["sums"].numbers();
    if (std::ssize(numbers) != count_of_numbers<Wider<Scalar>>(features + targets))
      in["sums"].refuse("its length does not suit the features and targets");
    auto sums = Kind(features, targets).sums();
    auto next = numbers.begin();
    for_each_number(sums, [&]<class T>(T& number) {
      const double largest =
          std::same_as<T, int> ? 1e4 : (std::integral<T> ? 0x1p62 : 0x1p400);  // NOLINT(*-nested-conditional-operator)
      if (std::abs(*next) > largest) in["sums"].refuse("a number is out of range");
      number = static_cast<T>(*next++);
    });
    bool sound = sums.rows >= 0 && (sums.rows == 0) == (as<double>(sums.weight) <= 0) && sums.roundoff > 0 &&
                 sums.roundoff <= 1 && sums.weight_exponent % 2 == 0;
    for (Index j = 0; j < sums.size(); ++j)
      sound = sound && sums.columns[j].gross >= 0 && std::abs(sums.columns[j].exponent) <= exponent_limit<double>;
    if (!sound) in["sums"].refuse("no rows have these sums");
    return {Checked{}, std::move(sums), in["log_weights"].number()};
  }
};

template <>
struct Stored<TableModel> {
  static constexpr std::array kinds{"number", "date", "category"};
  static constexpr std::array orders{"unknown", "dmy", "mdy", "ymd"};

  static JsonOut write(const TableModel& model) {
    JsonOut terms = JsonOut::array();
    for (Index j = 0; const Term& term : model.terms()) {
      terms.push_back({{"factors", json_list(term, write_factor)}, {"coefficient", model.model().coefficients()(j++)}});
    }
    JsonOut out{{"type", "table_model"},
                {"target", json_list(model.target(), write_factor)},
                {"columns", json_list(model.variables(), write_variable)},
                {"intercept", model.model().intercept()},
                {"terms", std::move(terms)},
                {"report", Stored<FitReport>::write(model.model().report())}};
    out.update({{"na", model.habits().na},
                {"decimal_commas", model.habits().decimal_commas},
                {"dates", orders.at(static_cast<std::size_t>(model.habits().dates))}});
    if (const auto& known = model.uncertainty()) {
      out["intervals"] = {{"sigma", json_number(known->sigma)},
                          {"degrees_of_freedom", json_number(known->degrees_of_freedom)},
                          {"centre", json_numbers(known->centre)},
                          {"root", json_columns(known->root)}};
    }
    return out;
  }

  static TableModel read(const JsonIn& in) {
    in["type"].expect("table_model");
    Terms terms = in["terms"].each([](const JsonIn& term) { return term["factors"].each(read_factor); });
    const std::vector<double> coefficients =
        in["terms"].each([](const JsonIn& term) { return term["coefficient"].number(); });
    std::optional<Uncertainty> uncertainty;
    if (in.has("intervals")) {
      const JsonIn known = in["intervals"];
      uncertainty = {known["centre"].vector(), known["root"].columns(std::ssize(terms) + 1), known["sigma"].number(),
                     known["degrees_of_freedom"].number()};
    }
    return {
        in["target"].each(read_factor),
        in["columns"].each(read_variable),
        std::move(terms),
        {coefficients, in["intercept"].number(), Stored<FitReport>::read(in)},
        std::move(uncertainty),
        {in.has("na") ? in["na"].each(&JsonIn::text) : Names(), in.has("decimal_commas") && in["decimal_commas"].flag(),
         in.has("dates") ? in["dates"].choice<DateOrder>(orders) : DateOrder::unknown}};
  }

 private:
  static JsonOut write_factor(const Factor& factor) {
    JsonOut out{{"column", factor.column}};
    if (factor.function != Function::none) out["function"] = to_string(factor.function);
    if (factor.level) out["level"] = *factor.level;
    return out;
  }

  static Factor read_factor(const JsonIn& in) {
    return {in["column"].text(), in.has("function") ? in["function"].choice<Function>(function_names) : Function::none,
            in.has("level") ? std::optional(in["level"].text()) : std::nullopt};
  }

  static JsonOut write_variable(const Variable& variable) {
    JsonOut out{{"name", variable.column.name}, {"kind", kinds.at(static_cast<std::size_t>(variable.column.kind))}};
    if (!variable.column.levels.empty()) out["levels"] = variable.column.levels;
    if (variable.fill) out["fill"] = *variable.fill;
    return out;
  }

  static Variable read_variable(const JsonIn& in) {
    return {{in["name"].text(), in["kind"].choice<ColumnKind>(kinds),
             in.has("levels") ? in["levels"].each(&JsonIn::text) : Names()},
            in.has("fill") ? std::optional(in["fill"].number()) : std::nullopt};
  }
};

}  // namespace linreg::detail
