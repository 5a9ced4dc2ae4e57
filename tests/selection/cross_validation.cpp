#include <vector>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

/// Checks a tuned model's curve against real refits of each fold, and the model against a fit at its alpha.
template <class Estimator>
void check_against_refits(const auto& tuned, Estimator estimator, const MatrixXd& X, const VectorXd& y,
                          const Splitter& folds, const VectorXd& weights, double tolerance = 1e-9) {
  for (Index k = 0; k < std::ssize(tuned.curve().alphas); ++k) {
    estimator.alpha = tuned.curve().alphas(k);
    CAPTURE(estimator.alpha);
    CHECK(tuned.curve().mse(k) == near(cross_validate(estimator, X, y, folds, weights).pooled.mse, tolerance));
  }
  estimator.alpha = tuned.alpha();
  CHECK(distance(tuned.predict(X), estimator.fit(X, y, weights).predict(X)) < tolerance);
}

}  // namespace

TEST_CASE("one-row folds give PRESS and a pooled R², with no NaN") {
  const SixPoints points;
  const auto result = cross_validate(LinearRegression{}, points.x, points.y, LeaveOneOut{});
  CHECK(sum_squared_error(points.y, result.predictions) == near(7.350577498));
  CHECK(result.pooled.mse == near(7.350577498 / 6));
  CHECK(result.pooled.r2 == near(0.783806544));
  for (const Scores& fold : result.folds) CHECK(fold.r2 == 0);
}

TEST_CASE("nothing leaks from a fold's held-out rows into its model or scaler") {
  const Problem problem = noisy_problem(60, 50, 3);
  const Rows fold = KFold{}.split(50).test_rows(2);
  Problem changed = problem;
  for (std::size_t k = 1; k < fold.size(); ++k) {
    changed.X.row(fold[k]) *= 1000;
    changed.y(fold[k]) = -99;
  }
  const Pipeline pipeline{StandardScaler{}, Lasso{0.1}};
  CHECK(cross_validate(pipeline, changed.X, changed.y).predictions(fold[0]) ==
        cross_validate(pipeline, problem.X, problem.y).predictions(fold[0]));
}

TEST_CASE("fast cross-validation equals refitting each fold") {
  for (const auto& [n, p] : {std::pair<Index, Index>{90, 6}, {40, 70}}) {
    const auto [X, y] = noisy_problem(61, n, p);
    const VectorXd weights = Random(61).counts(n);
    const VectorXd groups = Random(62).counts(n);
    int variant = 0;
    for (const Splitter& folds :
         std::vector<Splitter>{KFold{4}, TimeSeriesSplit{3}, GroupKFold{groups, 3}, HoldOut{}}) {
      INFO("columns ", Index{p}, ", splitter ", variant);
      const bool fit_intercept = variant != 1;
      const bool standardize = variant++ % 3 == 0;
      const ElasticNetCV net{.l1_ratio = 0.9,
                             .alphas = AlphaGrid{5},
                             .folds = folds,
                             .fit_intercept = fit_intercept,
                             .standardize = standardize};
      const ElasticNet plain{0, 0.9, fit_intercept, standardize};
      check_against_refits(net.fit(X, y, weights), plain, X, y, folds, weights);
      check_against_refits(net.fit(X.sparseView(), y, weights), plain, X, y, folds, weights);
      const RidgeCV ridge{AlphaGrid{4}, folds, fit_intercept, standardize};
      check_against_refits(ridge.fit(X, y, weights), Ridge{0, fit_intercept, standardize}, X, y, folds, weights);
    }
  }
}

TEST_CASE("held-out errors keep their digits when the fit is nearly perfect") {
  Random random(63);
  const MatrixXd X = random.matrix(300, 4);
  const VectorXd y = X.rowwise().sum() + 1e-7 * random.vector(300);
  check_against_refits(LassoCV{.alphas = {1e-7, 1e-9}}.fit(X, y), Lasso{}, X, y, KFold{}, VectorXd::Ones(300), 1e-7);
}

TEST_CASE("ridge's leave-one-out shortcut equals real refits") {
  const SixPoints points;
  check_against_refits(RidgeCV{.alphas = {0, 0.1, 1, 10}}.fit(points.x, points.y, points.weights), Ridge{}, points.x,
                       points.y, LeaveOneOut{}, points.weights);
  for (const auto& [n, p] : {std::pair<Index, Index>{70, 9}, {15, 30}, {25, 90}}) {
    for (const double unit : {1.0, 1e7}) {
      Problem problem = noisy_problem(64, n, p);
      problem.X.col(0) = unit * (problem.X.col(0).array() + 50);
      problem.X.col(1) = problem.X.col(2);
      const VectorXd weights = Random(64).counts(n);
      for (const bool fit_intercept : {true, false}) {
        INFO("columns ", Index{p}, ", unit ", unit, ", intercept ", fit_intercept);
        const RidgeCV ridge{.alphas = {1e-3, 1, 1e3, 1e12}, .fit_intercept = fit_intercept};
        const auto check = [&](const auto& X) {
          check_against_refits(ridge.fit(X, problem.y, weights), Ridge{0, fit_intercept}, problem.X, problem.y,
                               LeaveOneOut{}, weights, 1e-8);
        };
        check(problem.X);
        check(problem.X.sparseView());
      }
    }
  }
  const auto [X, y] = noisy_problem(65, 20, 3);
  check_against_refits(RidgeCV{.alphas = {1, 9}, .standardize = true}.fit(X, y), Ridge{.standardize = true}, X, y,
                       LeaveOneOut{}, VectorXd::Ones(20));
}

