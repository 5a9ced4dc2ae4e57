#include "support/allocations.hpp"
#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("several targets equal separate fits, however many there are") {
  for (const auto& [n, p, k] : {std::array<Index, 3>{40, 3, 2}, {5000, 6, 150}, {20, 70, 3}}) {
    Random random(13);
    const MatrixXd X = random.matrix(n, p);
    MatrixXd Y = random.matrix(n, k);
    Y.col(1) *= 1e-30;
    const auto together = Ridge{0.5}.fit(X, Y);
    for (const Index t : {Index{0}, Index{1}, k - 1}) {
      const auto alone = Ridge{0.5}.fit(X, Y.col(t));
      CHECK(distance(together.coefficients().col(t), alone.coefficients()) < 1e-11);
      CHECK(together.intercept()(t) == near(alone.intercept(), 1e-9));
    }
    Y(7, k - 1) = not_a_number();
    CHECK_FAILS(Ridge{}.fit(X, Y), DataError, ("y(7, " + std::to_string(k - 1) + ") is NaN").c_str());
  }
}

TEST_CASE("a fit climbs only as far as the data demands, and reports the condition number") {
  const auto report = [](double gap) {
    Random random(14);
    MatrixXd X = random.matrix(20'000, 6);
    X.col(1) = X.col(0) + gap * X.col(1);
    return LinearRegression{}.fit(X, X.rowwise().sum() + 0.1 * random.vector(20'000)).report();
  };
  CHECK(report(1).method == Method::cholesky);
  CHECK(report(2e-5).method == Method::refined_cholesky);
  CHECK(report(2e-9).method == Method::doubled_cholesky);
  CHECK(report(2e-5).condition == near(1e5, 0.3));
  CHECK(report(2e-9).condition == near(1e9, 0.3));
  CHECK(report(2e-9).rank == 6);
}

TEST_CASE("a fit does not copy X") {
  const auto allocated = [](const auto& X) {
    const VectorXd y = X.col(0);
    const std::size_t before = bytes_allocated();
    CHECK(LinearRegression{}.fit(X, y).coefficients()(0) > 0);
    return static_cast<Index>(bytes_allocated() - before);
  };
  const RowMajor<double> tall = Random(15).matrix(1'000'000, 8);
  CHECK(allocated(tall) < tall.size());  // An eighth of its bytes, even counting what was freed again.
}

TEST_CASE("the smallest problems have their least-norm answers") {
  const auto one_row = LinearRegression{}.fit(MatrixXd::Constant(1, 2, 3), {5});
  CHECK(parameters(one_row) == column({5, 0, 0}));
  CHECK(one_row.report().rank == 0);
  CHECK(LinearRegression{}.fit(MatrixXd(3, 0), {1, 2, 6}).predict(MatrixXd(2, 0)) == column({3, 3}));
  check_each(LinearRegression{false}.fit(Eigen::RowVector2d(3, 4), {25}).coefficients(), column({3, 4}), 1e-15);
  CHECK(parameters(LinearRegression{}.fit(MatrixXd::Ones(1, 100), {5}))(0) == 5);
  CHECK(parameters(LinearRegression{false}.fit(MatrixXd::Zero(3, 100), {1, 2, 3})).isZero(0));
}

TEST_CASE("a coefficient that the type cannot hold is an error") {
  CHECK_FAILS(LinearRegression{}.fit({1e-300, 2e-300}, {1e300, 0}), DataError, "too large for double");
}

TEST_CASE("ridge checks its penalty") {
  CHECK_FAILS(Ridge{-1}.fit({1, 2}, {1, 2}), SettingError, "Ridge: alpha is -1; it must be finite and at least 0");
  CHECK_FAILS(Ridge{not_a_number()}.fit({1, 2}, {1, 2}), SettingError, "alpha is NaN");
  CHECK_FAILS(Ridge{infinite()}.fit({1, 2}, {1, 2}), SettingError, "alpha is inf");
}

}  // namespace linreg::test
