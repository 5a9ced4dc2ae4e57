#include "support/problems.hpp"

namespace linreg::test {
namespace {

/// Equal once rounded to this many decimals.
void check_decimals(const MatrixXd& actual, const VectorXd& printed, int decimals) {
  const VectorXd by_rows = actual.transpose().reshaped();
  REQUIRE(by_rows.size() == printed.size());
  CHECK((by_rows - printed).cwiseAbs().maxCoeff() <= 0.5 * std::pow(10.0, -decimals));
}

}  // namespace

TEST_CASE("houses in square feet: the first row, scaled") {
  Houses houses;
  houses.X.col(0) *= 100;
  check_decimals(StandardScaler{}.fit_transform(houses.X).row(0),
                 column({-1.47227028, -1.29099445, -1.57142857, 1.42257352}), 8);
  check_decimals(MeanNormalizer{}.fit_transform(houses.X).row(0), column({-0.46148148, -0.5, -0.55, 0.45714286}), 8);
}

TEST_CASE("three rows, standardised and normalised") {
  const MatrixXd X = columns({column({1, 2, 0}), column({-1, 0, 1}), column({2, 0, -1})});
  check_decimals(StandardScaler{}.fit_transform(X),
                 column({0, -1.22474487, 1.33630621, 1.22474487, 0, -0.26726124, -1.22474487, 1.22474487, -1.06904497}),
                 8);
  check_decimals(MeanNormalizer{}.fit_transform(X),
                 column({0, -0.5, 0.55555556, 0.5, 0, -0.11111111, -0.5, 0.5, -0.44444444}), 8);
  check_decimals(MeanNormalizer{}.fit_transform(X.transpose().reshaped()),
                 column({0.18518519, -0.48148148, 0.51851852, 0.51851852, -0.14814815, -0.14814815, -0.14814815,
                         0.18518519, -0.48148148}),
                 8);
}

TEST_CASE("scalers from known statistics") {
  check_decimals(MeanNormalizer{}.from(600, 300, 2000).transform({300, 2000}), column({-0.18, 0.82}), 2);
  check_decimals(MeanNormalizer{}.from(2.3, 0, 5).transform({0, 5}), column({-0.46, 0.54}), 2);
  const Scaler standard = StandardScaler{}.from(600, 450);
  check_decimals(standard.transform({300}), column({-0.67}), 2);
  check_decimals(standard.transform({2000}), column({3.1}), 1);
}

TEST_CASE("the rule of thumb: ranges near 1 need no scaling, and those far from it do") {
  const auto fit = [](double lowest, double highest) {
    const VectorXd x = VectorXd::LinSpaced(11, lowest, highest);
    return GradientDescent{.learning_rate = 0.1, .max_iterations = 2000}.fit(x, VectorXd::LinSpaced(11, 0, 1)).report();
  };
  CHECK(fit(0, 3).converged);
  CHECK(fit(-2, 0.5).converged);
  CHECK_FAILS(fit(-100, 100), DivergenceError, "scale the features");
  CHECK_FALSE(fit(-0.001, 0.001).converged);
}

TEST_CASE("land: the area helps") {
  const MatrixXd X = columns({column({10, 20, 15, 10, 12}), column({20, 15, 20, 12, 15})});
  const VectorXd price = column({2000, 3000, 2500, 1200, 2250});
  const auto sides = LinearRegression{}.fit(X, price);
  check_each(parameters(sides), column({-768.677176148, 136.052090473, 69.2426319397}), 1e-11);
  CHECK(r2_score(price, sides.predict(X)) == near(0.889630428863, 1e-12));

  const auto area = Pipeline{Product{{0, 1}}, LinearRegression{}}.fit(X, price);
  CHECK(area.transform(X).col(2) == column({200, 300, 300, 120, 180}));
  CHECK(area.names({"width", "depth"}) == Names{"width", "depth", "width*depth"});
  check_each(parameters(area.model()), column({-3032.60869565, 329.347826087, 216.304347826, -12.4456521739}), 1e-11);
  CHECK(r2_score(price, area.predict(X)) == near(0.917190106978, 1e-12));
}

TEST_CASE("degree 2 with the bias column") {
  const MatrixXd X = columns({column({0, 2, 4}), column({1, 3, 5})});
  check_decimals(PolynomialFeatures{.include_bias = true}.fit_transform(X),
                 column({1, 0, 1, 0, 0, 1, 1, 2, 3, 4, 6, 9, 1, 4, 5, 16, 20, 25}), 20);
}

TEST_CASE("ice cream: three curves") {
  const VectorXd temperature = column({14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 37});
  const VectorXd sales = column({200, 225, 255, 290, 330, 370, 410, 440, 460, 470, 480, 485, 490});
  const auto check = [&](const PolynomialFeatures& powers, const VectorXd& expected, double r2, double at_25) {
    const auto curve = Pipeline{powers, LinearRegression{}}.fit(temperature, sales);
    check_each(parameters(curve.model()), expected, 1e-11);
    CHECK(r2_score(sales, curve.predict(temperature)) == near(r2, 1e-12));
    CHECK(curve.predict_one(25.0) == near(at_25, 2e-11));
  };
  check({.degree = 1}, column({27.6827804452, 13.4870144042}), 0.951361210676, 364.85814055);
  check({.degree = 2}, column({-230.762058945, 35.3423112884, -0.424261427593}), 0.989162976229, 387.632331019);
  check({.degree = 6, .min_degree = 2},
        column({156.660901524, 0.705948128177, -0.139118079686, 0.0119312143904, -3.71686757733e-4, 3.83035720193e-6}),
        0.999844277828, 390.18141557);
}

}  // namespace linreg::test
