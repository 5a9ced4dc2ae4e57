#include <Eigen/SparseCore>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

MatrixXd mostly_zero(Random& random, Index n, Index p) {
  return (random.matrix(n, p).array() > 0.9).select(random.matrix(n, p), 0);
}

}  // namespace

TEST_CASE("sparse fits agree with dense ones, by sums and by conjugate gradients") {
  for (const auto& [n, p] : {std::pair<Index, Index>{300, 10}, {30, 100}, {1500, 300}, {200, 1100}, {2500, 1030}}) {
    Random random(50);
    MatrixXd X = mostly_zero(random, n, p);
    X.col(0) = random.vector(n).array() + 1e6;
    X.col(1).setZero();
    X.col(2) = 2 * X.col(3);
    const VectorXd y = X.rightCols(8).rowwise().sum() + random.vector(n);
    const VectorXd weights = random.counts(n);
    const Eigen::SparseMatrix<double> by_columns = X.sparseView();
    const Eigen::SparseMatrix<double, Eigen::RowMajor> by_rows = by_columns;
    INFO("shape ", Index{n}, " x ", Index{p});
    const auto check = [&](const auto& estimator) {
      const auto dense = estimator.fit(X, y, weights);
      const auto sparse = estimator.fit(by_columns, y, weights);
      CHECK(distance(sparse.coefficients(), dense.coefficients()) < 1e-9);
      CHECK(distance(sparse.predict(by_rows), dense.predict(X)) < 1e-8);
      CHECK(estimator.fit(by_rows, y, weights).coefficients() == sparse.coefficients());
    };
    check(LinearRegression{});
    check(Ridge{0.5});
    check(Ridge{0.5, false});
    check(ElasticNet{1e-3});
  }
}

TEST_CASE("wide sparse ridge keeps the promise by iteration, from faint penalties to crushing ones") {
  Random random(55);
  const MatrixXd X = mostly_zero(random, 150, 900);
  const Eigen::SparseMatrix<double> sparse = X.sparseView();
  const MatrixXd Y = random.matrix(150, 2).colwise() + X.col(7);
  const VectorXd weights = random.counts(150);
  for (const double alpha : {1e-4, 0.1, 100.0, 1e30}) {
    for (const Ridge& ridge : {Ridge{alpha}, Ridge{alpha, false}, Ridge{.alpha = alpha, .standardize = true}}) {
      CAPTURE(alpha);
      const auto model = ridge.fit(sparse, Y, weights);
      CHECK(distance(model.coefficients(), ridge.fit(X, Y, weights).coefficients()) < 1e-11);
      if (alpha >= 0.1) CHECK(model.report().method == Method::conjugate_gradients);
    }
  }
}

TEST_CASE("repeated rows of wide sparse data cost few steps, though X barely explains y") {
  Random random(56);
  MatrixXd X = mostly_zero(random, 100, 8200);
  X.bottomRows(50) = X.topRows(50);
  VectorXd y = random.vector(100);
  y.tail(50) = 0.001 * y.tail(50) - y.head(50);
  for (const double alpha : {1e-4, 1e-2, 1.0}) {
    const auto model = Ridge{alpha}.fit(X.sparseView(), y);
    CHECK(distance(model.coefficients(), Ridge{alpha}.fit(X, y).coefficients()) < 1e-11);
    CHECK(model.report().iterations < 200);
  }
}

TEST_CASE("the intercept of an iterative sparse fit keeps the promise beside a large mean") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const Index n = seed % 2 == 0 ? 60 : 500;
    MatrixXd X = mostly_zero(random, n, 400).cwiseAbs().cwiseSign();
    X.col(0) = 2 * random.vector(n).array() + 2000;
    const VectorXd y = random.vector(n);
    CHECK(Ridge{10}.fit(X.sparseView(), y).intercept() == near(Ridge{10}.fit(X, y).intercept(), 1e-11));
  }
}

TEST_CASE("sparse ridge takes weights as repeated rows, in float and uncompressed too") {
  const SixPoints points;
  const VectorXd expected = column({-0.0303951368, 1.3844984802, 0.1048632219});
  Eigen::SparseMatrix<double> X = columns({points.x, points.z}).sparseView();
  check_each(parameters(Ridge{2}.fit(X, points.y, points.weights)), expected);
  const LinearModel<float> narrow = Ridge{2}.fit(X.cast<float>(), points.y, points.weights);
  check_each(parameters(narrow), expected, 1e-7);
  X.reserve(Eigen::Vector2i(5, 5));
  check_each(parameters(Ridge{2}.fit(X, points.y, points.weights)), expected);
}

