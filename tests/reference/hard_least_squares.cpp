// Kinds of input that users have seen other libraries get wrong.

#include <cstdlib>
#include <memory>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

/// Checks the fit from the rows and the fit from their Moments.
template <class Scalar = double>
void check_fit(const MatrixXd& X, const VectorXd& y, const VectorXd& expected, Index rank, double tolerance = 1e-12) {
  const auto& rows = X.cast<Scalar>();
  Moments<Scalar> seen(X.cols());
  seen.add(rows, y);
  for (const auto& model : {LinearRegression{}.fit(rows, y), LinearRegression{}.fit(seen)}) {
    CHECK(model.report().rank == rank);
    check_each(parameters(model), expected, tolerance);
  }
}

}  // namespace

TEST_CASE("a large offset costs nothing") {
  const VectorXd k = column({0, 1, 2, 3, 4, 5, 6, 7});
  check_fit(k.array() + 1.75e9, 10 + 0.25 * k.array(), column({10 - 0.25 * 1.75e9, 0.25}), 1, 0);
}

TEST_CASE("mixed units cost nothing") {
  const MatrixXd X = columns({1e7 * SixPoints().x, column({0, 1, 0, 1, 1, 0})});
  check_fit(X, column({7, 12, 11, 16, 18, 17}), column({5, 2e-7, 3}), 2, 1e-15);
}

TEST_CASE("raw powers give their polynomial") {
  const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(21, 0, 4000).round();
  const VectorXd y = 2 + 0.03 * x - 2e-5 * x.square() + 4e-9 * x.cube();
  check_fit(columns({x, x.square(), x.cube()}), y, column({2, 0.03, -2e-5, 4e-9}), 3);
}

TEST_CASE("a copy of a column up to rounding shares its slope") {
  const VectorXd a = column({0.3, 1.1, 2.6, 3.2, 4.9});
  const VectorXd b = a.array() + 1000.1;
  const VectorXd y = 1 + 4 * a.array();
  check_fit(columns({a, b}), y, column({-1999.2, 2, 2}), 1);
  check_fit<float>(columns({a, b}), y, column({-1999.2, 2, 2}), 1, 1e-4);
  for (const double unit : {1e-8, 1e-150, 1e150}) {
    const VectorXd other = column({1, -2, 0, 3, 1});
    check_fit(columns({a, b, unit * other}), y + 3 * other, column({-1999.2, 2, 2, 3 / unit}), 2, 1e-11);
  }
}

TEST_CASE("copies in very different units get the least norm in those units") {
  const SixPoints points;
  const VectorXd y = 1 + 5 * points.x.array();
  check_fit(columns({0x1p-40 * points.x, points.x, 2 * points.x}), y, column({1, 0x1p-40, 1, 2}), 1);
}

TEST_CASE("all dummies beside an intercept give the least-norm effects") {
  const MatrixXd X = columns({column({1, 1, 0, 0, 0, 0}), column({0, 0, 1, 1, 0, 0}), column({0, 0, 0, 0, 1, 1})});
  check_fit(X, column({1, 3, 4, 6, 10, 12}), column({6, -4, -1, 5}), 2);
}

TEST_CASE("a constant column gets exactly 0") {
  const SixPoints points;
  for (const double value : {7.5, 0.1, 0.0, 1e300}) {
    check_fit(columns({points.x, VectorXd::Constant(6, value)}), points.y, column({0.4, 46.0 / 35, 0}), 1);
  }
}

TEST_CASE("twenty million float rows keep their digits") {
  Eigen::VectorXf x(20'000'000);
  for (Index i = 0; i < x.size(); ++i) x(i) = static_cast<float>(5000 + i % 8);
  const Eigen::VectorXf y = 2 * x.array() - 7;
  check_each(parameters(LinearRegression{}.fit(x, y)), column({-7, 2}), 1e-5);
}

