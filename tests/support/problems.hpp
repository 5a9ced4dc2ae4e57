#pragma once

// Data for tests: seeded random problems, and small sets that many tests share.

#include <cstdint>
#include <random>

#include "support/checks.hpp"

namespace linreg::test {

/// Numbers that are the same on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [-1, 1).
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-52 - 1; }
  Index below(Index bound) { return static_cast<Index>(engine_() % static_cast<std::uint64_t>(bound)); }

  MatrixXd matrix(Index rows, Index columns) {
    MatrixXd values(rows, columns);
    for (double& value : values.reshaped()) value = uniform();
    return values;
  }
  VectorXd vector(Index size) { return matrix(size, 1); }

  /// Whole numbers from 0 to 3, with at least one above 0.
  VectorXd counts(Index size) {
    VectorXd values(size);
    for (double& value : values) value = static_cast<double>(below(4));
    values(below(size)) = 2;
    return values;
  }

  /// Columns whose singular values fall geometrically from 1 to about 1 / condition.
  MatrixXd ill_conditioned(Index rows, Index count, double condition) {
    MatrixXd values = matrix(rows, count);
    for (Index j = 1; j < count; ++j) {
      values.col(j) *= std::pow(condition, -static_cast<double>(j) / static_cast<double>(count - 1));
    }
    for (int reflection = 0; reflection < 3; ++reflection) {
      const VectorXd normal = vector(count).normalized();
      const VectorXd along = values * normal;
      for (Index j = 0; j < count; ++j) values.col(j) -= 2 * normal(j) * along;
    }
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

struct Problem {
  MatrixXd X;
  VectorXd y;
};

/// A noisy linear response to columns with unequal means and scales.
inline Problem noisy_problem(std::uint64_t seed, Index n, Index p) {
  Random random(seed);
  Problem problem{random.matrix(n, p), {}};
  problem.y = (problem.X * random.vector(p) + 0.3 * random.vector(n)).array() + 2;
  for (Index j = 0; j < p; ++j) {
    problem.X.col(j) = (problem.X.col(j).array() + random.uniform()) * (2 + random.uniform());
  }
  return problem;
}

/// Each row as many times as its count says.
inline MatrixXd repeat_rows(const MatrixXd& rows, const VectorXd& counts) {
  MatrixXd repeated(static_cast<Index>(counts.sum()), rows.cols());
  for (Index i = 0, next = 0; i < rows.rows(); ++i) {
    for (int copy = 0; copy < static_cast<int>(counts(i)); ++copy) repeated.row(next++) = rows.row(i);
  }
  return repeated;
}

/// Six points with a second column and weights.
struct SixPoints {
  VectorXd x = column({1, 2, 3, 4, 5, 6});
  VectorXd y = column({2, 3, 5, 4, 7, 9});
  VectorXd z = column({0, 2, 0, 0, 1, 0});
  VectorXd weights = column({1, 2, 1, 3, 1, 4});
};

/// Ten houses: size in hundreds of square feet, price in tens of thousands.
struct Houses {
  VectorXd size = column({6.5, 7.6, 12, 7.2, 9.75, 10.75, 9, 11.5, 8.6, 13.25});
  VectorXd price = column({77.2, 99.8, 120.5, 89.5, 113.5, 124.2, 106, 133, 101.5, 148.2});
  MatrixXd X = columns({size, column({2, 3, 4, 2, 3, 3, 3, 4, 2, 4}), column({1, 2, 3, 1, 2, 2, 2, 3, 2, 3}),
                        column({15, 5, 10, 7, 12, 3, 8, 10, 15, 1})});
};

}  // namespace linreg::test
