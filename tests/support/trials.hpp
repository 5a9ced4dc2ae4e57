#pragma once

// Seeded problems of every kind that strains the accuracy promise.

#include "support/problems.hpp"

namespace linreg::test {

struct Trial {
  MatrixXd X;
  VectorXd y;
  VectorXd weights;
  Ridge ridge{0};
};

/// Random in its condition number, units, offsets, noise, weights, penalty and intercept.
template <class Scalar>
Trial random_trial(Random& random, Index n, Index p) {
  constexpr bool narrow = std::same_as<Scalar, float>;
  const auto power_up_to = [&](double digits) { return std::pow(10.0, digits * (random.uniform() + 1) / 2); };
  const double digits = narrow ? 4.5 : 9.5;
  const double condition = random.below(3) == 0 ? 1 : power_up_to(digits);
  Trial trial{random.ill_conditioned(n, p, condition), {}, VectorXd::Ones(n)};
  if (random.below(4) == 0) {
    // Rows that repeat make the same rounding error over and over.
    const Index period = 16 * (1 + p / 8);
    for (Index i = period; i < n; ++i) trial.X.row(i) = trial.X.row(i - period);
  }
  trial.y = trial.X * random.vector(p) + (random.below(3) == 0 ? 0 : 10 / power_up_to(6)) * random.vector(n);
  trial.ridge.fit_intercept = random.below(4) > 0;
  if (trial.ridge.fit_intercept && random.below(2) == 0) {
    const VectorXd offsets = random.vector(p) * power_up_to(digits - std::log10(condition));
    trial.X.rowwise() += offsets.transpose();
    if (random.below(2) == 0) trial.y = trial.X * random.vector(p) + 0.01 * random.vector(n);  // The intercept cancels.
  }
  if (random.below(2) == 0) {
    for (Index j = 0; j < p; ++j) trial.X.col(j) *= power_up_to(narrow ? 2 : 6) / 100;
  }
  if (random.below(3) == 0)
    trial.weights = random.counts(n).cwiseProduct((2 * random.vector(n)).array().exp().matrix());
  if (n <= p || random.below(3) == 0) trial.ridge.alpha = 100 / power_up_to(narrow ? 4 : 10);
  trial.X = trial.X.cast<Scalar>().template cast<double>();
  trial.y = trial.y.cast<Scalar>().template cast<double>();
  trial.weights = trial.weights.cast<Scalar>().template cast<double>();
  return trial;
}

}  // namespace linreg::test