TEST_CASE("repeating rows never changes the rank") {
  for (const Index n : {77, 385'000}) {
    MatrixXd X(n, 2);
    for (Index i = 0; i < n; ++i) X.row(i) << static_cast<double>(i % 7 - 3), static_cast<double>(i % 11 - 5) / 1024;
    check_fit<float>(X, 1 + (2 * X.col(0) + 512 * X.col(1)).array(), column({1, 2, 512}), 2, 1e-6);
  }
}

TEST_CASE("extreme magnitudes neither overflow nor underflow") {
  const SixPoints points;
  for (const double unit : {1e200, 1e-200, 1e307, 1e-300}) {
    check_fit(unit * points.x, points.y, column({0.4, 46.0 / 35 / unit}), 1);
    check_fit(points.x, unit * points.y, unit * column({0.4, 46.0 / 35}), 1);
    const auto weighted = LinearRegression{}.fit(points.x, points.y, unit * points.weights);
    check_each(parameters(weighted), parameters(LinearRegression{}.fit(points.x, points.y, points.weights)), 1e-14);
  }
  check_fit<float>(1e30 * points.x, points.y, column({0.4, 46.0 / 35 * 1e-30}), 1, 1e-5);
  CHECK(Ridge{}.fit(1e-200 * points.x, points.y).coefficients()(0) == near(23e-200, 1e-14));
  CHECK(Ridge{}.fit(1e200 * points.x, points.y).coefficients()(0) == near(46.0 / 35 * 1e-200, 1e-14));
}

TEST_CASE("a value that sampling would miss is still in range") {
  for (const double rare : {1e-200, 1.0, 1e200}) {
    MatrixXd X = MatrixXd::Zero(10'000, 2);
    X(4321, 0) = rare;
    VectorXd y = VectorXd::Ones(10'000);
    y(4321) = 4;
    check_fit(X, y, column({1, 3 / rare, 0}), 1);
  }
}

TEST_CASE("a few rows may carry nearly all the weight") {
  Problem problem = noisy_problem(17, 10'000, 1);
  VectorXd weights = VectorXd::Ones(10'000);
  problem.X.middleRows(77, 2) = column({1e6, 1e6 + 1});
  problem.y.segment(77, 2) = column({5, 8});
  weights.segment(77, 2).setConstant(1e40);
  check_each(parameters(LinearRegression{}.fit(problem.X, problem.y, weights)), column({5 - 3e6, 3}), 1e-11);
}

TEST_CASE("the user's own column of ones works either way") {
  const MatrixXd X = columns({column({1, 1, 1}), column({1, 2, 3})});
  const VectorXd y = column({150, 250, 350});
  CHECK(parameters(LinearRegression{.fit_intercept = false}.fit(X, y)) == column({0, 50, 100}));
  check_fit(X, y, column({50, 0, 100}), 1, 0);
}

TEST_CASE("a stride past 2^31 elements is addressed correctly") {
  // Pages that are never touched take no memory.
  constexpr Index stride = (Index{1} << 31) + 5;
  const std::unique_ptr<float, decltype(&std::free)> memory(
      static_cast<float*>(std::malloc(sizeof(float) * (stride + 6))), &std::free);
  REQUIRE(memory != nullptr);
  Eigen::Map<Eigen::MatrixXf, 0, Eigen::OuterStride<>> X(memory.get(), 6, 2, Eigen::OuterStride<>(stride));
  const SixPoints points;
  X = columns({points.x, points.z}).cast<float>();
  const VectorXd y = 1 + (2 * points.x + 3 * points.z).array();
  const auto model = LinearRegression{}.fit(X, y);
  CHECK(parameters(model) == column({1, 2, 3}));
  CHECK(model.predict(X).cast<double>() == y);
}

TEST_CASE("ridge leaves the intercept free, and takes weights as repeated rows") {
  const SixPoints points;
  check_each(parameters(Ridge{6}.fit(points.x, points.y.array() + 1000)), column({1001.574468, 0.9787234043}));
  check_each(parameters(Ridge{2}.fit(columns({points.x, points.z}), points.y, points.weights)),
             column({-0.0303951368, 1.3844984802, 0.1048632219}));
}

TEST_CASE("a tiny ridge penalty truncates nothing") {
  const VectorXd a = column({0, 1, 0, 1});
  const VectorXd b = a + 0x1p-20 * column({1, 1, 0, 0});
  const Eigen::MatrixXf X = (columns({a, b}).array() + 7).cast<float>();
  CHECK(LinearRegression{}.fit(X, a).report().rank == 1);
  check_each(Ridge{1e-30}.fit(X, a + b).coefficients().cast<double>(), column({1, 1}), 1e-5);
}

TEST_CASE("values that are not finite are found under any compiler flags") {
  for (const Index p : {3, 300}) {
    Problem problem = noisy_problem(18, 200, p);
    problem.X(101, 2) = not_a_number();
    CHECK_FAILS(Ridge{}.fit(problem.X, problem.y), DataError, "Ridge: X(101, 2) is NaN");
    CHECK_FAILS(LinearModel(VectorXd::Ones(p), 0).predict(problem.X), DataError, "X(101, 2) is NaN");
    problem.X(101, 2) = infinite();
    CHECK_FAILS(Ridge{}.fit(problem.X.cast<float>(), problem.y), DataError, "X(101, 2) is infinite");
  }
}

TEST_CASE("a few dependent columns among many are told from nearly dependent ones") {
  Random random(21);
  for (int round = 0; round < 24; ++round) {
    MatrixXd X = random.matrix(600, 40);
    X.col(0).array() += round % 3 == 0 ? 1000 : 0;
    for (Index i = 0; i < X.rows(); ++i) X.row(i).segment(5, 3) = Eigen::RowVector3d::Unit(i % 3);
    const double gap = round % 2 == 0 ? 0 : std::pow(10.0, -8 - round % 4);
    X.col(9) = X.col(0) / 3 - 2 * X.col(20) + gap * random.vector(600);
    const VectorXd y = random.vector(600);
    const VectorXd weights = random.counts(600).array() + (round % 4 < 2 ? 0 : 1);
    const auto model = LinearRegression{}.fit(X, y, weights);
    Moments<double> seen(40);
    seen.add(X, y, weights);
    CHECK(model.report().rank == (gap == 0 ? 38 : 39));
    if (gap > 0) continue;
    CHECK(distance(parameters(model), parameters(LinearRegression{}.fit(seen))) < 1e-11);
    if (round % 3 != 0) CHECK(model.report().method != Method::doubled_cholesky);
  }
}

}  // namespace linreg::test
