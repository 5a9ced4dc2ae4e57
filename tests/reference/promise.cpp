// The accuracy promise, against an oracle.

#include <array>
#include <cstdlib>

#include "support/exact.hpp"
#include "support/trials.hpp"

namespace linreg::test {

TEST_CASE_TEMPLATE("fits keep the accuracy promise", Scalar, float, double) {
  constexpr bool narrow = std::same_as<Scalar, float>;
  const int scale = std::getenv("LINREG_LONG_TESTS") == nullptr ? 1 : 30;
  for (const auto& [n, p, trials] : {std::array<Index, 3>{30, 3, 150},
                                     {200, 12, 60},
                                     {5000, 2, 60},
                                     {40'000, 4, 15},
                                     {2000, 9, 60},
                                     {600, 40, 15},
                                     {25, 60, 30}}) {
    for (Index seed = 0; seed < trials * scale; ++seed) {
      Random random(static_cast<std::uint64_t>(1000 * n + seed));
      const Trial trial = random_trial<Scalar>(random, n, p);
      const Ridge& ridge = trial.ridge;
      const VectorXd exact = exact_ridge(trial.X, trial.y, trial.weights, ridge.alpha, ridge.fit_intercept);
      const Matrix<Scalar> X = trial.X.cast<Scalar>();
      on_each_target([&] {
        const auto model = ridge.fit(X, trial.y, trial.weights);
        INFO(X.rows(), " x ", X.cols(), ", seed ", seed, ", condition ", model.report().condition, ", ",
             std::string(to_string(model.report().method)), ", passes ", model.report().iterations);
        CHECK(model.report().rank == X.cols());
        CHECK(scaled_error(parameters(model), exact, trial.X, trial.weights, ridge.fit_intercept) <
              (narrow ? 1e-5 : 1e-11));
      });
    }
  }
}

TEST_CASE("a pilot chooses the first sums of many columns, and cannot cost digits") {
  // Each row comes twice, with opposite residuals, and on this grid nothing rounds. So `truth` is the exact minimiser.
  constexpr Index half = 12'000;
  constexpr Index p = 250;
  Random random(17);
  MatrixXd rows = random.matrix(half, p);
  Method expected = Method::refined_cholesky;
  auto first = detail::FirstSums::narrow;
  SUBCASE("well-conditioned") {}
  SUBCASE("with large means") { rows.array() += 100; }
  SUBCASE("with a row outside the sample that dwarfs the rest") { rows.row(1) *= 1e5; }
  SUBCASE("ill-conditioned") {
    for (Index j = 1; j < p; ++j) rows.col(j) = rows.col(j - 1) + std::pow(0.92, j) * rows.col(j);
    expected = Method::doubled_cholesky;
    first = detail::FirstSums::doubled;
  }
  const double grid = std::ldexp(1.0, 40 - std::ilogb(rows.cwiseAbs().maxCoeff()));
  rows = (rows * grid).array().round() / grid;
  const VectorXd truth = (4 * random.vector(p + 1)).array().round();
  const MatrixXd X = rows.replicate(2, 1);
  VectorXd y = (X * truth.tail(p)).array() + truth(0);
  const VectorXd residuals = (64 * random.vector(half)).array().round() / 64;
  y.head(half) += residuals;
  y.tail(half) -= residuals;

  const detail::Arguments<double> arguments("", X, y);
  CHECK(detail::choose_first_sums(arguments.data(), {}, detail::guess_frames(arguments.data(), true)) == first);
  const auto model = LinearRegression{}.fit(X, y);
  CHECK(model.report().method == expected);
  CHECK(scaled_error(parameters(model), truth, X, VectorXd::Ones(2 * half), true) < 1e-11);
  CHECK(model.report().provenance.rows == 2 * half);
  CHECK(model.report().provenance.target_deviation == near(std::sqrt((y.array() - y.mean()).square().mean()), 1e-12));
}

TEST_CASE("wide and deficient fits are the limit of ridge as its penalty vanishes") {
  for (const auto& [n, p] : {std::pair<Index, Index>{8, 20}, {30, 30}, {20, 70}, {60, 60}, {100, 9}}) {
    for (int variant = 0; variant < 8; ++variant) {
      Random random(static_cast<std::uint64_t>(variant));
      MatrixXd X = (64 * random.matrix(n, p)).array().round() + 100;
      X.col(0) = X.col(1) - 4 * X.col(2);
      if ((variant & 1) != 0) X.row(3) = X.row(4);
      const bool fit_intercept = (variant & 2) != 0;
      const VectorXd weights = (variant & 4) != 0 ? random.counts(n) : VectorXd::Ones(n);
      const VectorXd y = random.vector(n);
      const VectorXd exact = exact_ridge(X, y, weights, 1e-14, fit_intercept);
      INFO(X.rows(), " x ", X.cols(), ", variant ", variant);
      CHECK(distance(parameters(LinearRegression{fit_intercept}.fit(X, y, weights)), exact) < 1e-11);
    }
  }
}

TEST_CASE("units never change the fitted values of wide data") {
  Random random(16);
  const MatrixXd plain = random.matrix(20, 80);
  const VectorXd y = random.vector(20);
  for (const double unit : {1e-30, 1e4, 1e8, 1e12, 1e15, 1e30}) {
    MatrixXd X = plain;
    X.leftCols(3) *= unit;
    const auto model = LinearRegression{}.fit(X, y);
    CAPTURE(unit);
    CHECK(model.report().rank == 19);
    CHECK(distance(model.predict(X), y) < 1e-11);
  }
}

}  // namespace linreg::test
