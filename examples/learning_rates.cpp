// Compares learning rates on the houses, with raw features and with standardised ones.

#include <iostream>
#include <linreg/linreg.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "houses.hpp"
#include "plot.hpp"

namespace {

void compare(const std::string& name, const Eigen::MatrixXd& X, const Eigen::VectorXd& y,
             const std::vector<double>& rates) {
  plot::Plot curves("Learning rates on " + name + " features", {"step"}, {"cost J", true, 5, 1e5});
  for (const linreg::RateCurve& curve : linreg::GradientDescent{.max_iterations = 200}.sweep(X, y, rates)) {
    const std::string label = (std::ostringstream() << "rate " << curve.learning_rate).str();
    std::cout << name << ", " << label << ": J ends at " << curve.costs.back()
              << (curve.diverges ? ", diverging\n" : "\n");
    const Eigen::Index steps = std::ssize(curve.costs);
    curves.line(plot::Values::LinSpaced(steps, 1, static_cast<double>(steps)), plot::values(curve.costs), label);
  }
  curves.save("learning_rates_" + name + ".svg");
}

}  // namespace

int main() {
  Houses houses;
  houses.features.col(0) *= 100;  // In square feet, size dwarfs the other columns.
  compare("raw", houses.features, houses.price, {1e-8, 1e-7, 1e-6, 2.1e-6});
  compare("scaled", linreg::StandardScaler{}.fit_transform(houses.features), houses.price, {0.01, 0.1, 0.5, 0.67});
}
