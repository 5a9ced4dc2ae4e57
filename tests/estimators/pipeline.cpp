#include "support/allocations.hpp"
#include "support/exact.hpp"
#include "support/problems.hpp"

namespace linreg::test {
namespace {

/// A user's own transformer: subtracts each column's first value.
struct FromFirstRow {
  struct Fitted {
    Eigen::RowVectorXd first;
    [[nodiscard]] MatrixXd transform(const MatrixXd& X) const { return X.rowwise() - first; }
  };
  [[nodiscard]] static Fitted fit(const MatrixXd& X) { return {X.row(0)}; }
};

struct DropsARow {
  [[nodiscard]] static MatrixXd transform(const MatrixXd& X) { return X.bottomRows(X.rows() - 1); }
};

}  // namespace

TEST_CASE("a fused pipeline equals its steps taken one at a time") {
  for (const auto& [n, p] : {std::pair<Index, Index>{40, 2}, {3001, 6}, {30, 6}}) {
    const Problem problem = noisy_problem(21, n, p);
    const VectorXd weights = Random(21).counts(n);
    const PolynomialFeatures cubic{.degree = 3};
    const MatrixXd stored =
        StandardScaler{}.fit_transform(cubic.fit_transform(MinMaxScaler{}.fit_transform(problem.X, weights)), weights);
    const auto expected = Ridge{}.fit(stored, problem.y, weights);
    on_each_target([&] {
      const auto fitted = Pipeline{MinMaxScaler{}, cubic, StandardScaler{}, Ridge{}}.fit(problem.X, problem.y, weights);
      CHECK(distance(fitted.transform(problem.X), stored) < 1e-14);
      CHECK(distance(parameters(fitted.model()), parameters(expected)) < 1e-11);
      CHECK(distance(fitted.predict(problem.X), expected.predict(stored)) < 1e-11);
      CHECK(fitted.predict_one(problem.X.row(3)) == near(expected.predict_one(stored.row(3))));
      CHECK(distance(fitted.unscaled_model().predict(cubic.fit_transform(problem.X)), expected.predict(stored)) <
            1e-11);
    });
  }
}

TEST_CASE("summing repeated products once gives the fit of the stored monomials") {
  // On this grid the stored products are exact.
  constexpr Index n = 9001;
  Random random(26);
  MatrixXd X = (256 * random.matrix(n, 6)).array().round() / 64;
  VectorXd weights = VectorXd::Ones(n);
  PolynomialFeatures cubic{.degree = 3};
  Ridge ridge;
  SUBCASE("about zero") {}
  SUBCASE("with weights, and anything in rows of weight 0") {
    weights = random.counts(n);
    weights(5) = 0;
    X(5, 2) = 1e90;
  }
  SUBCASE("with a bias column and no intercept") {
    cubic.include_bias = true;
    ridge.fit_intercept = false;
  }
  SUBCASE("with a column far from zero") { X.col(4).array() += 40; }
  SUBCASE("with a column that only the sampled rows put near zero") {
    X.col(4).array() += 100;
    for (Index stripe = 0; stripe < 24; ++stripe) X(n * stripe / 24, 4) -= 100;
  }
  SUBCASE("with a column of zeros") { X.col(1).setZero(); }
  SUBCASE("in units far apart") { X.col(0) *= 0x1p30, X.col(3) *= 0x1p-200; }
  SUBCASE("without powers") { cubic.interaction_only = true; }
  const MatrixXd Y = random.matrix(n, 2).colwise() + X.col(5).cwiseAbs();
  const MatrixXd stored = cubic.fit_transform(X);
  const auto scaled = Pipeline{StandardScaler{}, ridge}.fit(stored, Y, weights).model();
  const auto plain = ridge.fit(stored, Y, weights);
  on_each_target([&] {
    const auto fitted = Pipeline{cubic, StandardScaler{}, ridge}.fit(X, Y, weights).model();
    CHECK(distance(fitted.coefficients(), scaled.coefficients()) < 1e-11);
    CHECK(distance(fitted.intercept(), scaled.intercept()) < 1e-11);
    CHECK(distance(Pipeline{cubic, ridge}.fit(X, Y, weights).model().coefficients(), plain.coefficients()) < 1e-11);
  });
}

TEST_CASE("float input and the lasso get the same from shared products") {
  Random random(27);
  const MatrixXd X = (64 * random.matrix(9000, 6)).array().round() / 16;
  const VectorXd y = (X.col(0).cwiseProduct(X.col(1)) + random.vector(9000)).cast<float>().cast<double>();
  const PolynomialFeatures cubic{.degree = 3};
  const MatrixXd stored = StandardScaler{}.fit_transform(cubic.fit_transform(X));
  CHECK(distance(parameters(Pipeline{cubic, StandardScaler{}, Lasso{1e-3}}.fit(X, y).model()),
                 parameters(Lasso{1e-3}.fit(stored, y))) < 1e-11);
  CHECK(distance(parameters(Pipeline{cubic, StandardScaler{}, Ridge{}}.fit(X.cast<float>(), y).model()),
                 parameters(Ridge{}.fit(stored, y))) < 1e-6);
}

TEST_CASE("a cubic in ten variables needs under a third of its columns' products") {
  const Monomials cubic = PolynomialFeatures{.degree = 3}.fit(MatrixXd(1, 10));
  const detail::SharedProducts shared(cubic.plan(), detail::Frames(cubic.outputs(), {}));
  CHECK(shared.count() >= 8008);  // The monomials of degree 6 or less.
  CHECK(shared.count() < 286 * 287 / 2 / 3);
}

TEST_CASE("neither a fit nor a prediction builds the expanded matrix") {
  const Problem problem = noisy_problem(22, 400'000, 4);
  const std::size_t before = bytes_allocated();
  const auto fitted = Pipeline{PolynomialFeatures{.degree = 3}, StandardScaler{}, Ridge{}}.fit(problem.X, problem.y);
  VectorXd predicted(400'000);
  Eigen::internal::set_is_malloc_allowed(false);
  fitted.predict(problem.X, predicted);
  Eigen::internal::set_is_malloc_allowed(true);
  CHECK(bytes_allocated() - before < sizeof(double) * 400'000 * 34 / 4);
  CHECK(r2_score(problem.y, predicted) > 0.5);
}

TEST_CASE("products of raw columns are exact, even where their rounding would matter") {
  // (1e6 + k)² is exact in double and its cube is not, so the oracle fits powers of k and compares predictions.
  const VectorXd k = VectorXd::LinSpaced(5000, 0, 4999);
  const VectorXd y = Random(23).vector(5000) + 1e-9 * k.array().cube().matrix();
  const VectorXd exact =
      exact_ridge(PolynomialFeatures{.degree = 3}.fit_transform(k), y, VectorXd::Ones(5000), 0, true);
  const VectorXd x = k.array() + 1e6;
  const auto fitted = Pipeline{PolynomialFeatures{.degree = 3}, LinearRegression{}}.fit(x, y);
  CHECK(fitted.model().coefficients()(2) == near(exact(3), 1e-13));
}

TEST_CASE("scaling does not hide that a column is a rounded copy") {
  const VectorXd a = column({0.3, 1.1, 2.6, 3.2, 4.9});
  const auto fitted =
      Pipeline{StandardScaler{}, LinearRegression{}}.fit(columns({a, a.array() + 1000.1}), 1 + 4 * a.array());
  CHECK(fitted.model().report().rank == 1);
  check_each(parameters(fitted.unscaled_model()), column({-1999.2, 2, 2}));
}

TEST_CASE("float columns may have powers beyond float's range") {
  const Eigen::VectorXf x = Eigen::VectorXf::LinSpaced(50, 1e9F, 9e9F);
  const Eigen::VectorXf y = (x.array() * 1e-9F).pow(5);
  const auto fitted = Pipeline{PolynomialFeatures{.degree = 5}, StandardScaler{}, LinearRegression{}}.fit(x, y);
  CHECK(distance(fitted.predict(x).cast<double>(), y.cast<double>()) < 1e-6);
}

TEST_CASE("a table with gaps and categories goes through one pipeline") {
  Problem problem = noisy_problem(24, 200, 3);
  problem.X.col(1) = Random(24).counts(200);
  problem.X.col(2) = problem.X.col(2).array().exp();
  problem.X(7, 0) = not_a_number();
  const OnColumns code{{1}, OneHotEncoder{.drop_first = true}};
  const auto scaled = Pipeline{
      Imputer{},
      OnColumns{{2}, Log{}},
      OnColumns{{2, 0}, StandardScaler{}},
      code,
      OnColumns{{1, 0}, PolynomialFeatures{}},
      LinearRegression{}}.fit(problem.X, problem.y);
  const auto plain =
      Pipeline{Imputer{}, OnColumns{{2}, Log{}}, code, OnColumns{{1, 0}, PolynomialFeatures{}}, LinearRegression{}}.fit(
          problem.X, problem.y);
  CHECK(scaled.names({"a", "kind", "c"}) ==
        Names{"kind=1", "kind=2", "kind=3", "log(c)", "a", "log(c)^2", "log(c)*a", "a^2"});
  CHECK(distance(scaled.predict(problem.X), plain.predict(problem.X)) < 1e-13);
  check_each(parameters(scaled.unscaled_model()), parameters(plain.model()), 1e-10);
}

TEST_CASE("a model that is not linear without its scaler says so") {
  const SixPoints points;
  CHECK_FAILS((Pipeline{MaxAbsScaler{}, Log{}, Ridge{}}.fit(points.x, points.y).unscaled_model()), SettingError,
              "nonlinear");
}

TEST_CASE("pipelines nest, take several targets, and take the user's own steps") {
  const Problem problem = noisy_problem(25, 50, 2);
  const MatrixXd Y = columns({problem.y, problem.y.cwiseAbs2()});
  CHECK(Transformer<FromFirstRow>);
  CHECK_FALSE(Transformer<Ridge>);
  const auto inner = Pipeline{StandardScaler{}, LinearRegression{}};
  const auto fitted = Pipeline{FromFirstRow{}, PolynomialFeatures{}, inner}.fit(problem.X, Y);
  const MatrixXd expanded = PolynomialFeatures{}.fit_transform(problem.X);
  const MatrixXd expected = LinearRegression{}.fit(expanded, Y).predict(expanded);
  CHECK(distance(fitted.predict(problem.X), expected) < 1e-13);
  CHECK(distance(fitted.predict_one(problem.X.row(1)), expected.row(1)) < 1e-13);
  CHECK(fitted.step<0>().first == problem.X.row(0));

  CHECK_FAILS(fitted.predict(MatrixXd::Ones(1, 3)), ShapeError, "Pipeline: X has 3 columns but must have 2");
  CHECK_FAILS(fitted.predict_one(1.0), ShapeError, "x has 1 value but must have 2");
  CHECK_FAILS((Pipeline{DropsARow{}, Ridge{}}.fit(problem.X, Y)), ShapeError, "a step's result has 49 rows");
}

}  // namespace linreg::test
