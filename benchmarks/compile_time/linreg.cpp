#include <linreg/linreg.hpp>

int main() try {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(100, 4);
  const Eigen::VectorXd y = X.col(0);
  return linreg::LinearRegression{}.fit(X, y).coefficients()(0) > 0.5 ? 0 : 1;
} catch (...) {
  return 1;
}
