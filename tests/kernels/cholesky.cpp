#include "support/problems.hpp"

namespace linreg::test {
namespace {

template <class Real>
void check_factor_of_rank(Index rank) {
  // Small integers have exact products.
  Random random(5);
  const Index size = rank + 3;
  MatrixXd X = (8 * random.matrix(2 * size, size)).array().round();
  X.col(0) = X.col(3) + 2 * X.col(size - 1);
  X.col(1).setZero();
  X.col(2) = -X.col(3);
  const MatrixXd gram = X.transpose() * X;
  detail::Grid<Real> cells(size, size);
  detail::Buffer<detail::PivotRule> rules(size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = j; i < size; ++i) cells(i, j) = detail::as<Real>(gram(i, j));
    rules[j] = {0, 1e-6 * X.col(j).norm()};
  }
  const detail::Cholesky<Real> factor(cells, rules);
  REQUIRE(factor.rank() == rank);

  detail::Buffer<Real> x(rank, detail::as<Real>(1.0));
  factor.multiply(x.data());
  double worst = 0;
  for (Index k = 0; k < rank; ++k) {
    double row_sum = 0;
    for (Index j = 0; j < rank; ++j) row_sum += gram(factor.order(k), factor.order(j));
    worst = std::max(worst, std::abs(detail::as<double>(x[k]) - row_sum) / gram(3, 3));
  }
  factor.solve(x.data());
  for (const Real& one : x) worst = std::max(worst, std::abs(detail::as<double>(one - detail::as<Real>(1.0))));
  for (Index j = rank; j < size; ++j) {
    VectorXd left = X.col(factor.order(j));
    for (Index k = 0; k < rank; ++k) left -= detail::as<double>(factor.dependency(j, k)) * X.col(factor.order(k));
    worst = std::max(worst, left.cwiseAbs().maxCoeff() / 24);
  }
  CAPTURE(rank);
  CHECK(worst < (detail::is_doubled<Real> ? 1e-15 : 1e-12));
}

}  // namespace

TEST_CASE_TEMPLATE("Cholesky finds the rank, solves, and explains each dependent column", Real, double,
                   detail::Doubled) {
  on_each_target([] {
    for (const Index rank : {1, 2, 7, 9, 17, 64, 65, 150, 480}) {
      check_factor_of_rank<Real>(rank);
    }
  });
}

}  // namespace linreg::test
