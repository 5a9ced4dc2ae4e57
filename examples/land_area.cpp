// An engineered feature: the area of a plot of land, from its width and depth.

#include <iostream>
#include <linreg/linreg.hpp>

#include "plot.hpp"

int main() {
  using namespace linreg;
  const Eigen::MatrixXd sides{{10, 20}, {20, 15}, {15, 20}, {10, 12}, {12, 15}};
  const Eigen::VectorXd price{{2000, 3000, 2500, 1200, 2250}};

  const auto plain = LinearRegression{}.fit(sides, price);
  const auto with_area = Pipeline{Product{{0, 1}}, LinearRegression{}}.fit(sides, price);

  Index j = 0;
  for (const std::string& name : with_area.names({"width", "depth"})) {
    std::cout << name << ": " << with_area.model().coefficients()(j++) << '\n';
  }
  std::cout << "R² without the area " << r2_score(price, plain.predict(sides)) << ", with it "
            << r2_score(price, with_area.predict(sides)) << '\n';

  plot::Plot("Land prices", {"price"}, {"predicted price"})
      .points(price, plain.predict(sides), "width, depth")
      .points(price, with_area.predict(sides), "and area")
      .dashes(plot::values({1200, 3000}), plot::values({1200, 3000}), "perfect")
      .save("land_area.svg");
}
