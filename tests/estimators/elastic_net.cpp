#include <algorithm>
#include <vector>

#include "linreg/io/csv.hpp"
#include "support/exact.hpp"
#include "support/problems.hpp"
#include "support/reference_data.hpp"

namespace linreg::test {
namespace {

/// The steepest descent that any coefficient or the intercept has left, over the deviations of its column and of y.
double worst_violation(const ElasticNet& net, const LinearModel<double>& model, const MatrixXd& X, const VectorXd& y,
                       const VectorXd& weights) {
  const auto entry = [](const List& list, Index j, double otherwise) {
    return list.empty() ? otherwise : list(j % std::ssize(list));
  };
  const VectorXd shares = weights / weights.sum();
  const auto deviation = [&](const VectorXd& v) {
    return std::sqrt(shares.dot((v.array() - (net.fit_intercept ? shares.dot(v) : 0)).square().matrix()));
  };
  const VectorXd residuals = shares.cwiseProduct(y - model.predict(X));
  double worst = std::abs(net.fit_intercept ? residuals.sum() : model.intercept());
  for (Index j = 0; j < X.cols(); ++j) {
    const double w = model.coefficients()(j);
    const double scale = net.standardize ? deviation(X.col(j)) : 1;
    const double strength = net.alpha * entry(net.penalty_factors, j, 1) * scale;
    const double smooth = X.col(j).dot(residuals) - strength * (1 - net.l1_ratio) * scale * w;
    const double kink = strength * net.l1_ratio;
    const double size = std::max(deviation(X.col(j)), 1e-3);
    const double lower = entry(net.lower_bounds, j, -1e300);
    const double upper = entry(net.upper_bounds, j, 1e300);
    if (w < lower || w > upper) return 1;
    if (w < upper) worst = std::max(worst, (smooth - (w < 0 ? -kink : kink)) / size);
    if (w > lower) worst = std::max(worst, (-smooth - (w > 0 ? -kink : kink)) / size);
  }
  return worst / deviation(y);
}

ElasticNet random_net(Random& random, Index p) {
  ElasticNet net{.l1_ratio = std::array{1.0, 1.0, 0.5, 0.05}[static_cast<std::size_t>(random.below(4))],
                 .fit_intercept = random.below(4) > 0,
                 .standardize = random.below(3) == 0};
  if (random.below(3) == 0) {
    net.penalty_factors = VectorXd(random.vector(p).array() + 1.1);
    net.penalty_factors[0] = 0;
  }
  if (random.below(3) == 0)
    net.lower_bounds = random.below(2) == 0 ? List{0} : List(VectorXd(0.1 * random.vector(p).array() - 0.09));
  if (random.below(3) == 0) net.upper_bounds = {0.2};
  return net;
}

MatrixXd random_columns(Random& random, Index n, Index p, bool sparse) {
  MatrixXd X = random.matrix(n, p);
  const double correlation = std::array{0.0, 0.6, 0.99}[static_cast<std::size_t>(random.below(3))];
  for (Index j = 1; j < p; ++j) X.col(j) = correlation * X.col(j - 1) + (1 - correlation) * X.col(j);
  if (sparse) X = (random.matrix(n, p).array() > 0.7).select(X, 0);
  if (random.below(2) == 0) {
    X.col(2) = X.col(1);
    X.col(3) = X.col(1) - X.col(4);
    X.col(5).setConstant(random.below(2) == 0 ? 0 : 2.5);
    X.col(6).array() += 30;
  }
  return X;
}

}  // namespace

TEST_CASE("every fit and every model of a path meets the optimality conditions") {
  const int scale = std::getenv("LINREG_LONG_TESTS") == nullptr ? 1 : 30;
  for (const auto& [n, p] : {std::pair<Index, Index>{200, 8}, {12, 30}, {150, 90}, {40, 300}}) {
    for (int seed = 0; seed < 24 * scale; ++seed) {
      INFO("shape ", Index{n}, " x ", Index{p}, ", seed ", seed);
      Random random(static_cast<std::uint64_t>(seed));
      const bool sparse = seed % 3 == 0;
      const MatrixXd X = random_columns(random, n, p, sparse);
      const VectorXd y = X.leftCols(8) * random.vector(8) + 0.2 * random.vector(n);
      const VectorXd weights = seed % 2 == 0 ? random.counts(n) : VectorXd::Ones(n);
      ElasticNet net = random_net(random, p);
      const AlphaGrid grid{.count = 12, .ratio = 1e-4};
      const auto path = sparse ? net.path(X.sparseView(), y, grid, weights) : net.path(X, y, grid, weights);
      double worst = 0;
      for (Index k = 0; k < path.size(); ++k) {
        net.alpha = path.alphas()(k);
        worst = std::max({worst, worst_violation(net, path[k], X, y, weights), path[k].report().duality_gap});
      }
      const auto cold = sparse ? net.fit(X.sparseView(), y, weights) : net.fit(X, y, weights);
      CHECK(std::max(worst, worst_violation(net, cold, X, y, weights)) < 1e-9);
      CHECK(cold.report().converged);
    }
  }
}

TEST_CASE("a wide path that is screened through its coarse copy misses no column") {
  Random random(45);
  const MatrixXd X = random_columns(random, 70, 9000, false);
  const VectorXd y = X.leftCols(8) * random.vector(8) + 0.2 * random.vector(70);
  on_each_target([&] {
    const auto path = Lasso{}.path(X, y, AlphaGrid{.count = 20, .ratio = 1e-2});
    for (Index k = 0; k < 20; ++k)
      CHECK(worst_violation({path.alphas()(k), 1}, path[k], X, y, VectorXd::Ones(70)) < 1e-10);
  });
}

TEST_CASE("a small gap is not taken for a right answer") {
  const VectorXd a = VectorXd::LinSpaced(20, 1, 20);
  VectorXd b = a;
  for (Index i = 0; i < 20; ++i) b(i) += i % 2 == 0 ? -0.01 : 0.01;
  const MatrixXd X = columns({a, b});
  const VectorXd expected = column({2.979843909, -1.979846970});
  check_each(Lasso{1e-6}.fit(X, 3 * a - 2 * b).coefficients(), expected);
  check_each(Lasso{1e-6}.fit(X.sparseView(), 3 * a - 2 * b).coefficients(), expected);
}

TEST_CASE("with no penalty and loose bounds, even ill-conditioned data gets least squares") {
  for (const double condition : {1.0, 1e4, 1e8}) {
    Random random(40);
    const MatrixXd X = random.ill_conditioned(500, 6, condition);
    const VectorXd y = X * random.vector(6) + 1e-3 * random.vector(500);
    const VectorXd exact = exact_ridge(X, y, VectorXd::Ones(500), 0, true);
    CAPTURE(condition);
    CHECK(distance(parameters(Lasso{.alpha = 0, .lower_bounds = {-1e20}}.fit(X, y)), exact) < 1e-10);
  }
}

TEST_CASE("bounds with no penalty give non-negative least squares") {
  const SixPoints points;
  const auto model = Lasso{.alpha = 0, .lower_bounds = {0}}.fit(columns({points.x, points.z}), points.y);
  check_each(parameters(model), column({0.4, 46.0 / 35, 0}), 1e-14);
}

TEST_CASE("tied columns share the effect") {
  const MatrixXd X = columns({column({1, 1, -1, -1}), column({1, -1, 1, -1})});
  check_each(Lasso{0.5}.fit(X, column({4, 0, 0, -4})).coefficients(), column({1.5, 1.5}), 1e-15);
}

TEST_CASE("the grid starts at the least alpha that zeroes every coefficient") {
  const SixPoints points;
  const MatrixXd X = columns({points.x, points.z});
  const auto path = Lasso{}.path(X, points.y);
  CHECK(path.alphas().front() == near(3.833333333));
  CHECK(path.alphas().back() == near(3.833333333e-3));
  CHECK(path.size() == 100);
  CHECK(path[0].coefficients().isZero(0));
  CHECK(path[1].coefficients()(0) > 0);
  CHECK(Lasso{}.path(X, points.y, {}, points.weights).alphas().front() == near(4.194444444));
}

TEST_CASE("a constant target has converged with no slopes") {
  const SixPoints points;
  for (const auto& model : Lasso{}.path(columns({points.x, points.z}), VectorXd::Constant(6, 4), AlphaGrid{3})) {
    CHECK(parameters(model) == column({4, 0, 0}));
    CHECK(model.report().converged);
  }
}

TEST_CASE("a path keeps the order of given alphas, takes several targets, and works from Moments") {
  const Problem problem = noisy_problem(41, 100, 6);
  const MatrixXd Y = columns({problem.y, problem.y.cwiseAbs2()});
  const std::vector<double> alphas{0.01, 1, 0.1};
  Moments<double, Eigen::Dynamic, Eigen::Dynamic> seen(6, 2);
  seen.add(problem.X, Y);
  const auto check = [&](auto estimator) {
    const auto path = estimator.path(problem.X, Y, alphas);
    const auto streamed = estimator.path(seen, alphas);
    for (std::size_t k = 0; k < 3; ++k) {
      estimator.alpha = alphas[k];
      CHECK(distance(path[k].coefficients().col(1), estimator.fit(problem.X, Y.col(1)).coefficients()) < 1e-12);
      CHECK(distance(streamed[k].coefficients(), path[k].coefficients()) < 1e-12);
    }
  };
  check(ElasticNet{});
  check(Ridge{});
  check(Ridge{.standardize = true});
}

TEST_CASE("standardize equals a scaler in front, with coefficients in the original units") {
  for (const auto& [n, p] : {std::pair<Index, Index>{60, 5}, {20, 80}}) {
    Problem problem = noisy_problem(42, n, p);
    problem.X.col(0) *= 1e9;
    problem.X.col(1).setConstant(0.1);
    const VectorXd weights = Random(42).counts(n);
    const auto check = [&](auto estimator) {
      const auto scaled = Pipeline{StandardScaler{}, estimator}.fit(problem.X, problem.y, weights).unscaled_model();
      estimator.standardize = true;
      check_each(parameters(estimator.fit(problem.X, problem.y, weights)), parameters(scaled));
      check_each(parameters(estimator.fit(problem.X.sparseView(), problem.y, weights)), parameters(scaled));
    };
    check(Ridge{3});
    check(ElasticNet{0.05});
  }
}

TEST_CASE("an elastic net with no lasso in it is a ridge, at any magnitude") {
  const Problem problem = noisy_problem(43, 30, 100);
  CHECK(distance(parameters(ElasticNet{0.1, 0}.fit(problem.X, problem.y)),
                 parameters(Ridge{3}.fit(problem.X, problem.y))) < 1e-11);
  const SixPoints points;
  const double slope = Lasso{0.5}.fit(points.x, points.y).coefficients()(0);
  for (const double unit : {1e200, 1e-200}) {
    CHECK(Lasso{0.5 * unit}.fit(unit * points.x, points.y).coefficients()(0) == near(slope / unit, 1e-14));
    check_each(parameters(ElasticNet{1, 0}.fit(unit * points.x, points.y)),
               parameters(Ridge{6}.fit(unit * points.x, points.y)));
  }
}

TEST_CASE("a fit stopped by the caller's limit says so, and its gap bounds its error") {
  const Problem problem = noisy_problem(44, 30, 100);
  const auto objective = [&](const LinearModel<double>& model) {
    return half_mean_squared_error(problem.y, model.predict(problem.X)) + 0.01 * model.coefficients().lpNorm<1>();
  };
  const auto stopped = Lasso{.alpha = 0.01, .max_iterations = 1}.fit(problem.X, problem.y);
  const double excess = objective(stopped) - objective(Lasso{0.01}.fit(problem.X, problem.y));
  CHECK_FALSE(stopped.report().converged);
  CHECK(excess > 0);
  CHECK(stopped.report().duality_gap >= excess);
}

TEST_CASE("penalised fits check their settings") {
  const SixPoints points;
  const MatrixXd X = columns({points.x, points.z});
  const auto fit = [&](const ElasticNet& net) { return net.fit(X, points.y); };
  CHECK_FAILS(fit({.alpha = -1}), SettingError, "ElasticNet: alpha is -1");
  CHECK_FAILS(fit({.l1_ratio = 1.5}), SettingError, "l1_ratio is 1.5; it must be from 0 to 1");
  CHECK_FAILS(fit({.penalty_factors = {1, -1}}), SettingError, "penalty_factors(1) is -1");
  CHECK_FAILS(fit({.penalty_factors = {1, 1, 1}}), ShapeError, "penalty_factors has 3 values but must have 2");
  CHECK_FAILS(fit({.lower_bounds = {0, 3}, .upper_bounds = {2}}), SettingError, "coefficient 1 has the bounds 3 and 2");
  CHECK_FAILS(fit({.lower_bounds = {not_a_number()}}), SettingError, "NaN");
  CHECK(fit({.lower_bounds = {-infinite()}, .upper_bounds = {infinite()}}).coefficients() == fit({}).coefficients());
  CHECK_FAILS(Lasso{}.path(X, points.y, {1, -2}), SettingError, "alphas(1) is -2");
  CHECK_FAILS(Ridge{}.path(X, points.y, std::vector<double>{}), SettingError, "alphas has 0 values");
}

TEST_CASE("the diabetes path has the published order of entry" * needs_reference_data()) {
  Table table = read_csv(reference_file("tables/diabetes.data"));
  const VectorXd y = table.take("Y");
  const MatrixXd X = StandardScaler{}.fit_transform(table.values) / std::sqrt(442.0);
  std::vector<Index> events;  // A column counted from 1: positive as it enters, negative as it leaves.
  VectorXd before = VectorXd::Zero(10);
  for (const auto& model : Lasso{}.path(X, y, AlphaGrid{.count = 200})) {
    for (Index j = 0; j < 10; ++j) {
      if ((before(j) == 0) != (model.coefficients()(j) == 0)) events.push_back(before(j) == 0 ? j + 1 : -j - 1);
    }
    before = model.coefficients();
  }
  CHECK(events == std::vector<Index>{3, 9, 4, 7, 2, 10, 5, 8, 6, 1, -7, 7});
  CHECK(Lasso{0}.fit(X, y).coefficients().lpNorm<1>() == near(3459.98, 2e-6));
}

TEST_CASE("the wide gasoline spectra fit" * needs_reference_data()) {
  Table table = read_csv(reference_file("tables/gasoline.csv"));
  const VectorXd octane = table.take("octane");
  REQUIRE(table.values.cols() == 401);
  const auto tuned = LassoCV{}.fit(table.values, octane);
  CHECK(worst_violation({tuned.alpha(), 1}, tuned, table.values, octane, VectorXd::Ones(60)) < 1e-10);
  CHECK(r2_score(octane, tuned.predict(table.values)) > 0.97);
}

}  // namespace linreg::test
