// Predicts house prices from size alone, then from four features.

#include "houses.hpp"

#include <iostream>
#include <linreg/linreg.hpp>

#include "plot.hpp"

int main() {
  const auto [features, size, price] = Houses();

  const auto line = linreg::LinearRegression{}.fit(size, price);
  std::cout << "price = " << line.coefficients()(0) << " size + " << line.intercept() << '\n'
            << "MSE " << linreg::mean_squared_error(price, line.predict(size)) << '\n'
            << "A house of 950 sq ft costs " << line.predict_one(9.5) << "\n\n";

  const auto full = linreg::LinearRegression{}.fit(features, price);
  std::cout << "With four features: " << full.coefficients().transpose() << ", intercept " << full.intercept() << '\n'
            << "MSE " << linreg::mean_squared_error(price, full.predict(features)) << '\n';

  plot::Plot("House prices", {"size (100 sq ft)"}, {"price ($10,000)"})
      .points(size, price, "sold for")
      .line(size, line.predict(size), "from size")
      .points(size, full.predict(features), "from all four")
      .save("houses.svg");
}
