#include <algorithm>
#include <cstdlib>
#include <vector>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

/// The most that a convex objective falls along random short steps from some parameters, relative to its value.
double best_gain(const auto& objective, const VectorXd& at, Random& random) {
  const double here = objective(at);
  double gain = 0;
  for (int trial = 0; trial < 60; ++trial) {
    gain = std::max(gain, here - objective(at + std::pow(0.1, 2 + trial % 6) * random.vector(at.size())));
  }
  return gain / std::max(here, 1.0);
}

}  // namespace

TEST_CASE("quantile and support-vector fits minimise their objectives, on tied and skewed data too") {
  const int scale = std::getenv("LINREG_LONG_TESTS") == nullptr ? 1 : 20;
  for (const auto& [n, p] : {std::pair<Index, Index>{7, 1}, {6, 9}, {200, 4}, {6000, 2}}) {
    for (int seed = 0; seed < 16 * scale; ++seed) {
      INFO("shape ", Index{n}, " x ", Index{p}, ", seed ", seed);
      Random random(static_cast<std::uint64_t>(seed));
      MatrixXd X = random.matrix(n, p);
      VectorXd y = X.rowwise().sum().array() + (random.vector(n).array() * 1.57).tan();
      if (seed % 2 == 0) X = (2 * X).array().round();
      if (seed % 4 == 0) y = y.array().round();
      const VectorXd weights = seed % 3 == 0 ? random.counts(n) : VectorXd::Ones(n);
      const auto residuals = [&](const VectorXd& at) -> Eigen::ArrayXd {
        return (y - X * at.tail(X.cols())).array() - at(0);
      };

      const double quantile = std::array{0.5, 0.9, 0.002}[static_cast<std::size_t>(random.below(3))];
      const auto check_loss = [&](const VectorXd& at) {
        return weights.dot((residuals(at) * quantile).max(residuals(at) * (quantile - 1)).matrix());
      };
      CHECK(best_gain(check_loss, parameters(QuantileRegression{quantile}.fit(X, y, weights)), random) < 1e-12);

      const LinearSVR svr{random.below(2) == 0 ? 0 : 0.5, std::pow(10, 3 * random.uniform())};
      const auto svr_loss = [&](const VectorXd& at) {
        return at.tail(X.cols()).squaredNorm() / 2 +
               svr.C * weights.dot((residuals(at).abs() - svr.epsilon).max(0).matrix());
      };
      CHECK(best_gain(svr_loss, parameters(svr.fit(X, y, weights)), random) < 1e-10);
    }
  }
}

