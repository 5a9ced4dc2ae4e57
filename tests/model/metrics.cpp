#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("weighted metrics equal those of repeated rows") {
  Random random(12);
  const VectorXd truth = random.vector(1001);
  const VectorXd guess = truth + 0.3 * random.vector(1001);
  const VectorXd counts = random.counts(1001);
  const Eigen::ArrayXd all = repeat_rows(truth, counts);
  const Eigen::ArrayXd errors = repeat_rows(truth - guess, counts);
  CHECK(sum_squared_error(truth, guess, counts) == near(errors.square().sum(), 1e-14));
  CHECK(mean_squared_error(truth, guess, counts) == near(errors.square().mean(), 1e-14));
  CHECK(half_mean_squared_error(truth, guess, counts) == near(errors.square().mean() / 2, 1e-14));
  CHECK(root_mean_squared_error(truth, guess, counts) == near(std::sqrt(errors.square().mean()), 1e-14));
  CHECK(mean_absolute_error(truth, guess, counts) == near(errors.abs().mean(), 1e-14));
  CHECK(r2_score(truth, guess, counts) == near(1 - errors.square().sum() / (all - all.mean()).square().sum(), 1e-14));
}

TEST_CASE("several targets are averaged, and their squares summed") {
  const MatrixXd truth = columns({column({1, 2, 3}), column({10, 20, 30})});
  const MatrixXd guess = columns({column({1, 2, 4}), column({10, 20, 30})});
  CHECK(r2_score(truth, guess) == 0.75);
  CHECK(sum_squared_error(truth, guess) == near(1));
  CHECK(mean_absolute_error(truth, guess) == near(1.0 / 6));
}

TEST_CASE("R² keeps its digits far from zero and at extreme magnitudes") {
  CHECK(r2_score(Eigen::Vector3f(4096, 4096.5F, 4097), Eigen::Vector3f(4096, 4096.5F, 4097.5F)) == near(0.5, 1e-15));
  for (const double unit : {1e-200, 1e200}) {
    CHECK(r2_score(unit * column({1, 2, 3}), unit * column({1, 2, 4})) == near(0.5, 1e-14));
    CHECK(root_mean_squared_error({0, 0}, {unit, -unit}) == near(unit, 1e-15));
  }
}

TEST_CASE("R² of a constant target is 1 if the prediction is perfect, and 0 if not") {
  CHECK(r2_score({0.1, 0.1, 0.1}, {0.1, 0.1, 0.2}) == 0);
  CHECK(r2_score({2, 2, 2}, {2, 2, 2.1}) == 0);
  CHECK(r2_score({0.1, 0.1, 0.1}, {0.1, 0.1, 0.1}) == 1);
}

TEST_CASE("metrics name the argument that is wrong") {
  CHECK_FAILS(r2_score({1, 2}, {1, 2, 3}), ShapeError, "y_pred has 3 rows but y_true has 2");
  CHECK_FAILS(r2_score(VectorXd(), VectorXd()), ShapeError, "y_true has no rows");
  CHECK_FAILS(mean_squared_error({1, 2}, {1, not_a_number()}), DataError, "y_pred(1) is NaN");
  CHECK_FAILS(mean_absolute_error({infinite(), 2}, {1, 2}), DataError, "y_true(0) is infinite");
  CHECK_FAILS(r2_score({1, 2}, {1, 2}, column({0, 0})), DataError, "weights are all 0");
}

TEST_CASE("a truth with no columns is refused") {
  CHECK_FAILS(mean_squared_error(MatrixXd(3, 0), VectorXd::Zero(3)), ShapeError, "y_true has no columns");
}

TEST_CASE("a grid of costs holds in any units of x") {
  const VectorXd y = column({1, 2, 3});
  for (const double unit : {1e200, 1.0, 1e-200}) CHECK(cost_grid(unit * y, y, {2 / unit}, {0})(0, 0) == near(7.0 / 3));
}

}  // namespace linreg::test
