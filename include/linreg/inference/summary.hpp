#pragma once

#include <cmath>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "linreg/inference/covariance.hpp"

namespace linreg {

/// A value for each row, with its interval. All three are NaN for a row whose value the data does not determine.
struct Intervals {
  Vector<double> fit;
  Vector<double> lower;
  Vector<double> upper;
};

/// The statistics of a least-squares fit. Vectors have an entry for the intercept, if there is one, and then for each
/// coefficient. What is undefined is NaN: with no residual degrees of freedom, and for what the data cannot identify.
class Summary {
 public:
  /// `spread` is the covariance of the orthonormal coordinates; none means the classical one.
  Summary(detail::FitFacts facts, const SummaryOptions& options, Matrix<double> spread = {})
      : facts_(std::move(facts)),
        kind_(options.covariance),
        n_(detail::observations_of(facts_, options)),
        log_weights_(options.frequency_weights ? 0 : facts_.log_weights),
        first_(has_intercept() ? 0 : 1),
        spread_(std::move(spread)) {
    const Index size = facts_.basis.size();
    if (spread_.size() == 0) spread_ = Matrix<double>::Identity(size, size) * mean_variance();
    if (!options.names.empty()) detail::check_names(name, options.names, facts_.basis.features());
    names_ = options.names.empty() ? detail::default_names(facts_.basis.features()) : options.names;
    if (has_intercept()) names_.emplace(names_.begin(), "(Intercept)");
  }

  [[nodiscard]] const Names& names() const& { return names_; }
  [[nodiscard]] Names names() && { return std::move(names_); }
  [[nodiscard]] bool has_intercept() const { return facts_.basis.has_intercept(); }
  [[nodiscard]] Covariance covariance_kind() const { return kind_; }

  [[nodiscard]] Vector<double> coefficients() const { return facts_.parameters.tail(count()); }

  /// Whether the data determines entry k, or only some combination that it is part of.
  [[nodiscard]] bool identified(Index k) const {
    return facts_.basis.determines([&](Index other) { return other == k + first_ ? 1.0 : 0.0; });
  }

  [[nodiscard]] Vector<double> standard_errors() const {
    return each([&](Index k) {
      const double deviation = std::sqrt(variance_of(facts_.basis.to_parameters().row(k + first_)));
      return identified(k) ? detail::times_power_of_two(deviation, exponent(k)) : detail::undefined;
    });
  }

  [[nodiscard]] Vector<double> t_values() const { return coefficients().cwiseQuotient(standard_errors()); }

  /// Two-sided, on the residual degrees of freedom.
  [[nodiscard]] Vector<double> p_values() const {
    return t_values().unaryExpr([&](double t) { return detail::f_tail(t * t, 1, degrees_of_freedom()); });
  }

  /// A row for each entry: its lower and upper bound.
  [[nodiscard]] Matrix<double> confidence_intervals(double level = 0.95) const {
    const Vector<double> reach = bound(level) * standard_errors();
    Matrix<double> bounds(count(), 2);
    bounds << coefficients() - reach, coefficients() + reach;
    return bounds;
  }

  [[nodiscard]] Matrix<double> covariance() const {
    const auto map = facts_.basis.to_parameters().bottomRows(count());
    const Matrix<double> scaled = Matrix<double>(map.lazyProduct(spread_)).lazyProduct(map.transpose());
    const Vector<double> known = each([&](Index k) { return identified(k) ? 1 : detail::undefined; });
    return Matrix<double>::NullaryExpr(count(), count(), [&](Index i, Index j) {
      return known(i) * known(j) *
             detail::times_power_of_two(scaled(std::max(i, j), std::min(i, j)), exponent(i) + exponent(j));
    });
  }

  /// The observations: rows of positive weight, or the sum of frequency weights.
  [[nodiscard]] double observations() const { return n_; }
  [[nodiscard]] double degrees_of_freedom() const { return n_ - rank(); }

  [[nodiscard]] double residual_sum_of_squares() const {
    return detail::times_power_of_two(facts_.residual_square * facts_.weight,
                                      2 * facts_.unit() + facts_.weight_exponent);
  }

  /// The deviation of the error of a row of weight 1.
  [[nodiscard]] double sigma() const {
    return detail::times_power_of_two(std::sqrt(mean_variance() * facts_.weight),
                                      facts_.unit() + facts_.weight_exponent / 2);
  }

  /// About the mean of y; without an intercept, about zero.
  [[nodiscard]] double r2() const {
    return facts_.target_square() > 0 ? explained() / (explained() + facts_.residual_square) : detail::undefined;
  }

  [[nodiscard]] double adjusted_r2() const {
    return degrees_of_freedom() > 0 ? 1 - (1 - r2()) * (n_ - (has_intercept() ? 1 : 0)) / degrees_of_freedom()
                                    : detail::undefined;
  }

