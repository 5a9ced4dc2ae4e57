#include "linreg/io/csv.hpp"
#include "support/reference_data.hpp"

namespace linreg::test {
namespace {

void check_printed(const VectorXd& actual, const VectorXd& printed, double last_place) {
  INFO(actual.transpose());
  CHECK((actual - printed).cwiseAbs().maxCoeff() <= last_place / 2);
}

Table published(const std::string& name) { return read_csv(reference_file("tables/" + name)); }

}  // namespace

TEST_CASE("prostate: table 3.2 of The Elements of Statistical Learning" * needs_reference_data()) {
  Table table = published("prostate.data");
  const VectorXd train = table.take("train");
  const VectorXd y = table.take("lpsa");
  const MatrixXd X = StandardScaler{}.fit_transform(table.values) * std::sqrt(96.0 / 97);
  const auto model = LinearRegression{}.fit(X, y, train);
  const Summary summary = summarize(model, X, y, train);
  check_printed(summary.coefficients(), column({2.465, 0.680, 0.263, -0.141, 0.210, 0.305, -0.288, -0.021, 0.267}),
                1e-3);
  check_printed(summary.t_values(), column({27.60, 5.37, 2.75, -1.40, 2.06, 2.47, -1.87, -0.15, 1.74}), 1e-2);
  check_printed(column({mean_squared_error(y, model.predict(X), 1 - train.array())}), column({0.521}), 1e-3);
  const MatrixXd fewer = columns({X.col(0), X.col(1), X.col(3), X.col(4)});
  const TestResult test = f_test(summarize(LinearRegression{}.fit(fewer, y, train), fewer, y, train), summary);
  check_printed(column({summary.residual_sum_of_squares(), test.statistic, test.df, test.residual_df, test.p_value}),
                column({29.43, 1.67, 4, 58, 0.17}), 1e-2);
}

TEST_CASE("advertising: table 3.4 of An Introduction to Statistical Learning" * needs_reference_data()) {
  Table table = published("Advertising.csv");
  const VectorXd y = table.take("Sales");
  const auto model = LinearRegression{}.fit(table.values, y);
  const Summary summary = summarize(model, table.values, y);
  check_printed(summary.coefficients(), column({2.939, 0.046, 0.189, -0.001}), 1e-3);
  check_printed(summary.standard_errors(), column({0.3119, 0.0014, 0.0086, 0.0059}), 1e-4);
  check_printed(summary.t_values(), column({9.42, 32.81, 21.89, -0.18}), 1e-2);
  check_printed(column({summary.r2(), diagnose(model, table.values, y).durbin_watson()}), column({0.897, 2.084}), 1e-3);
  check_printed(column({summary.f_statistic().statistic}), column({570.3}), 0.1);
}

TEST_CASE("Engel's food expenditure: Koenker's quantiles" * needs_reference_data()) {
  Table table = published("engel.csv");
  const VectorXd y = table.take("foodexp");
  check_printed(parameters(QuantileRegression{}.fit(table.values, y)), column({81.48225, 0.56018}), 1e-5);
  const auto slope = [&](double quantile) {
    return QuantileRegression{quantile}.fit(table.values, y).coefficients()(0);
  };
  check_printed(column({0.05, 0.25, 0.75, 0.95}).unaryExpr(slope), column({0.343, 0.474, 0.644, 0.709}), 1e-3);
}

TEST_CASE("stack loss: R's rlm, which stops within 1e-3" * needs_reference_data()) {
  Table table = published("stackloss.csv");
  const VectorXd y = table.take("STACKLOSS");
  const auto model = HuberRegression{}.fit(table.values, y);
  check_printed(parameters(model), column({-41.0265, 0.8294, 0.9261, -0.1278}), 2e-3);
  check_printed(column({model.scale()}), column({2.441}), 2e-3);
}

}  // namespace linreg::test
