#include <span>
#include <tuple>
#include <vector>

#include "support/problems.hpp"

namespace linreg::test {

using Scalers = std::tuple<StandardScaler, MeanNormalizer, MinMaxScaler, MaxAbsScaler>;

TEST_CASE_TEMPLATE_DEFINE("a scaler takes weights as repeats, inverts, and works in place", Settings, scaler_rules) {
  for (const auto& [n, p] : {std::pair<Index, Index>{9, 1}, {5003, 3}, {130, 150}}) {
    const MatrixXd X = noisy_problem(20, n, p).X;
    const VectorXd counts = Random(20).counts(n);
    const Scaler scaler = Settings{}.fit(X, counts);
    const MatrixXd scaled = scaler.transform(X);
    CHECK(distance(scaled, Settings{}.fit(repeat_rows(X, counts)).transform(X)) < 1e-14);
    CHECK(distance(scaled, Settings{}.fit_transform(RowMajor<double>(X), counts)) == 0);
    CHECK(distance(scaler.inverse_transform(scaled), X) < 1e-15);
    CHECK(distance(scaler.transform(X.cast<float>()).cast<double>(), scaled) < 1e-6);

    RowMajor<double> by_rows = X;
    scaler.transform_in_place(by_rows);
    CHECK(distance(by_rows, scaled) == 0);
    MatrixXd by_columns = scaled;
    scaler.inverse_transform_in_place(by_columns.topRows(n - 1));
    CHECK(distance(by_columns.topRows(n - 1), X.topRows(n - 1)) < 1e-15);
    CHECK(by_columns.row(n - 1) == scaled.row(n - 1));
  }
}

TEST_CASE_TEMPLATE_DEFINE("a scaler's result does not depend on the column's units", Settings, scaler_units) {
  const VectorXd x = column({1, 2, 3, -5});
  for (const double unit : {1e-20, 1e-200, 1e200}) {
    CHECK(distance(Settings{}.fit_transform(unit * x), Settings{}.fit_transform(x)) < 1e-15);
  }
}

TEST_CASE_TEMPLATE_APPLY(scaler_rules, Scalers);
TEST_CASE_TEMPLATE_APPLY(scaler_units, Scalers);

TEST_CASE("a constant column scales to exactly 0, and rounding in one is not magnified") {
  VectorXd x = VectorXd::Constant(700, 0.1);
  CHECK(StandardScaler{}.fit_transform(x).isZero(0));
  CHECK(MeanNormalizer{}.fit_transform(x).isZero(0));
  CHECK(MinMaxScaler{}.fit_transform(x).isZero(0));
  CHECK(MaxAbsScaler{}.fit_transform(0 * x).isZero(0));
  x(5) = std::nextafter(0.1, 1.0);
  CHECK(StandardScaler{}.fit_transform(x).cwiseAbs().maxCoeff() < 1e-16);
  CHECK(MinMaxScaler{}.fit_transform(x).cwiseAbs().maxCoeff() < 1e-16);
}

TEST_CASE("a tiny column is still a real one") {
  const VectorXd x = column({1e-20, 2e-20, 3e-20});
  CHECK(distance(StandardScaler{}.fit_transform(x), std::sqrt(1.5) * column({-1, 0, 1})) < 1e-15);
  CHECK(distance(MinMaxScaler{}.fit_transform(x), column({0, 0.5, 1})) < 1e-15);
}

TEST_CASE("scalers follow their settings") {
  const VectorXd x = column({-8, 0, 2});
  CHECK(MaxAbsScaler{}.fit_transform(x) == column({-1, 0, 0.25}));
  CHECK(distance(MinMaxScaler{.lowest = -1, .highest = 1}.fit_transform(x), column({-1, 0.6, 1})) < 1e-15);
  CHECK(StandardScaler{.with_std = false}.fit_transform(x) == column({-6, 2, 4}));
  CHECK(StandardScaler{.with_mean = false}.fit({1, 5}).transform({3}) == column({1.5}));
  CHECK(Scaler({1, 2}, {2, 4}).transform(Eigen::RowVector2d(3, 3)) == Eigen::RowVector2d(1, 0.25));
}

TEST_CASE("a scaler refuses bad input, and then leaves the caller's data alone") {
  const Scaler scaler(0, 1e-10);
  std::vector<double> values(100'000, 1.0);
  values.back() = not_a_number();
  CHECK_FAILS(scaler.transform_in_place(values), DataError, "X(99999, 0) is NaN");
  values.back() = 1e300;
  CHECK_FAILS(scaler.transform_in_place(std::span(values)), DataError, "overflows in row 99999");
  CHECK(values.front() == 1);
  CHECK_FAILS(scaler.transform(Eigen::Vector2f(1, 1e30F)), DataError, "overflows in row 1");
  CHECK_FAILS(scaler.transform(MatrixXd::Ones(2, 2)), ShapeError, "X has 2 columns but must have 1");
  CHECK_FAILS(StandardScaler{}.fit({1, infinite()}), DataError, "StandardScaler: X(1, 0) is infinite");
  CHECK_FAILS(MinMaxScaler{}.fit(VectorXd()), ShapeError, "X has no rows");
  CHECK_FAILS(MinMaxScaler{}.from(5, 3), SettingError, "the range of column 0 is -2");
  CHECK_FAILS((MinMaxScaler{1, 0}.fit({1, 2})), SettingError, "highest is 0");
  CHECK_FAILS(Scaler(0, 0), SettingError, "scales(0) is 0");
  CHECK_FAILS(Scaler({0, 0}, {1}), ShapeError, "scales has 1 value but must have 2");
}

}  // namespace linreg::test