TEST_CASE("a sparse matrix too large to make dense is fitted") {
  constexpr Index n = 300'000;
  VectorXd codes(n);
  for (Index i = 0; i < n; ++i) codes(i) = std::floor(static_cast<double>(i) / 3);
  const Eigen::SparseMatrix<double> X = OneHotEncoder{}.fit(codes).transform_sparse(codes);
  REQUIRE(X.cols() == 100'000);
  const VectorXd y = codes.array().sin();
  CHECK(distance(LinearRegression{}.fit(X, y).predict(X), y) < 1e-10);
  CHECK(r2_score(y, Lasso{1e-7}.fit(X, y).predict(X)) > 0.999);
  CHECK_FAILS(RidgeCV{}.fit(X, y), LimitError, "set folds");
}

TEST_CASE("nearly equal sparse columns are told apart, though y barely pulls on their difference") {
  constexpr Index p = 1025;
  Eigen::SparseMatrix<double> X(2 * p + 2, p);
  for (Index j = 0; j < p; ++j) {
    X.insert(j == 1 ? 0 : 2 * j, j) = 1;
    X.insert(j == 1 ? 1 : 2 * j + 1, j) = j == 1 ? 2 + 0x1p-20 : 2;
  }
  VectorXd slopes = VectorXd::Ones(p);
  slopes.head(2) << 3, -2;
  CHECK(distance(LinearRegression{}.fit(X, VectorXd(X * slopes)).coefficients(), slopes) < 1e-11);
}

TEST_CASE("a sparse lasso agrees with the dense one where double is not enough") {
  MatrixXd stamps(20, 2);
  for (int i = 0; i < 20; ++i) stamps.row(i) << 1.7e9 + i, 1.7e9 + i + i % 7;
  stamps.row(0).setZero();
  const VectorXd durations = stamps.col(1) - stamps.col(0);
  check_each(Lasso{0.01}.fit(stamps.sparseView(), durations).coefficients(),
             Lasso{0.01}.fit(stamps, durations).coefficients());
  CHECK(Lasso{0.01}.fit(stamps, durations).coefficients()(1) > 0.99);

  Problem problem = noisy_problem(54, 30, 5);
  problem.X.row(3).setZero();
  VectorXd weights = VectorXd::Ones(30);
  weights(0) = 1e10;
  check_each(parameters(Lasso{1e-11}.fit(problem.X.sparseView(), problem.y, weights)),
             parameters(Lasso{1e-11}.fit(problem.X, problem.y, weights)));
}

TEST_CASE("sparse one-hot columns equal the dense ones") {
  const MatrixXd codes = columns({Random(51).counts(40), Random(52).counts(40)});
  const auto encoder = OneHotEncoder{.drop_first = true}.fit(codes);
  CHECK(MatrixXd(encoder.transform_sparse(codes)) == encoder.transform(codes));
}

TEST_CASE("bad sparse input is refused with its place") {
  Random random(53);
  for (const Index p : {5, 2000}) {
    Eigen::SparseMatrix<double> X = mostly_zero(random, 30, p).sparseView();
    const VectorXd y = random.vector(30);
    CHECK_FAILS(Ridge{}.fit(X, y.head(3)), ShapeError, "y has 3 rows but X has 30");
    CHECK_FAILS(LinearModel(1, 0).predict(X), ShapeError, "columns but must have 1");
    X.coeffRef(17, 3) = not_a_number();
    CHECK_FAILS(Ridge{}.fit(X, y), DataError, "X(17, 3) is NaN");
    CHECK_FAILS(Lasso{}.fit(X, y), DataError, "X(17, 3) is NaN");
    CHECK_FAILS(RidgeCV{}.fit(X, y), DataError, "X(17, 3) is NaN");
    CHECK_FAILS(LinearModel(VectorXd::Zero(p), 0).predict(X), DataError, "X(17, 3) is NaN");
  }
}

}  // namespace linreg::test
