// Calibrates a pressure sensor against a reference gauge with no heap and no exceptions, as a microcontroller would.

#include <array>
#include <cstdio>
#include <linreg/estimators/linear_regression.hpp>

namespace {

using Features = std::array<float, 3>;

/// The sensor bends a little with its reading, and drifts with the temperature.
Features features_of(float counts, float celsius) { return {counts, counts * counts, celsius}; }

/// Stands in for the gauge.
float true_pascals(float counts, float celsius) {
  return 80'000 + 9.5F * counts + 2e-4F * counts * counts - 12 * celsius;
}

}  // namespace

int main() {
  linreg::Moments<float, 3> seen;
  for (int step = 0; step < 200; ++step) {
    const auto counts = static_cast<float>(500 + 15 * step);
    const auto celsius = static_cast<float>(step * 7 % 40);
    if (seen.try_add(features_of(counts, celsius), true_pascals(counts, celsius)) != linreg::Status::ok) return 1;
  }

  const auto model = linreg::LinearRegression{}.try_fit(seen);
  if (!model) return 1;
  const auto pascals = model->try_predict_one(features_of(2000, 25));
  if (!pascals) return 1;
  std::printf("2000 counts at 25 C are %ld Pa\n", std::lround(*pascals));
}
