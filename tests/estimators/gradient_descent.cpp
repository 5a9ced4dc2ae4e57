#include "linreg/io/csv.hpp"
#include "support/problems.hpp"
#include "support/reference_data.hpp"

namespace linreg::test {

TEST_CASE("with no settings, descent reaches least squares on the raw diabetes data" * needs_reference_data()) {
  Table table = read_csv(reference_file("tables/diabetes.data"));
  const VectorXd y = table.take("Y");
  const auto model = GradientDescent{}.fit(table.values, y);
  CHECK(model.report().converged);
  check_each(parameters(model), parameters(LinearRegression{}.fit(table.values, y)), 1e-6);
}

TEST_CASE("with no settings, descent agrees with the direct solvers on data of any shape and scale") {
  for (const auto& [n, p] : {std::pair<Index, Index>{200, 5}, {10, 20}, {20, 200}}) {
    Problem problem = noisy_problem(30, n, p);
    problem.X.col(1) = 2 * problem.X.col(0);
    problem.X.col(2).setConstant(3);
    if (n > p) problem.X.col(3) = 1e6 * (problem.X.col(3).array() + 100);
    for (const double alpha : {0.0, 3.0}) {
      for (const bool fit_intercept : {true, false}) {
        if (n > p && !fit_intercept) continue;  // The offset then makes column 3 a near copy of column 2.
        INFO(problem.X.rows(), " rows, alpha ", alpha, ", intercept ", fit_intercept);
        const auto model = GradientDescent{.alpha = alpha, .fit_intercept = fit_intercept}.fit(problem.X, problem.y);
        CHECK(distance(parameters(model), parameters(Ridge{alpha, fit_intercept}.fit(problem.X, problem.y))) < 1e-7);
      }
    }
  }
}

TEST_CASE("at a given rate the steps are those of the textbook loop, tall or wide") {
  for (const auto& [n, p] : {std::pair<Index, Index>{300, 4}, {20, 60}}) {
    const auto [X, y] = noisy_problem(31, n, p);
    const VectorXd weights = Random(31).counts(n);
    VectorXd w = Random(32).vector(p);
    double b = 0.5;
    const auto model =
        GradientDescent{
            .learning_rate = 0.002, .max_iterations = 50, .alpha = 7, .start_coefficients = w, .start_intercept = b}
            .fit(X, y, weights);
    for (int step = 0; step < 50; ++step) {
      const VectorXd residuals = weights.array() * ((X * w - y).array() + b);
      w -= 0.002 * (X.transpose() * residuals + 7 * w) / weights.sum();
      b -= 0.002 * residuals.sum() / weights.sum();
    }
    CHECK(distance(model.coefficients(), w) < 1e-13);
    CHECK(model.intercept() == near(b, 1e-13));
    const double cost =
        half_mean_squared_error(y, model.predict(X), weights) + 7 * w.squaredNorm() / (2 * weights.sum());
    CHECK(model.cost_history().back() == near(cost, 1e-12));
    CHECK(model.report().iterations == 50);
    CHECK_FALSE(model.report().converged);
  }
}

TEST_CASE("descent works from Moments, and on any magnitude") {
  const SixPoints points;
  Moments<double> seen(1);
  seen.add(1e200 * points.x, points.y);
  check_each(parameters(GradientDescent{}.fit(seen)), column({0.4, 46e-200 / 35}));
}

TEST_CASE("unscaled data converges by default, and diverges with the largest stable rate at a fixed one") {
  const SixPoints points;
  const VectorXd x = 100 * points.x;
  CHECK(GradientDescent{}.fit(x, points.y).coefficients()(0) == near(0.013142857, 2e-8));
  try {
    (void)GradientDescent{.learning_rate = 0.01}.fit(x, points.y);
    FAIL("it should diverge");
  } catch (const DivergenceError& error) {
    // The Hessian is [mean x², mean x; mean x, 1].
    const double squares = x.squaredNorm() / 6;
    const double largest = (squares + 1 + std::hypot(squares - 1, 2 * x.mean())) / 2;
    CHECK(error.largest_stable_rate == near(2 / largest));
    CHECK(error.costs.size() == 1);
    CHECK(std::string(error.what()).find("use less than 1.31e-05") != std::string::npos);
  }
  CHECK_FAILS(GradientDescent{.learning_rate = 0.01}.fit(1e200 * x, points.y), DivergenceError, "diverges");
}

TEST_CASE("data too ill-conditioned for descent points to LinearRegression") {
  for (const double gap : {1e-4, 1e-7, 1e-11}) {
    MatrixXd X = Random(33).matrix(100, 2);
    X.col(1) = X.col(0) + gap * X.col(1);
    CAPTURE(gap);
    CHECK_FAILS(GradientDescent{}.fit(X, 3 * X.col(0) - 2 * X.col(1)), ConvergenceError, "use LinearRegression");
    CHECK_FALSE(GradientDescent{.max_iterations = 500}.fit(X, 3 * X.col(0) - 2 * X.col(1)).report().converged);
  }
  CHECK_FAILS(GradientDescent{.learning_rate = 1e-12}.fit({1, 2}, {3, 5}), ConvergenceError,
              "learning_rate is too small");
}

TEST_CASE("a callback sees each step and can stop the fit") {
  std::vector<DescentStep> seen;
  const auto watch = [&](const DescentStep& step) {
    seen.push_back(step);
    return step.iteration < 3;
  };
  const auto model = GradientDescent{.learning_rate = 0.01, .callback = watch}.fit({1, 2}, {300, 500});
  REQUIRE(seen.size() == 3);
  CHECK(seen.back().coefficients == model.coefficients());
  CHECK(seen.back().cost == model.cost_history().back());
  CHECK_FALSE(model.report().converged);
}

TEST_CASE("a looser tolerance stops sooner") {
  const Houses houses;
  const auto loose = GradientDescent{.tolerance = 1e-3}.fit(houses.X, houses.price).report();
  CHECK(loose.converged);
  CHECK(loose.iterations < GradientDescent{}.fit(houses.X, houses.price).report().iterations / 3);
}

TEST_CASE("a sweep keeps rising curves") {
  const auto curves = GradientDescent{.max_iterations = 400}.sweep({1, 2}, {300, 500}, {0.01, 0.6, 100});
  REQUIRE(curves.size() == 3);
  CHECK(curves[0].costs ==
        GradientDescent{.learning_rate = 0.01, .max_iterations = 400}.fit({1, 2}, {300, 500}).cost_history());
  CHECK_FALSE(curves[0].diverges);
  CHECK(curves[1].diverges);
  CHECK(std::ranges::is_sorted(curves[1].costs));
  CHECK(curves[1].costs.size() == 400);
  CHECK(curves[2].costs.size() < 100);
}

TEST_CASE("descent checks its settings") {
  const auto fit = [](const GradientDescent& settings) { return settings.fit({1, 2}, {3, 5}); };
  CHECK_FAILS(fit({.learning_rate = 0}), SettingError, "learning_rate is 0");
  CHECK_FAILS(fit({.max_iterations = -1}), SettingError, "max_iterations is -1");
  CHECK_FAILS(fit({.alpha = -1}), SettingError, "alpha is -1");
  CHECK_FAILS(fit({.tolerance = not_a_number()}), SettingError, "tolerance is NaN");
  CHECK_FAILS(fit({.start_coefficients = {1, 2}}), ShapeError, "start_coefficients has 2 values");
  CHECK_FAILS(GradientDescent{}.fit({1, 2}, MatrixXd::Ones(2, 2)), ShapeError, "y has 2 columns");
}

}  // namespace linreg::test
