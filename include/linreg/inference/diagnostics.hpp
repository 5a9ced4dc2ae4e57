#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "linreg/estimators/fitted_pipeline.hpp"
#include "linreg/inference/fit_facts.hpp"

namespace linreg {

/// Checks of a least-squares fit, as R defines them. It holds one copy of X, and computes each check when asked.
/// Vectors have an entry for each row: NaN for one of weight 0 or of leverage 1, apart from the leverage itself.
template <std::same_as<double> Word = double>
class Diagnostics {
 public:
  template <class Scalar>
  Diagnostics(detail::FitFacts facts, const detail::Dataset<Scalar>& data)
      : facts_(std::move(facts)), rows_(data, facts_), all_rows_(data.rows()) {}

  /// How much each row's own y moves its fitted value, from 0 to 1.
  [[nodiscard]] Vector<Word> leverage() const { return scatter(rows_.leverage(), 0); }

  /// Each residual over its deviation: R's rstandard.
  [[nodiscard]] Vector<Word> standardized_residuals() const { return scatter(standardized(), detail::undefined); }

  /// The same with sigma estimated without that row: R's rstudent.
  [[nodiscard]] Vector<Word> studentized_residuals() const {
    const Array own = standardized();
    return scatter(own * ((residual_df() - 1) / (residual_df() - own.square()).max(0.0)).sqrt(), detail::undefined);
  }

  [[nodiscard]] Vector<Word> cooks_distance() const {
    const Array hat = rows_.leverage();
    return scatter(standardized().square() * hat / (1 - hat) / static_cast<double>(facts_.basis.size()),
                   detail::undefined);
  }

  /// For each column, how many times the others inflate its coefficient's variance; infinite if they determine it.
  [[nodiscard]] Vector<Word> vif() const {
    Vector<Word> factors(facts_.basis.features());
    for (Index j = 0; j < factors.size(); ++j) {
      const bool identified = facts_.basis.determines([&](Index k) { return k == j + 1 ? 1.0 : 0.0; });
      factors(j) = identified ? facts_.basis.to_parameters().row(j + 1).squaredNorm() * facts_.variances(j)
                              : std::numeric_limits<Word>::infinity();
    }
    return factors;
  }

  /// Near 2 if neighbouring rows' errors are uncorrelated, and lower if they move together.
  [[nodiscard]] double durbin_watson() const {
    const Array errors = weighted_residuals();
    return (errors.tail(errors.size() - 1) - errors.head(errors.size() - 1)).square().sum() / errors.square().sum();
  }

  /// Koenker's test that the errors' variance does not depend on X: n R² of the squared residuals on X.
  [[nodiscard]] TestResult breusch_pagan() const {
    const Vector<Word> squares = weighted_residuals().square();
    const Index first = facts_.basis.has_intercept() ? 1 : 0;
    const detail::Dataset<Word> data{"breusch_pagan",
                                     detail::strided(rows_.coordinates).middle_columns(first, facts_.basis.rank()),
                                     detail::strided(squares)};
    // The coordinates carry the rounding of a product, so a constant among them is judged at float's precision.
    detail::Frames frames = detail::guess_frames(data, true);
    auto sums = detail::sum_products<Word>(data, true, frames);
    const auto basis = detail::OrthonormalBasis::of<float>(sums, true);
    const double statistic =
        facts_.rows * basis.effects().squaredNorm() * sums.weight / sums.products(sums.features, sums.features);
    const auto df = static_cast<double>(basis.size() - 1);
    return {statistic, df, 0, detail::chi_square_tail(statistic, df)};
  }

 private:
  using Array = Eigen::Array<Word, Eigen::Dynamic, 1>;

  [[nodiscard]] double residual_df() const { return facts_.rows - static_cast<double>(facts_.basis.size()); }
  [[nodiscard]] Array weighted_residuals() const { return rows_.residuals.array() * rows_.weights.array().sqrt(); }

  [[nodiscard]] Array standardized() const {
    const Array slack = 1 - rows_.leverage().array();
    const double variance = facts_.residual_square * facts_.weight / residual_df();
    return (slack > 0).select(weighted_residuals() / (variance * slack).sqrt(), detail::undefined);
  }

  [[nodiscard]] Vector<Word> scatter(const Array& values, double otherwise) const {
    Vector<Word> all = Vector<Word>::Constant(all_rows_, otherwise);
    Index k = 0;
    for (const Index i : rows_.positions) all(i) = values(k++);
    return all;
  }

  detail::FitFacts facts_;
  detail::FitRows rows_;
  Index all_rows_;
};

/// The checks of a model that LinearRegression fitted to exactly this X, y and these weights, which are precisions.
template <class Scalar, int Features, int Targets, FeatureTable XType = detail::Braced, Numbers YType = detail::Braced,
          RowWeights WType = Unweighted>
[[nodiscard]] auto diagnose(const LinearModel<Scalar, Features, Targets>& model, const XType& X, const YType& y,
                            const WType& weights = {}) {
  const detail::Arguments<Scalar> arguments("diagnose", X, y, weights);
  return Diagnostics<detail::WordOf<detail::TotalOf<Scalar>>>(detail::facts_from_data(model, arguments.data()),
                                                              arguments.data());
}

template <class Scalar, class Model, class... Steps, FeatureTable XType = detail::Braced,
          Numbers YType = detail::Braced, RowWeights WType = Unweighted>
[[nodiscard]] auto diagnose(const FittedPipeline<Scalar, Model, Steps...>& fitted, const XType& X, const YType& y,
                            const WType& weights = {}) {
  return fitted.through_steps(
      X, [&](const auto& table) { return diagnose(fitted.model(), table, y, weights); }, weights);
}

}  // namespace linreg
