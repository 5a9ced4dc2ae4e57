// A share's beta against the market over the last 120 days, as the true value changes.

#include <iostream>
#include <linreg/linreg.hpp>

#include "plot.hpp"
#include "sample_data.hpp"

int main() {
  using namespace linreg;
  constexpr Index days = 1000;
  constexpr Index window = 120;
  std::mt19937_64 engine(5);
  const plot::Values day = plot::Values::LinSpaced(days, 1, days);
  const plot::Values beta = day.unaryExpr([](double t) { return t <= 500 ? 0.8 : 1.4; });
  const plot::Values market = 0.02 * noise(days, 1, engine);
  const plot::Values share = beta.cwiseProduct(market) + 0.015 * noise(days, 1, engine);

  const auto fit = RollingRegression{.window = window, .standard_errors = true}.fit(market, share);
  const Index fitted = days - window + 1;
  const plot::Values estimate = fit.coefficients().col(0).tail(fitted);
  const plot::Values reach = 2 * fit.standard_errors().col(1).tail(fitted);
  std::cout << "Beta is " << fit.coefficients()(499, 0) << " on day 500 and " << estimate(fitted - 1)
            << " at the end\n";

  plot::Plot("Rolling beta of simulated returns", {"day"}, {"beta"})
      .line(day.tail(fitted), estimate, "last 120 days")
      .band(day.tail(fitted), estimate - reach, estimate + reach, "2 standard errors")
      .line(day, beta, "true")
      .save("rolling_beta.svg");
}
