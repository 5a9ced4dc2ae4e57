// Draws the cost J(w, b) of a line through two houses, and the path that gradient descent takes across it.

#include <iostream>
#include <linreg/linreg.hpp>
#include <vector>

#include "plot.hpp"

int main() {
  const std::vector<double> size{1, 2};
  const std::vector<double> price{300, 500};

  std::vector<double> ws{0};
  std::vector<double> bs{0};
  const auto record = [&](const linreg::DescentStep& step) {
    ws.push_back(step.coefficients(0));
    bs.push_back(step.intercept);
    return true;
  };
  const auto model = linreg::GradientDescent{.learning_rate = 0.1, .callback = record}.fit(size, price);
  std::cout << "w = " << model.coefficients()(0) << ", b = " << model.intercept() << " after "
            << model.report().iterations << " steps\n";

  const plot::Values w = plot::Values::LinSpaced(71, -20, 400);
  const plot::Values b = plot::Values::LinSpaced(71, -50, 250);
  const plot::Values levels{{100, 1000, 3000, 10'000, 25'000, 50'000, 85'000}};
  plot::Plot("Gradient descent on J(w, b)", {"slope w"}, {"intercept b"})
      .contours(w, b, linreg::cost_grid(size, price, w, b), levels)
      .line(plot::values(ws), plot::values(bs), "steps at rate 0.1")
      .points(plot::values(ws).head(8), plot::values(bs).head(8), "the first few")
      .points(model.coefficients(), plot::values({model.intercept()}), "minimum")
      .save("cost_surface.svg");
}
