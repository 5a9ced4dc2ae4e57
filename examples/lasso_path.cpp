// As alpha falls, the lasso lets features in one by one, and the true ones stand clear of the rest.

#include <iostream>
#include <linreg/linreg.hpp>
#include <string>

#include "plot.hpp"
#include "sample_data.hpp"

int main() {
  const auto [X, y] = FewTrueFeatures();
  const auto path = linreg::Lasso{}.path(X, y);

  Eigen::MatrixXd coefficients(path.size(), X.cols());
  for (Eigen::Index k = 0; k < path.size(); ++k) {
    coefficients.row(k) = path[k].coefficients();
    if (k % 20 == 0) std::cout << "alpha " << path.alphas()(k) << ": " << coefficients.row(k).count() << " features\n";
  }

  plot::Plot picture("The lasso path", {"alpha", true}, {"coefficient"});
  for (Eigen::Index j = X.cols() - 1; j >= 4; --j)
    picture.faint(plot::values(path.alphas()), coefficients.col(j), j == 4 ? "noise" : "");
  for (Eigen::Index j = 0; j < 4; ++j)
    picture.line(plot::values(path.alphas()), coefficients.col(j), "feature " + std::to_string(j));
  picture.save("lasso_path.svg");
}
