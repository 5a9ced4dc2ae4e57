#include "linreg/io/json.hpp"

#include "linreg/io/csv.hpp"
#include "support/problems.hpp"

namespace linreg::test {
namespace {

std::string saved(const auto& model) {
  std::ostringstream out;
  save_model(out, model);
  return out.str();
}

template <class Model = TableModel>
Model loaded(const std::string& text) {
  std::istringstream in(text);
  return load_model<Model>(in);
}

template <class Model>
void check_round_trip(const Model& model, const auto& X) {
  const auto again = loaded<Model>(saved(model));
  CHECK(again.predict(X) == model.predict(X));
  CHECK(saved(again) == saved(model));
}

std::filesystem::path kept_file(const std::string& name) { return std::filesystem::path(LINREG_TEST_FILES) / name; }

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

}  // namespace

TEST_CASE("models, pipelines and moments load bit for bit") {
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    Problem problem = noisy_problem(static_cast<std::uint64_t>(round), 40, 3);
    problem.X.col(0) *= std::pow(10.0, 150 * random.uniform());
    check_round_trip(LinearRegression{}.fit(problem.X, problem.y), problem.X);
    Moments<double> seen(3);
    for (Index i = 0; i < 40; ++i) seen.add(problem.X.row(i), problem.y(i), 0.1 + static_cast<double>(i));
    const auto again = loaded<Moments<double>>(saved(seen));
    CHECK(parameters(Ridge{}.fit(again)) == parameters(Ridge{}.fit(seen)));
    CHECK(saved(again) == saved(seen));
  }

  const VectorXd x = VectorXd::LinSpaced(21, 0, 4000);
  const VectorXd y = 2 + x.array() * (0.03 + x.array() * (-2e-5 + 4e-9 * x.array()));
  check_round_trip(Pipeline{PolynomialFeatures{3}, LinearRegression{}}.fit(x, y), x);
  MatrixXd X = columns({x.array() + 1, random.counts(21), y});
  check_round_trip(Ridge{}.fit(X.cast<float>(), X.leftCols(2)), X.cast<float>());
  check_round_trip(HuberRegression{}.fit(x, y), x);
  check_round_trip(GradientDescent{}.fit(x, y), x);
  X(3, 2) = not_a_number();
  check_round_trip(
      Pipeline{Imputer{}, OnColumns{{0}, Log{}}, OnColumns{{1}, OneHotEncoder{true}}, StandardScaler{}, LassoCV{}}.fit(
          X, y),
      X);
}

TEST_CASE("files of format version 1 load") {
  const TableModel model = load_model(kept_file("table_model_v1.json"));
  CHECK(model.predict_one({{"size", 4}, {"town", "Bergen"}, {"sold", "1970-01-11"}, {"other", 0}}) ==
        near(1 + 2 * std::log(4) + 0.5 * 4 + 0.1));
  CHECK(model.predict_one({{"size", 1}, {"sold", 0}}) == near(1 + 3));
  const Intervals band = model.prediction_band(parse_csv("Sold,town,size\n1970-01-01,Alta,1\n1970-01-01,Rome,1\n"));
  CHECK(band.upper(0) == near(1 + 2.228138852 * 0.5));  // R: qt(0.975, 10)
  CHECK(detail::is_nan(band.lower(1)));
  CHECK_FAILS(model.predict_one({{"size", 1}, {"town", "Rome"}, {"sold", 0}}), DataError,
              "'Rome', a level that the fit did not see");
  CHECK_FAILS(model.predict_one({{"size", 0}, {"sold", 0}}), DataError, "'log(size)' is not a finite number");
  CHECK_FAILS(model.predict_one({{"sold", 0}}), DataError, "column 'size' has no value");
  CHECK_FAILS(model.predict(parse_csv("sold,town,size\n20240115,Alta,1\n")), DataError,
              "numbers where dates are needed");

  using Fitted = FittedPipeline<double, LinearModel<double>, FittedImputer, FittedOnColumns<Log>,
                                FittedOnColumns<FittedOneHotEncoder>, Scaler, Monomials>;
  CHECK(load_model<Fitted>(kept_file("pipeline_v1.json")).predict_one({not_a_number(), 7.0}) ==
        near(10 + 2 * -0.5 + 4 * -0.5));
  check_each(parameters(LinearRegression{}.fit(load_model<Moments<double>>(kept_file("moments_v1.json")))),
             column({1, 2}));
}

TEST_CASE("a damaged or newer file gets a clear error") {
  const std::string text = saved(load_model(kept_file("table_model_v1.json")));
  CHECK_FAILS(loaded(text.substr(0, text.size() / 2)), FileError, "damaged: parse error at line");
  CHECK_FAILS(loaded("[1]"), FileError, "must be an object with \"format\"");
  CHECK_FAILS(loaded(replaced(text, "\"version\": 1", "\"version\": 2")), FileError,
              "format version 2, and this linreg reads up to version 1");
  CHECK_FAILS(loaded(replaced(text, "\"coefficient\": 2.0", "\"coefficient\": \"2\"")), FileError,
              "/terms/0/coefficient: it must be a number");
  CHECK_FAILS(loaded(replaced(text, "\"Bergen\"", "\"Molde\"")), FileError,
              "uses a column or level that is not listed");
  CHECK_FAILS(loaded<LinearModel<double>>(text), FileError, "'table_model', where 'linear_model' is needed");
  CHECK_FAILS(load_model("absent.json"), FileError, "absent.json: cannot open the file: No such file");
}

TEST_CASE("a failed save leaves the old file whole") {
  const std::filesystem::path folder = "saved_models";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  save_model(folder / "model.json", LinearModel<double>(2.0, 1.0));
  const TableModel unsavable({{"\xFF"}}, {}, {}, {VectorXd(), 1.0});
  CHECK_FAILS(save_model(folder / "model.json", unsavable), DataError, "not UTF-8");
  CHECK(load_model<LinearModel<double>>(folder / "model.json").predict_one(3) == 7);
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 1);
  CHECK_FAILS(save_model(folder / "absent" / "model.json", LinearModel<double>(2.0, 1.0)), FileError,
              "cannot write the file");
}

}  // namespace linreg::test