  /// The test that every slope is 0. Like `test`, it uses the chosen covariance.
  [[nodiscard]] TestResult f_statistic() const {
    const Index slopes = facts_.basis.rank();
    return wald(facts_.basis.effects().tail(slopes), spread_.bottomRightCorner(slopes, slopes));
  }

  /// Under normal errors. AIC and BIC count sigma as a parameter, as R does.
  [[nodiscard]] double log_likelihood() const {
    const double log_squares = std::log(facts_.residual_square * facts_.weight / n_) +
                               std::numbers::ln2 * (2 * facts_.unit() + facts_.weight_exponent);
    return (log_weights_ - n_ * (std::log(2 * std::numbers::pi) + 1 + log_squares)) / 2;
  }
  [[nodiscard]] double aic() const { return 2 * (rank() + 1) - 2 * log_likelihood(); }
  [[nodiscard]] double bic() const { return std::log(n_) * (rank() + 1) - 2 * log_likelihood(); }

  /// The F test that restrictions times coefficients() equals `values`, which are zeros by default.
  template <Numbers RType = detail::Braced>
  [[nodiscard]] TestResult test(const RType& restrictions, const List& values = {}) const {
    const detail::Input<double> input(name, restrictions);
    const detail::View<double> R = detail::targets_of<RType> == 1 ? input.column().transposed() : input.view();
    detail::check_has_rows(name, "restrictions", R.rows);
    detail::check_count(name, "a restriction", R.columns, count(), "entry of coefficients()");
    detail::check_finite(name, "restrictions", R);
    Vector<double> misses = -detail::finite_list(name, "values", values);
    if (values.empty()) misses.setZero(R.rows);
    detail::check_count(name, "values", misses.size(), R.rows, "restriction");
    misses += detail::mapped(R).lazyProduct(coefficients());

    Matrix<double> map(R.rows, facts_.basis.size());
    for (Index i = 0; i < R.rows; ++i) {
      const auto factor = [&](Index k) {
        return k < first_ ? 0 : detail::times_power_of_two(R(i, k - first_), exponent(k - first_) - facts_.unit());
      };
      if (!facts_.basis.determines(factor))
        detail::fail<SettingError>(name, "restriction ", i, " is on coefficients that the data cannot identify");
      map.row(i) =
          Vector<double>::NullaryExpr(count() + first_, factor).transpose().lazyProduct(facts_.basis.to_parameters());
    }
    const Matrix<double> given = detail::mapped(R);
    const Matrix<double> even =
        given * given.cwiseAbs().colwise().maxCoeff().cwiseMax(1e-300).cwiseInverse().asDiagonal();
    if (detail::SmallSystem<>(even.lazyProduct(even.transpose())).singular()) {
      detail::fail<SettingError>(name, "some restrictions follow from the others, or are all zeros; drop those");
    }
    misses *= detail::power_of_two(-facts_.unit());
    detail::orthonormalise_rows(map, misses);
    return wald(misses, Matrix<double>(map.lazyProduct(spread_)).lazyProduct(map.transpose()));
  }

  /// For the mean of y at each row of X.
  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] Intervals confidence_band(const XType& X, double level = 0.95) const {
    return band(detail::Arguments<detail::ScalarOf<XType>>(name, X).data(), level, false);
  }

