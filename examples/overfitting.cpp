// A low degree misses the curve (bias) and a high one follows the noise (variance). A ridge penalty cures the second.

#include <iostream>
#include <linreg/linreg.hpp>

#include "plot.hpp"
#include "sample_data.hpp"

int main() {
  using namespace linreg;
  std::mt19937_64 engine(2);
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(24, -1, 1);
  const Eigen::VectorXd y = (3 * x.array()).sin().matrix() + 0.4 * noise(24, 1, engine);
  const auto plain = [](int degree) { return Pipeline{PolynomialFeatures{degree}, LinearRegression{}}; };
  const auto ridge = [](int degree) { return Pipeline{PolynomialFeatures{degree}, StandardScaler{}, RidgeCV{}}; };

  Eigen::MatrixX3d errors(15, 3);
  for (int degree = 1; degree <= 15; ++degree) {
    errors.row(degree - 1) << mean_squared_error(y, plain(degree).fit(x, y).predict(x)),
        cross_validate(plain(degree), x, y, LeaveOneOut{}).pooled.mse,
        cross_validate(ridge(degree), x, y, LeaveOneOut{}).pooled.mse;
  }
  std::cout << "MSE by degree: training, held out, held out with ridge\n" << errors << '\n';

  const plot::Values degrees = plot::Values::LinSpaced(15, 1, 15);
  plot::Plot("Error as the degree grows", {"degree"}, {"MSE", true, 0.01, 10})
      .line(degrees, errors.col(0), "training")
      .line(degrees, errors.col(1), "held out")
      .line(degrees, errors.col(2), "held out, ridge")
      .save("overfitting_errors.svg");

  const plot::Values fine = plot::Values::LinSpaced(300, -1, 1);
  plot::Plot("Underfitting and overfitting", {"x"}, {"y", false, -1.6, 1.6})
      .points(x, y, "samples")
      .line(fine, plain(1).fit(x, y).predict(fine), "degree 1")
      .line(fine, plain(15).fit(x, y).predict(fine), "degree 15")
      .line(fine, ridge(15).fit(x, y).predict(fine), "degree 15, ridge")
      .save("overfitting_curves.svg");
}
