#include "support/exact.hpp"
#include "support/reference_data.hpp"

namespace linreg::test {

TEST_CASE("NIST's regressions have 13 correct digits, and Filip 7.5 from its rounded powers" * needs_reference_data()) {
  for (const std::string name : nist_regressions) {
    CAPTURE(name);
    const NistSet set(name);
    const VectorXd certified = set.parameters();
    const Index p = certified.size() - 1;
    const MatrixXd X = name == "Longley" ? set.X() : rounded_powers(set.X(), p);
    const LinearRegression estimator{.fit_intercept = !name.starts_with("NoInt")};
    on_each_target([&] {
      Moments<double> seen(p);
      seen.add(X, set.y());
      for (const auto& model : {estimator.fit(X, set.y()), estimator.fit(seen)}) {
        CHECK(model.report().rank == p);
        CHECK(correct_digits(parameters(model), certified) >= (name == "Filip" ? 7.5 : 13));
      }
    });
  }
}

TEST_CASE("NIST's polynomials, Filip too, have 13 correct digits through a pipeline" * needs_reference_data()) {
  for (const std::string name : {"Pontius", "Filip", "Wampler1", "Wampler2", "Wampler3", "Wampler4", "Wampler5"}) {
    CAPTURE(name);
    const NistSet set(name);
    const PolynomialFeatures powers{.degree = static_cast<int>(set.parameters().size()) - 1};
    on_each_target([&] {
      const auto curve = Pipeline{powers, LinearRegression{}}.fit(set.X(), set.y());
      CHECK(correct_digits(parameters(curve.model()), set.parameters()) >= 13);
    });
  }
}

TEST_CASE("NIST's standard errors, residual deviation and R² have 12 correct digits" * needs_reference_data()) {
  for (const std::string name : nist_regressions) {
    CAPTURE(name);
    const NistSet set(name);
    const PolynomialFeatures powers{.degree = name == "Longley" ? 1 : static_cast<int>(set.parameters().size()) - 1};
    const bool perfect = set.certified("Deviation") == 0;
    on_each_target([&] {
      const auto fitted = Pipeline{powers, LinearRegression{!name.starts_with("NoInt")}}.fit(set.X(), set.y());
      const auto summary = summarize(fitted, set.X(), set.y());
      const VectorXd errors = summary.standard_errors();
      CHECK(correct_digits(errors, set.standard_errors().tail(errors.size())) >= (perfect ? 9 : 12));
      CHECK(correct_digits(column({summary.sigma()}), column({set.certified("Deviation")})) >= (perfect ? 9 : 12));
      CHECK(correct_digits(column({summary.r2()}), column({set.certified("R-Squared")})) >= 12);
    });
  }
}

TEST_CASE("NIST's means and deviations are as exact as the rounded values allow" * needs_reference_data()) {
  struct Certified {
    std::string name;
    double mean;
    double deviation;
    double digits;  ///< Of the deviation, in exact arithmetic on the values as doubles.
  };
  for (const Certified& certified :
       {Certified{"NumAcc1", 10000002, 1, 15}, Certified{"NumAcc2", 1.2, 0.1, 15},
        Certified{"NumAcc3", 1000000.2, 0.1, 9.4}, Certified{"NumAcc4", 10000000.2, 0.1, 8.2}}) {
    CAPTURE(certified.name);
    const VectorXd values = NistSet(certified.name).y();
    const auto n = static_cast<double>(values.size());
    const Scaler scaler = StandardScaler{}.fit(values);
    CHECK(scaler.shifts()(0) == near(certified.mean, 1e-15));
    CHECK(correct_digits(scaler.scales() * std::sqrt(n / (n - 1)), column({certified.deviation})) >= certified.digits);
  }
}

}  // namespace linreg::test