TEST_CASE("a quantile fit is exact: it passes through as many rows as it has parameters") {
  for (const Index n : {50, 30'000}) {
    const auto [X, y] = noisy_problem(81, n, 3);
    const Eigen::ArrayXd residuals = y - QuantileRegression{0.8}.fit(X, y).predict(X);
    CHECK((residuals.abs() < 1e-11).count() == 4);
    CHECK(std::abs((residuals < -1e-11).count() + 2 - n * 4 / 5) <= 2);
  }
}

TEST_CASE_TEMPLATE("how far away an outlier lies makes no difference", Estimator, HuberRegression, QuantileRegression,
                   LinearSVR) {
  for (const Index n : {41, 9001}) {
    Problem problem = noisy_problem(82, n, 2);
    problem.y(7) = 100;
    const VectorXd expected = parameters(Estimator{}.fit(problem.X, problem.y));
    problem.y(7) = 1e12;
    CHECK(distance(parameters(Estimator{}.fit(problem.X, problem.y)), expected) < 1e-8);
    CHECK(cross_validate(Pipeline{StandardScaler{}, Estimator{}}, problem.X, problem.y).folds.size() == 5);
  }
}

TEST_CASE("a robust scale of zero gives the exact line") {
  const auto model = HuberRegression{}.fit({1000, 2000, 4000, 7000}, {3, 5, 9, 15});
  check_each(parameters(model), column({1, 0.002}), 1e-14);
  CHECK(model.scale() == 0);
  check_each(parameters(HuberRegression{}.fit({1, 2, 3, 4, 5, 6, 7}, {3, 5, 7, 50, 11, 13, 15})), column({1, 2}),
             1e-12);
}

TEST_CASE("the support-vector intercept is free") {
  const SixPoints points;
  const auto model = LinearSVR{}.fit(points.x, points.y);
  const auto shifted = LinearSVR{}.fit(points.x, points.y.array() + 1000);
  CHECK(shifted.coefficients()(0) == near(model.coefficients()(0), 1e-12));
  CHECK(shifted.intercept() == near(model.intercept() + 1000, 1e-12));
  // Two points, a margin of 1 and a large C leave the flattest line that passes within 1 of both.
  check_each(parameters(LinearSVR{1, 100}.fit({0, 2}, {0, 6})), column({1, 2}), 1e-11);
}

TEST_CASE("robust estimators check their settings") {
  CHECK_FAILS(QuantileRegression{1}.fit({1, 2}, {1, 2}), SettingError, "quantile is 1; it must be above 0 and below 1");
  CHECK_FAILS(HuberRegression{0}.fit({1, 2}, {1, 2}), SettingError, "threshold is 0");
  CHECK_FAILS(LinearSVR{-1}.fit({1, 2}, {1, 2}), SettingError, "epsilon is -1");
  CHECK_FAILS((LinearSVR{0, 0}.fit({1, 2}, {1, 2})), SettingError, "C is 0");
  const Problem problem = noisy_problem(83, 50, 2);
  CHECK_FALSE(HuberRegression{.max_iterations = 1}.fit(problem.X, problem.y).report().converged);
}

TEST_CASE("the size of an outlier does not move a robust fit") {
  const VectorXd x = VectorXd::LinSpaced(100, 0, 99);
  const auto check = [&](const auto& estimator, VectorXd y) {
    y(90) = 1e4;
    const VectorXd expected = parameters(estimator.fit(x, y));
    for (const double outlier : {1e15, 1e20, 1e140, 1e300, 1.7e308}) {
      CAPTURE(outlier);
      y(90) = outlier;
      CHECK(distance(parameters(estimator.fit(x, y)), expected) < 1e-8);
    }
  };
  const VectorXd line = 1 + 2 * x.array() + x.array().sin();
  const VectorXd mostly_zero = (x.array() - 60 + 0.1 * x.array().sin()).max(0.0);
  for (const VectorXd& y : {line, mostly_zero}) {
    check(QuantileRegression{.quantile = 0.513}, y);  // At 0.5 many lines fit equally well.
    check(LinearSVR{}, y);
    check(HuberRegression{}, y);
  }
  VectorXd y = line;
  y.tail(10).setConstant(1e300);
  CHECK_THROWS_AS((void)QuantileRegression{.quantile = 0.99}.fit(x, y), Error);
}

TEST_CASE("with every row inside its margin, a support-vector fit is the flattest in any units") {
  const VectorXd x = VectorXd::LinSpaced(100, 0, 99);
  for (const double unit : {1.0, 1e3, 1e5, 1e9, 1e30}) {
    CAPTURE(unit);
    CHECK(LinearSVR{.epsilon = 1}.fit(unit * x, 0.1 * x).coefficients()(0) * unit == near(7.9 / 99, 1e-8));
  }
}

TEST_CASE("a common factor in the weights does not move Huber's fit") {
  for (const Index n : {12, 40}) {
    const VectorXd x = VectorXd::LinSpaced(n, 0, static_cast<double>(n - 1));
    const VectorXd y = x.array() + x.array().tan();
    const auto weighted = HuberRegression{}.fit(x, y, VectorXd::Constant(n, 1 / static_cast<double>(n)));
    CHECK(weighted.scale() == near(HuberRegression{}.fit(x, y).scale(), 1e-8));
    CHECK(HuberRegression{.max_iterations = 0}.fit(x, y).scale() > 0);
  }
}

}  // namespace linreg::test
