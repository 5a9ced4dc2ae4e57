#include "support/exact.hpp"

#include <vector>

namespace linreg::test {

MatrixXd rounded_powers(const VectorXd& x, Index degree) {
  MatrixXd powers(x.size(), degree);
  for (Index i = 0; i < x.size(); ++i) {
    Quad power = 1;
    for (Index j = 0; j < degree; ++j) powers(i, j) = static_cast<double>(power *= x(i));
  }
  return powers;
}

VectorXd exact_ridge(const MatrixXd& X, const VectorXd& y, const VectorXd& weights, double alpha, bool fit_intercept) {
  const auto n = static_cast<std::size_t>(X.rows());
  const auto p = static_cast<std::size_t>(X.cols());
  const auto at = [](std::size_t k) { return static_cast<Index>(k); };

  // The columns are the intercept's, X's and y. The penalty is p more rows of weight alpha.
  const std::size_t rows = alpha > 0 ? n + p : n;
  std::vector<std::vector<Quad>> a(p + 2, std::vector<Quad>(rows, 0));
  std::vector<Quad> w(rows, alpha);
  for (std::size_t i = 0; i < n; ++i) {
    w[i] = weights(at(i));
    a[0][i] = fit_intercept ? 1 : 0;
    for (std::size_t j = 0; j < p; ++j) a[j + 1][i] = X(at(i), at(j));
    a[p + 1][i] = y(at(i));
  }
  for (std::size_t i = n; i < rows; ++i) a[i - n + 1][i] = 1;

  const auto dot = [&](std::size_t j, std::size_t k) {
    Quad sum = 0;
    for (std::size_t i = 0; i < rows; ++i) sum += w[i] * a[j][i] * a[k][i];
    return sum;
  };
  std::vector<std::vector<Quad>> r(p + 1, std::vector<Quad>(p + 2, 0));
  for (std::size_t j = fit_intercept ? 0 : 1; j <= p; ++j) {
    const Quad squares = dot(j, j);
    for (std::size_t k = j + 1; k <= p + 1; ++k) {
      r[j][k] = dot(j, k) / squares;
      for (std::size_t i = 0; i < rows; ++i) a[k][i] -= r[j][k] * a[j][i];
    }
  }
  VectorXd solution(X.cols() + 1);
  for (std::size_t j = p + 1; j-- > 0;) {
    for (std::size_t k = j + 1; k <= p; ++k) r[j][p + 1] -= r[j][k] * r[k][p + 1];
    solution(at(j)) = static_cast<double>(r[j][p + 1]);
  }
  return solution;
}

}  // namespace linreg::test
