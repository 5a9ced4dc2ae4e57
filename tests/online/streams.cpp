#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("a stream gives the in-memory paths, cross-validation and summary") {
  const Problem problem = noisy_problem(1, 1000, 6);
  Random random(2);
  const VectorXd weights = random.counts(1000);
  FoldMoments<double> stream(6, 4);
  for (Index first = 0, n = 0; first < 1000; first += n) {
    n = std::min(random.below(120), 1000 - first);
    stream.add(problem.X.middleRows(first, n), problem.y.segment(first, n), weights.segment(first, n));
  }
  const FoldNumbers folds{VectorXd::NullaryExpr(1000, [&](Index i) { return static_cast<double>(stream.fold_of(i)); })};
  const auto check = [&](auto estimator) {
    estimator.folds = folds;
    estimator.standardize = true;
    const auto streamed = estimator.fit(stream);
    const auto stored = estimator.fit(problem.X, problem.y, weights);
    CHECK(streamed.alpha() == near(stored.alpha()));
    CHECK(distance(parameters(streamed), parameters(stored)) < 1e-10);
    CHECK(streamed.curve().mse(7) == near(stored.curve().mse(7)));
    CHECK(streamed.curve().standard_errors(7) == near(stored.curve().standard_errors(7)));
  };
  check(LassoCV{});
  check(ElasticNetCV{});
  check(RidgeCV{});

  const Moments<double> seen = stream.total();
  CHECK(distance(parameters(ElasticNet{}.path(seen)[60]),
                 parameters(ElasticNet{}.path(problem.X, problem.y, {}, weights)[60])) < 1e-10);
  const auto streamed = summarize(LinearRegression{}.fit(seen), seen);
  const auto stored = summarize(LinearRegression{}.fit(problem.X, problem.y, weights), problem.X, problem.y, weights);
  check_each(streamed.standard_errors(), stored.standard_errors(), 1e-12);
  CHECK(streamed.aic() == near(stored.aic(), 1e-12));

  MatrixXd faulty = problem.X;
  faulty(977, 2) = not_a_number();
  CHECK_FAILS(stream.add(faulty, problem.y), DataError, "X(977, 2) is NaN");
  CHECK(stream.total().rows() == seen.rows());
  CHECK_FAILS(LassoCV{}.fit(FoldMoments<double>(6)), ShapeError, "only 0 of the folds have rows");
}

TEST_CASE("a period in the data does not line up with the folds") {
  const FoldMoments<double> stream(1, 7);
  MatrixXd counts = MatrixXd::Zero(7, 7);
  for (std::int64_t row = 0; row < 49'000; ++row) ++counts(row % 7, stream.fold_of(row));
  CHECK(counts.colwise().sum().minCoeff() == 7000);
  CHECK(counts.minCoeff() > 850);
}

TEST_CASE("rows are counted past 32 bits") {
  const SixPoints points;
  Moments<double> seen(1);
  seen.add(points.x, points.y);
  for (int k = 0; k < 40; ++k) seen.merge(seen);
  CHECK(seen.rows() == std::int64_t{6} << 40U);
  const auto summary = summarize(LinearRegression{}.fit(seen), seen);
  CHECK(summary.degrees_of_freedom() == 6 * 0x1p40 - 2);
  check_each(summary.coefficients(), parameters(LinearRegression{}.fit(points.x, points.y)), 1e-14);
}

TEST_CASE("the rounding of a float model does not reach a streamed summary") {
  const Eigen::VectorXf x = Eigen::VectorXf::LinSpaced(2000, -1, 1);
  const Eigen::VectorXf y = (x.cast<double>() / 3).cast<float>();
  Moments<float> seen(1);
  seen.add(x, y);
  const VectorXd exact_x = x.cast<double>();
  const VectorXd exact_y = y.cast<double>();
  const double sigma = summarize(LinearRegression{}.fit(exact_x, exact_y), exact_x, exact_y).sigma();
  CHECK(summarize(LinearRegression{}.fit(seen), seen).sigma() < 3 * sigma);
}

}  // namespace linreg::test
