// A fit with its summary, the band that holds the true curve, and the wider one that holds new samples.

#include <iostream>
#include <linreg/linreg.hpp>

#include "plot.hpp"
#include "sample_data.hpp"

int main() {
  using namespace linreg;
  std::mt19937_64 engine(3);
  const Eigen::VectorXd speed = Eigen::VectorXd::LinSpaced(25, 20, 100);
  const Eigen::VectorXd distance =
      (0.3 * speed.array() + 0.006 * speed.array().square()).matrix() + 12 * noise(25, 1, engine);

  const auto curve = Pipeline{PolynomialFeatures{.degree = 2}, LinearRegression{}}.fit(speed, distance);
  const auto summary = summarize(curve, speed, distance, {.names = {"speed"}});
  std::cout << summary;

  const plot::Values fine = plot::Values::LinSpaced(60, 5, 120);
  const Intervals mean = summary.confidence_band(fine);
  const Intervals single = summary.prediction_band(fine);
  plot::Plot("Simulated stopping distances, with 95% bands", {"speed (km/h)"}, {"distance (m)"})
      .points(speed, distance, "samples")
      .line(fine, mean.fit, "fit")
      .band(fine, mean.lower, mean.upper, "confidence")
      .band(fine, single.lower, single.upper, "prediction")
      .save("bands.svg");
}
