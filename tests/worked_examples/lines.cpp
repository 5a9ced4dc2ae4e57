#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("houses: lines chosen by hand") {
  const Houses houses;
  CHECK(LinearModel(9.8, 15).predict_one(9.5) == near(108.1));
  const VectorXd guess = LinearModel(10, 15).predict(houses.size);
  CHECK(mean_squared_error(houses.price, guess) == near(31.641));
  CHECK(sum_squared_error(houses.price, guess) == near(316.41));
  CHECK(mean_absolute_error(houses.price, guess) == near(3.65));
  CHECK(root_mean_squared_error(houses.price, guess) == near(5.625033333));
}

TEST_CASE("houses: least squares on size") {
  const Houses houses;
  const auto model = LinearRegression{}.fit(houses.size, houses.price);
  CHECK(model.coefficients()(0) == near(9.09553728));
  CHECK(model.intercept() == near(23.886409100809274, 1e-14));
  CHECK(mean_squared_error(houses.price, model.predict(houses.size)) == near(27.9428660959, 1e-11));
  CHECK(r2_score(houses.price, model.predict(houses.size)) == near(0.929841222174, 1e-12));
  CHECK(model.predict_one(9.5) == near(110.29401321));
}

TEST_CASE("houses: least squares on all four features") {
  const Houses houses;
  const VectorXd printed = column({7.05979876, -4.1870478, 8.30627675, -0.94230069});
  const auto model = LinearRegression{}.fit(houses.X, houses.price);
  CHECK((model.coefficients() - printed).cwiseAbs().maxCoeff() < 5e-9);
  CHECK(model.intercept() == near(46.68178303822603, 1e-13));
  CHECK(mean_squared_error(houses.price, model.predict(houses.X)) == near(16.5732938954, 1e-11));
  CHECK(LinearModel(printed, 46.68178303822603).predict_one(houses.X.row(0)) == near(78.36814577822602, 1e-15));
}

TEST_CASE("exact lines come out exactly") {
  const auto bedrooms = LinearRegression{}.fit({1, 2, 3}, {150, 250, 350});
  CHECK(parameters(bedrooms) == column({50, 100}));
  CHECK(bedrooms.predict_one(4) == 450);

  CHECK(parameters(LinearRegression{}.fit({1, 2}, {300, 500})) == column({100, 200}));
  CHECK(half_mean_squared_error({300, 500}, LinearModel(100, 100).predict({1, 2})) == 12'500);

  const auto grades = LinearRegression{}.fit({50, 70}, {55, 76});
  CHECK(parameters(grades) == column({2.5, 1.05}));
  CHECK(grades.predict({35, 80}) == column({39.25, 86.5}));

  CHECK(LinearModel(0, 1.5).predict({-7, 0, 1e6}) == column({1.5, 1.5, 1.5}));
  CHECK(LinearModel(0.5, 0).predict_one(2) == 1);
  CHECK(LinearModel(0.5, 1).predict_one(2) == 2);
}

}  // namespace linreg::test
