#include "support/exact.hpp"
#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("any split into batches and shards gives the single fit") {
  Random random(7);
  MatrixXd X = random.ill_conditioned(900, 5, 1e7);
  X.col(1).array() += 1e3;
  const VectorXd y = random.vector(900);
  VectorXd weights = random.counts(900);
  weights.head(100) *= 1e6;
  for (const Index longest : {1, 9, 400}) {
    std::vector<Moments<double>> shards(3, Moments<double>(5));
    for (Index first = 0; first < 900;) {
      const Index n = std::min(random.below(longest + 1), 900 - first);
      shards[static_cast<std::size_t>(random.below(2))].add(X.middleRows(first, n), y.segment(first, n),
                                                            weights.segment(first, n));
      first += n;
    }
    shards[2].merge(shards[0]);
    shards[2].merge(Moments<double>(5));
    shards[2].merge(shards[1]);
    CHECK(shards[2].rows() == (weights.array() > 0).count());
    for (const Ridge& ridge : {Ridge{0}, Ridge{0.01}, Ridge{0.01, false}}) {
      check_each(parameters(ridge.fit(shards[2])), exact_ridge(X, y, weights, ridge.alpha, ridge.fit_intercept), 1e-13);
    }
  }
}

TEST_CASE("a dependency survives a long stream of single rows") {
  Random random(8);
  Moments<double, 3> seen;
  for (int i = 0; i < 200'000; ++i) {
    const double a = random.uniform();
    const double b = random.uniform();
    seen.add(Eigen::RowVector3d(a, b, a + b), {3 * a + 3 * b});
  }
  const LinearModel<double, 3> model = LinearRegression{}.fit(seen);
  CHECK(model.report().rank == 2);
  check_each(model.coefficients(), column({1, 1, 2}), 1e-12);
}

TEST_CASE("batches of very different magnitudes merge") {
  Moments<double> seen(1);
  seen.add({0.0, 0.0}, {0.0, 0.0});
  seen.add({1e-200, 2e-200}, {2.0, 4.0});
  CHECK(LinearRegression{}.fit(seen).coefficients()(0) == near(2e200, 1e-15));
  seen.add({1e200}, {3e200});
  CHECK(LinearRegression{}.fit(seen).coefficients()(0) == near(3, 1e-15));
}

TEST_CASE("moments hold several targets, and float rows") {
  const Problem problem = noisy_problem(9, 300, 4);
  const Eigen::MatrixXf X = problem.X.cast<float>();
  const Eigen::MatrixXf Y = columns({problem.y, problem.y.cwiseAbs2()}).cast<float>();
  Moments<float, Eigen::Dynamic, Eigen::Dynamic> seen(4, 2);
  seen.add(X.topRows(100), Y.topRows(100));
  seen.add(X.bottomRows(200), Y.bottomRows(200));
  CHECK(distance(Ridge{}.fit(seen).coefficients().cast<double>(), Ridge{}.fit(X, Y).coefficients().cast<double>()) <
        2e-7);
}

TEST_CASE("moments merged with themselves count each row twice") {
  const SixPoints points;
  Moments<double> seen(1);
  seen.add(points.x, points.y);
  seen.merge(seen);
  CHECK(seen.rows() == 12);
  check_each(parameters(Ridge{12}.fit(seen)), parameters(Ridge{6}.fit(points.x, points.y)), 1e-15);
}

TEST_CASE("a rejected batch leaves the moments as they were") {
  const SixPoints points;
  Moments<double> seen(1);
  CHECK_FAILS(LinearRegression{}.fit(seen), ShapeError, "moments has no rows");
  seen.add(points.x, points.y);
  const VectorXd before = parameters(LinearRegression{}.fit(seen));
  CHECK_FAILS(seen.add({1.0, not_a_number()}, {1, 2}), DataError, "Moments: X(1, 0) is NaN");
  CHECK_FAILS(seen.add({1, 2}, {1, 2}, column({1, -1})), DataError, "weights(1) is -1");
  CHECK_FAILS(seen.add(MatrixXd::Ones(2, 2), {1, 2}), ShapeError, "X has 2 columns but must have 1");
  CHECK_FAILS(seen.merge(Moments<double>(2)), ShapeError, "other has 2 features");
  CHECK(parameters(LinearRegression{}.fit(seen)) == before);
  CHECK_FAILS(Moments<double>(-1), SettingError, "features is -1");
  CHECK_FAILS(Moments<double>(1'000'000), LimitError, "limit is 32768");
}

TEST_CASE("try_add gives a status for rows of unequal lengths") {
  const std::vector<std::vector<double>> ragged{{1, 2}, {3}};
  CHECK(Moments<double>(2).try_add(ragged, {1, 2}) == Status::wrong_shape);
}

TEST_CASE("a Moments of many features is solved in double only where that keeps the promise") {
  Random random(17);
  for (const double condition : {1.0, 1e8}) {
    const MatrixXd X = random.ill_conditioned(300, 70, condition);
    const VectorXd y = X * random.vector(70) + 0.01 * random.vector(300);
    const VectorXd ones = VectorXd::Ones(300);
    Moments<double> seen(70);
    seen.add(X, y);
    const VectorXd exact = exact_ridge(X, y, ones, 0, true);
    const auto model = LinearRegression{}.fit(seen);
    CHECK(model.report().method == (condition == 1 ? Method::cholesky : Method::doubled_cholesky));
    CHECK(scaled_error(parameters(model), exact, X, ones, true) < 1e-11);
    CHECK(scaled_error(parameters(Ridge{}.path(seen, {0.0})[0]), exact, X, ones, true) < 1e-11);
  }
}

}  // namespace linreg::test
