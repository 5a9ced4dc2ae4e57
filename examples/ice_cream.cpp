// Sales level off as it gets hot, so a curve fits them better than a line.

#include <iostream>
#include <linreg/linreg.hpp>
#include <string>

#include "plot.hpp"

int main() {
  using namespace linreg;
  const Eigen::VectorXd temperature{{14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 37}};
  const Eigen::VectorXd sales{{200, 225, 255, 290, 330, 370, 410, 440, 460, 470, 480, 485, 490}};
  const Eigen::VectorXd fine = Eigen::VectorXd::LinSpaced(100, 13, 38);

  plot::Plot picture("Ice cream sales", {"temperature (°C)"}, {"sales"});
  picture.points(temperature, sales, "observed");
  for (const PolynomialFeatures powers :
       {PolynomialFeatures{.degree = 1}, {.degree = 2}, {.degree = 6, .min_degree = 2}}) {
    const auto curve = Pipeline{powers, LinearRegression{}}.fit(temperature, sales);
    const std::string label = "powers " + std::to_string(powers.min_degree) + " to " + std::to_string(powers.degree);
    std::cout << label << ": R² " << r2_score(sales, curve.predict(temperature)) << ", " << curve.predict_one(25.0)
              << " at 25 degrees\n";
    picture.line(fine, curve.predict(fine), label);
  }
  picture.save("ice_cream.svg");
}
