// Cross-validation chooses the lasso's alpha.

#include <iostream>
#include <linreg/linreg.hpp>

#include "plot.hpp"
#include "sample_data.hpp"

int main() {
  const auto [X, y] = FewTrueFeatures();
  const auto model = linreg::LassoCV{.folds = linreg::KFold{.count = 10}}.fit(X, y);
  const auto simpler = linreg::Lasso{.alpha = model.one_standard_error_alpha()}.fit(X, y);
  std::cout << "Best alpha " << model.alpha() << " keeps " << model.coefficients().count() << " features\n"
            << "One-standard-error alpha " << model.one_standard_error_alpha() << " keeps "
            << simpler.coefficients().count() << '\n';

  const linreg::ErrorCurve& curve = model.curve();
  const plot::Values alphas = plot::values(curve.alphas);
  const plot::Values errors = plot::values(curve.mse);
  const plot::Values spread = plot::values(curve.standard_errors);
  plot::Plot("Ten-fold cross-validation", {"alpha", true}, {"held-out MSE"})
      .line(alphas, errors, "mean")
      .faint(alphas, errors + spread, "± standard error")
      .faint(alphas, errors - spread)
      .points(alphas.segment(curve.best, 1), errors.segment(curve.best, 1), "best")
      .points(alphas.segment(curve.one_standard_error, 1), errors.segment(curve.one_standard_error, 1), "within one SE")
      .save("cv_curve.svg");
}
