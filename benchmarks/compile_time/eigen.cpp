#include <Eigen/Dense>

int main() try {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(100, 4);
  const Eigen::VectorXd y = X.col(0);
  const Eigen::VectorXd w = X.colPivHouseholderQr().solve(y);
  return w(0) > 0.5 ? 0 : 1;
} catch (...) {
  return 1;
}
