#include <algorithm>
#include <functional>

#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("houses: the best line on a grid misses the optimum") {
  const Houses houses;
  const VectorXd slopes = VectorXd::LinSpaced(4000, 8, 11.999);
  const VectorXd intercepts = VectorXd::LinSpaced(2000, 13, 14.999);
  Index i = 0;
  Index j = 0;
  CHECK(2 * cost_grid(houses.size, houses.price, slopes, intercepts).minCoeff(&i, &j) == near(31.59088448));
  CHECK(slopes(i) == near(9.977));
  CHECK(intercepts(j) == near(14.999));
}

TEST_CASE("two houses: the textbook's steps") {
  const auto after = [](Index steps) {
    const auto model = GradientDescent{.learning_rate = 0.01, .max_iterations = steps}.fit({1, 2}, {300, 500});
    CHECK(std::ssize(model.cost_history()) == steps);
    CHECK(model.initial_cost() == 85'000);
    CHECK(std::ranges::adjacent_find(model.cost_history(), std::less_equal()) == model.cost_history().end());
    return column({model.coefficients()(0), model.intercept(), model.cost_history().back()});
  };
  check_each(after(1), column({6.5, 4, 79274.8125}), 1e-15);
  check_each(after(1000), column({194.9111118, 108.2339941, 3.417495172}));
  check_each(after(10'000), column({199.9928508, 100.0115677, 6.7450147e-6}), 1e-8);
}

TEST_CASE("two houses: any rate above 0.58359 diverges") {
  const auto fit = [](double rate) { return GradientDescent{.learning_rate = rate}.fit({1, 2}, {300, 500}); };
  check_each(parameters(fit(0.5835)), column({100, 200}), 1e-8);
  CHECK_FAILS(fit(0.5836), DivergenceError, "use less than 0.583");
  CHECK_FAILS(fit(0.8), DivergenceError,
              "GradientDescent: learning_rate 0.8 diverges on this data; use less than 0.583, or scale the features");
}

TEST_CASE("two houses: the classroom test stops at the first small fall") {
  const auto model = GradientDescent{.learning_rate = 0.01, .min_cost_decrease = 1e-3}.fit({1, 2}, {300, 500});
  const auto last = model.cost_history().rbegin();
  CHECK(model.report().converged);
  CHECK(last[1] - last[0] < 1e-3);
  CHECK(last[2] - last[1] >= 1e-3);
}

TEST_CASE("houses in square feet: scaled features converge in far fewer steps") {
  Houses houses;
  houses.X.col(0) *= 100;
  const double least = 16.5732938954 / 2;
  const auto scaled = Pipeline{StandardScaler{}, GradientDescent{.learning_rate = 0.3}}.fit(houses.X, houses.price);
  CHECK(scaled.model().report().iterations < 3000);
  CHECK(scaled.model().cost_history().back() == near(least));
  const auto raw = GradientDescent{.learning_rate = 1e-6, .max_iterations = 100'000}.fit(houses.X, houses.price);
  CHECK(raw.cost_history().back() > 2 * least);
}

}  // namespace linreg::test