  /// For a new observation at each row of X, whose error has the variance sigma² / weight.
  template <FeatureTable XType = detail::Braced, RowWeights WType = detail::Braced>
  [[nodiscard]] Intervals prediction_band(const XType& X, double level, const WType& weights) const {
    return band(detail::Arguments<detail::ScalarOf<XType>>(name, X, detail::NoTargets{}, weights).data(), level, true);
  }

  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] Intervals prediction_band(const XType& X, double level = 0.95) const {
    return prediction_band(X, level, Unweighted{});
  }

  /// For the library.
  [[nodiscard]] const detail::FitFacts& facts() const { return facts_; }
  [[nodiscard]] const Matrix<double>& spread() const { return spread_; }

  /// The F test that a model gains nothing over one nested in it. Both must be of the same rows, y and weights.
  friend TestResult f_test(const Summary& reduced, const Summary& full) {
    constexpr const char* who = "f_test";
    if (reduced.kind_ != Covariance::classical || full.kind_ != Covariance::classical) {
      detail::fail<SettingError>(
          who, "it compares sums of squares, which needs the classical covariance; use Summary::test");
    }
    const auto differs = [](double a, double b) { return std::abs(a - b) > 1e-9 * std::abs(a); };
    if (reduced.n_ != full.n_ || differs(reduced.target_size(), full.target_size())) {
      detail::fail<DataError>(who, "the two models are not of the same rows, y and weights");
    }
    const double df = full.rank() - reduced.rank();
    const double gain = detail::square(reduced.residual_size() / full.residual_size()) - 1;
    if (df <= 0 || gain < -1e-9)
      detail::fail<SettingError>(who, "the first model must be nested in the second, and smaller");
    return detail::f_result(std::max(gain, 0.0) * full.degrees_of_freedom() / df, df, full.degrees_of_freedom());
  }

 private:
  static constexpr const char* name = "Summary";

  [[nodiscard]] Index count() const { return facts_.parameters.size() - first_; }
  [[nodiscard]] double rank() const { return static_cast<double>(facts_.basis.size()); }
  [[nodiscard]] int exponent(Index k) const { return facts_.basis.exponent(k + first_, facts_.unit()); }
  [[nodiscard]] double explained() const { return facts_.basis.effects().squaredNorm(); }
  [[nodiscard]] double residual_size() const {
    return detail::times_power_of_two(std::sqrt(facts_.residual_square), facts_.unit());
  }

  /// The root mean square of y about zero.
  [[nodiscard]] double target_size() const {
    const double mean = facts_.basis.column(facts_.basis.features()).mean.high;
    return detail::times_power_of_two(std::sqrt(facts_.target_square() + mean * mean), facts_.unit());
  }

  /// The classical variance of the weighted mean of y.
  [[nodiscard]] double mean_variance() const {
    return degrees_of_freedom() > 0 ? facts_.residual_square / degrees_of_freedom() : detail::undefined;
  }

  [[nodiscard]] double variance_of(const Eigen::RowVectorXd& factors) const {
    if (kind_ == Covariance::classical) return factors.squaredNorm() * mean_variance();
    return std::abs(factors.lazyProduct(spread_).dot(factors));
  }

  [[nodiscard]] Vector<double> each(detail::Callback<double(Index)> value) const {
    Vector<double> values(count());
    for (Index k = 0; k < count(); ++k) values(k) = value(k);
    return values;
  }

  [[nodiscard]] double bound(double level) const {
    detail::check_level(name, level);
    return detail::t_bound(level, degrees_of_freedom());
  }

  template <std::same_as<double> Word = double>
  [[nodiscard]] TestResult wald(const Vector<double>& misses, const Matrix<double>& covariance) const {
    const auto df = static_cast<double>(misses.size());
    double statistic = detail::undefined;
    if (degrees_of_freedom() > 0 && df > 0) {
      const detail::SmallSystem<Word> system(covariance);
      if (!system.singular()) statistic = misses.dot(system.solve(misses)) / df;
      if (covariance.isZero(0)) statistic = misses.squaredNorm() / covariance(0, 0);  // A perfect fit.
    }
    return detail::f_result(statistic, df, degrees_of_freedom());
  }

  template <class Scalar>
  [[nodiscard]] Intervals band(const detail::Dataset<Scalar>& data, double level, bool with_error) const {
    const detail::OrthonormalBasis& basis = facts_.basis;
    detail::check_columns(name, "X", data.features(), basis.features());
    if (data.weights.positive < data.rows())
      detail::fail<DataError>(name, "a new row has weight 0, and so no interval; weights must be above 0");
    const double t = bound(level);
    const Matrix<double> coordinates = basis.coordinates(data, RowSet(data.rows()).kept);
    Intervals result{Vector<double>(data.rows()), Vector<double>(data.rows()), Vector<double>(data.rows())};
    Eigen::RowVectorXd row;
    for (Index i = 0; i < data.rows(); ++i) {
      row = coordinates.row(i);
      const double fit = basis.column(basis.features()).mean.high + row.dot(basis.effects());
      if (!detail::is_finite(fit)) detail::fail_prediction(data);
      const auto factor = [&](Index k) {
        return k == 0 ? 1 : detail::times_power_of_two(data.value(i, k - 1), -basis.column(k - 1).exponent);
      };
      const double weight =
          detail::times_power_of_two(data.weights.scaled(i), data.weights.exponent - facts_.weight_exponent);
      const double variance = variance_of(row) + (with_error ? mean_variance() * facts_.weight / weight : 0);
      const double reach = t * detail::times_power_of_two(std::sqrt(variance), facts_.unit());
      result.fit(i) = basis.determines(factor) ? detail::times_power_of_two(fit, facts_.unit()) : detail::undefined;
      result.lower(i) = result.fit(i) - reach;
      result.upper(i) = result.fit(i) + reach;
    }
    return result;
  }

  detail::FitFacts facts_;
  Covariance kind_;
  double n_;
  double log_weights_;
  Index first_;  ///< The parameter that entry 0 is.
  Matrix<double> spread_;
  Names names_;
};

}  // namespace linreg
