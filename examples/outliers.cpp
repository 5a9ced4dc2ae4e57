// A few wild values of y drag least squares away. Huber's fit and the median stay with the rest.

#include <iostream>
#include <linreg/linreg.hpp>
#include <string>

#include "plot.hpp"
#include "sample_data.hpp"

int main() {
  using namespace linreg;
  std::mt19937_64 engine(4);
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(40, 0, 10);
  Eigen::VectorXd y = (1 + 2 * x.array()).matrix() + 2 * noise(40, 1, engine);
  for (const Index i : {29, 33, 36, 38}) y(i) -= 28;

  plot::Plot picture("A slope of 2, with four outliers", {"x"}, {"y"});
  picture.points(x, y, "samples");
  const auto show = [&](const std::string& label, const auto& estimator) {
    const auto model = estimator.fit(x, y);
    std::cout << label << ": slope " << model.coefficients()(0) << '\n';
    picture.line(x, model.predict(x), label);
  };
  show("least squares", LinearRegression{});
  show("Huber", HuberRegression{});
  show("median", QuantileRegression{});
  show("quantile 0.9", QuantileRegression{.quantile = 0.9});
  picture.save("outliers.svg");
}