TEST_CASE("a row that decides its own fit is refitted") {
  const SixPoints points;
  for (const double far : {1e6, 1e8}) {
    const MatrixXd X = columns({points.x, column({0, 0, 0, 0, 0, far})});
    check_against_refits(RidgeCV{.alphas = {0, 0.1, 10}}.fit(X, points.y), Ridge{}, X, points.y, LeaveOneOut{},
                         VectorXd::Ones(6));
  }
  Problem wide = noisy_problem(71, 10, 60);
  wide.X.row(1) = wide.X.row(0);
  check_against_refits(RidgeCV{.alphas = {0, 1}}.fit(wide.X, wide.y), Ridge{}, wide.X, wide.y, LeaveOneOut{},
                       VectorXd::Ones(10));
}

TEST_CASE("the units of y do not change which alpha is chosen") {
  const SixPoints points;
  const auto check = [&](const auto& estimator) {
    const ErrorCurve expected = estimator.fit(points.x, points.y).curve();
    for (const double unit : {1e-200, 1e-100, 1e100, 1e200}) {
      const ErrorCurve curve = estimator.fit(points.x, unit * points.y).curve();
      CHECK(curve.best == expected.best);
      CHECK(curve.one_standard_error == expected.one_standard_error);
    }
  };
  check(LassoCV{});
  check(RidgeCV{});
  CHECK_FAILS(RidgeCV{}.fit(1e-200 * points.x, points.y), DataError, "too small for a grid");
}

TEST_CASE("leave-one-out averages over targets, in float too, and its grid brackets the best alpha") {
  const auto [X, y] = noisy_problem(66, 40, 20);
  const MatrixXd Y = columns({y, 100 * y.reverse()});
  const auto both = RidgeCV{.alphas = {2}}.fit(X.cast<float>(), Y);
  CHECK(both.curve().mse(0) == near(cross_validate(Ridge{2}, X, Y, LeaveOneOut{}).pooled.mse, 1e-5));
  const Index best = RidgeCV{}.fit(X, y).curve().best;
  CHECK(best > 0);
  CHECK(best < 49);
}

TEST_CASE("the one-standard-error alpha is the largest within a standard error of the best") {
  const auto [X, y] = noisy_problem(67, 60, 25);
  const auto tuned = LassoCV{.folds = KFold{.count = 10}}.fit(X, y);
  const ErrorCurve& curve = tuned.curve();
  Eigen::ArrayXd errors(10);
  Index k = 0;
  for (const Scores& fold : cross_validate(Lasso{tuned.alpha()}, X, y, KFold{10}).folds) errors(k++) = fold.mse;
  const double standard_error = std::sqrt((errors - errors.mean()).square().sum() / 9 / 10);
  CHECK(curve.standard_errors(curve.best) == near(standard_error));
  CHECK(tuned.one_standard_error_alpha() > tuned.alpha());
  CHECK(curve.mse(curve.one_standard_error) <= errors.mean() + standard_error);
  CHECK(curve.mse(curve.one_standard_error - 1) > errors.mean() + standard_error);
}

TEST_CASE("a grid search finds the degree, and the curves show bias and variance") {
  Random random(68);
  const VectorXd x = random.vector(40);
  const VectorXd y = x.array().cube() - x.array() + 0.02 * random.vector(40).array();
  std::vector<Pipeline<PolynomialFeatures, LinearRegression>> candidates;
  for (const int degree : {1, 3, 15}) candidates.emplace_back(PolynomialFeatures{degree}, LinearRegression{});
  const auto search = grid_search(candidates, x, y);
  CHECK(search.best == 1);
  CHECK(search.model.predict(x) == candidates[1].fit(x, y).predict(x));

  const auto by_degree = validation_curve(candidates, x, y);
  CHECK(by_degree[1].validation.mse == search.scores[1].mse);
  CHECK(by_degree[2].training.mse < by_degree[1].training.mse);
  const auto by_rows = learning_curve(candidates[1], x, y, {0.125, 1});
  CHECK(by_rows[0].training_rows == near(4));
  CHECK(by_rows[0].training.r2 == near(1));
  CHECK(by_rows[1].validation.mse == search.scores[1].mse);
}

TEST_CASE("long runs report progress and can be cancelled") {
  const auto [X, y] = noisy_problem(69, 50, 4);
  std::pair<Index, Index> last;
  const Progress watch = [&](Index done, Index total) { return last = {done, total}, true; };
  (void)LassoCV{.progress = watch}.fit(X, y);
  CHECK(last == std::pair<Index, Index>{600, 600});
  const Progress stop = [](Index done, Index /*total*/) { return done < 3; };
  CHECK_FAILS(LassoCV{.progress = stop}.fit(X, y), Cancelled, "LassoCV: cancelled after 3 of 600");
  CHECK_FAILS(Ridge{.progress = stop}.path(X, y), Cancelled, "cancelled after 3 of 100");
  CHECK_FAILS(RidgeCV{.progress = stop}.fit(X, y), Cancelled, "cancelled");
  CHECK_FAILS(cross_validate(Ridge{}, X, y, KFold{}, Unweighted{}, stop), Cancelled, "cancelled after 3 of 5");
}

TEST_CASE("cross-validation reports bad input at its place in the whole") {
  Problem problem = noisy_problem(70, 30, 2);
  CHECK_FAILS(LassoCV{.folds = KFold{31}}.fit(problem.X, problem.y), SettingError,
              "count is 31 but there are only 30 rows");
  problem.X(29, 1) = not_a_number();
  CHECK_FAILS(cross_validate(Ridge{}, problem.X, problem.y), DataError, "X(29, 1) is NaN");
  CHECK(cross_validate(Pipeline{Imputer{}, Ridge{}}, problem.X, problem.y).pooled.r2 > 0);
}

}  // namespace linreg::test
