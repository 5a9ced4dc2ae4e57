#include "support/exact.hpp"
#include "support/reference_data.hpp"

namespace linreg::test {
namespace {

/// x, x² ... each rounded once.
MatrixXd rounded_powers(const VectorXd& x, Index degree) {
  MatrixXd powers(x.size(), degree);
  for (Index i = 0; i < x.size(); ++i) {
    Quad power = 1;
    for (Index j = 0; j < degree; ++j) powers(i, j) = static_cast<double>(power *= x(i));
  }
  return powers;
}

}  // namespace

TEST_CASE("NIST's regressions have 13 correct digits, and Filip 7.5 from its rounded powers" * needs_reference_data()) {
  for (const std::string name : {"Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", "Wampler1", "Wampler2",
                                 "Wampler3", "Wampler4", "Wampler5"}) {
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

}  // namespace linreg::test
