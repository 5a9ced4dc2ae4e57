#include "support/allocations.hpp"
#include "support/exact.hpp"
#include "support/problems.hpp"
#include "support/reference_data.hpp"

namespace linreg::test {
namespace {

/// Adds, merges, fits and predicts, with an easy design, a constant column and a copied one.
template <class Scalar, int Features>
void check_no_heap() {
  const Problem problem = noisy_problem(1, 3000, Features);
  const Vector<Scalar> y = problem.y.cast<Scalar>();
  for (int design = 0; design < 3; ++design) {
    Matrix<Scalar> X = problem.X.cast<Scalar>();
    if (design == 1) X.col(1).setConstant(7);
    if (design == 2) X.col(1) = X.col(0);
    const Scalar expected = LinearRegression{}.fit(X, y).predict_one(X.row(0));
    const Scalar expected_ridge = Ridge{3}.fit(X, y).predict_one(X.row(0));

    const std::size_t before = bytes_allocated();
    Eigen::internal::set_is_malloc_allowed(false);
    Moments<Scalar, Features> seen;
    Moments<Scalar, Features> rest;
    for (Index i = 0; i < 2000; ++i) seen.add(X.row(i), y(i));
    rest.add(X.bottomRows(1000), y.tail(1000));
    seen.merge(rest);
    const Scalar predicted = LinearRegression{}.fit(seen).predict_one(X.row(0));
    const Scalar predicted_ridge = *Ridge{3}.try_fit(seen)->try_predict_one(X.row(0));
    Eigen::internal::set_is_malloc_allowed(true);
    const std::size_t after = bytes_allocated();

    CHECK(after == before);
    CHECK(predicted == near(expected, detail::promised_error<Scalar>));
    CHECK(predicted_ridge == near(expected_ridge, detail::promised_error<Scalar>));
  }
}

}  // namespace

TEST_CASE("fixed sizes allocate nothing") {
  check_no_heap<float, 3>();
  check_no_heap<double, 3>();
  check_no_heap<double, 20>();
}

TEST_CASE("fixed sizes keep the promise for any batch length, offset, unit and condition") {
  on_each_target([] {
    Random random(2);
    for (int round = 0; round < 150; ++round) {
      const Index n = 12 + random.below(round % 2 == 0 ? 30 : 700);
      MatrixXd X = random.ill_conditioned(n, 3, std::pow(10.0, round % 7));
      X.col(0).array() += round % 3 == 0 ? 100 : 0;
      const VectorXd y = X * random.vector(3) + 0.01 * random.vector(n);
      X.col(2) *= std::pow(10.0, 70 * (round % 5 - 2));
      const VectorXd weights = random.counts(n).array() + (round % 4 == 0 ? 0 : 1);
      Moments<double, 3> seen;
      seen.add(RowMajor<double>(X.topRows(n / 3)), y.head(n / 3), weights.head(n / 3));
      seen.add(X.bottomRows(n - n / 3), y.tail(n - n / 3), weights.tail(n - n / 3));
      if (seen.rows() < 5) continue;
      for (const Ridge& ridge : {Ridge{0}, Ridge{0, false}, Ridge{0.5}}) {
        CHECK(scaled_distance(parameters(ridge.fit(seen)), exact_ridge(X, y, weights, ridge.alpha, ridge.fit_intercept),
                              X) < 1e-12);
      }
    }
  });
}

TEST_CASE("the try_ forms name what is wrong, and change nothing") {
  Moments<double, 3> seen;
  CHECK(LinearRegression{}.try_fit(seen).status() == Status::too_few_rows);
  CHECK(seen.try_add({1, 2}, 3) == Status::wrong_shape);
  CHECK(seen.try_add({1, not_a_number(), 2}, 3) == Status::not_finite);
  CHECK(seen.try_add({1, 2, 3}, infinite()) == Status::not_finite);
  CHECK(seen.try_add({1, 2, 3}, 4, -1) == Status::negative_weight);
  CHECK(seen.try_add({1, not_a_number(), 2}, 3, 0) == Status::ok);
  MatrixXd X = Random(3).matrix(900, 3);
  CHECK(seen.try_add(X, X.col(0).head(5)) == Status::wrong_shape);
  X(850, 1) = not_a_number();
  CHECK(seen.try_add(X, X.col(0)) == Status::not_finite);
  CHECK_FAILS(seen.add(X, X.col(0)), DataError, "X(850, 1) is NaN");
  CHECK_FAILS(seen.add({1, not_a_number(), 2}, 3), DataError, "x(1) is NaN");
  CHECK_FAILS(seen.add({1, 2, 3}, 4, -1), DataError, "weight is -1");
  CHECK(seen.rows() == 0);

  seen.add({0, 0, 0}, 0);
  seen.add({1e-300, 0, 0}, 1e300);
  CHECK(LinearRegression{}.try_fit(seen).status() == Status::overflow);
  CHECK(Ridge{-1}.try_fit(seen).status() == Status::bad_setting);
  CHECK(Ridge{}.try_fit(seen)->try_predict_one({1, 2}).status() == Status::wrong_shape);
}

TEST_CASE("NIST's sets keep 13 digits one row at a time" * needs_reference_data()) {
  const auto check = [](const NistSet& set, const MatrixXd& X, auto seen) {
    const VectorXd y = set.y();
    for (Index i = 0; i < X.rows(); ++i) seen.add(X.row(i), y(i));
    CHECK(correct_digits(parameters(LinearRegression{}.fit(seen)), set.parameters()) >= 13);
  };
  const NistSet longley("Longley");
  check(longley, longley.X(), Moments<double>(6));
  check(longley, longley.X(), Moments<double, 6>());
  const NistSet wampler("Wampler5");
  check(wampler, PolynomialFeatures{5}.fit_transform(wampler.X()), Moments<double>(5));
  check(wampler, PolynomialFeatures{5}.fit_transform(wampler.X()), Moments<double, 5>());
}

}  // namespace linreg::test
