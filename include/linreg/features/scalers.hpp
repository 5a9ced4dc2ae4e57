#pragma once

// The four ways to choose a Scaler. Each measures its columns over the rows of positive weight. A column that is
// constant, up to the rounding of its values, is shifted but not scaled.

#include <cmath>
#include <string_view>
#include <tuple>
#include <utility>

#include "linreg/features/scaler.hpp"
#include "linreg/moments/column_summary.hpp"

namespace linreg {
namespace detail {

/// The statistics of the columns of one call to `fit`, each found when asked for.
template <class Scalar>
class ColumnFacts {
 public:
  template <class XType, class WType>
  ColumnFacts(std::string_view who, const XType& X, const WType& weights) : arguments_(who, X, NoTargets{}, weights) {
    arguments_.data().check_not_empty();
  }

  /// Means, and deviations over n.
  [[nodiscard]] std::pair<Vector<double>, Vector<double>> moments() const {
    return collect(summarize_columns(arguments_.data(), true), [](const ColumnSummary& column) {
      const double mean = column.unscaled(column.mean);
      const double deviation = column.root_mean_square();
      return std::pair(mean, is_rounding<Scalar>(deviation, mean) ? 0 : deviation);
    });
  }

  /// Minima and maxima.
  [[nodiscard]] std::pair<Vector<double>, Vector<double>> extremes() const {
    return collect(column_ranges(arguments_.data()), [](const Range& range) {
      const bool constant = is_rounding<Scalar>(range.highest / 2 - range.lowest / 2, range.highest);
      return std::pair(range.lowest, constant ? range.lowest : range.highest);
    });
  }

 private:
  static auto collect(const auto& columns, const auto& read) {
    std::pair facts(Vector<double>(columns.size()), Vector<double>(columns.size()));
    for (Index j = 0; j < columns.size(); ++j) std::tie(facts.first(j), facts.second(j)) = read(columns[j]);
    return facts;
  }

  Arguments<Scalar> arguments_;
};

/// Spreads as scales: each must be at least 0, and 0 becomes 1.
inline Vector<double> as_scales(std::string_view who, std::string_view name, Vector<double> spreads) {
  for (Index j = 0; j < spreads.size(); ++j) {
    check_non_negative(who, join({name, " of column ", j}), spreads(j));
    if (spreads(j) == 0) spreads(j) = 1;
  }
  return spreads;
}

template <class Lows, class Highs>
Vector<double> range_scales(std::string_view who, const Lows& minima, const Highs& maxima) {
  const Vector<double> lows = finite_list(who, "minima", minima);
  Vector<double> widths = finite_list(who, "maxima", maxima);
  check_count(who, "maxima", widths.size(), lows.size(), "minimum");
  widths -= lows;
  return as_scales(who, "the range", std::move(widths));
}

}  // namespace detail

/// (x - mean) / deviation, with the deviation taken over n.
struct StandardScaler {
  bool with_mean = true;  ///< If false, columns are not shifted.
  bool with_std = true;   ///< If false, columns are not scaled.

  template <FeatureTable XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] Scaler fit(const XType& X, const WType& weights = {}) const {
    const auto [means, deviations] = detail::ColumnFacts<detail::ScalarOf<XType>>(name, X, weights).moments();
    return from(means, deviations);
  }

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_transform(const XType& X, const WType& weights = {}) const {
    return fit(X, weights).transform(X);
  }

  /// The scaler for known statistics.
  template <Sample Means = detail::Braced, Sample Deviations = detail::Braced>
  [[nodiscard]] Scaler from(const Means& means, const Deviations& deviations) const {
    Vector<double> shifts = detail::finite_list(name, "means", means);
    Vector<double> scales =
        detail::as_scales(name, "the deviation", detail::finite_list(name, "deviations", deviations));
    if (!with_mean) shifts.setZero();
    if (!with_std) scales.setOnes();
    return {shifts, scales};
  }

  static constexpr const char* name = "StandardScaler";
  static constexpr bool reads_plans = true;
};

/// (x - mean) / (max - min).
struct MeanNormalizer {
  template <FeatureTable XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] Scaler fit(const XType& X, const WType& weights = {}) const {
    const detail::ColumnFacts<detail::ScalarOf<XType>> facts(name, X, weights);
    const auto [minima, maxima] = facts.extremes();
    return from(facts.moments().first, minima, maxima);
  }

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_transform(const XType& X, const WType& weights = {}) const {
    return fit(X, weights).transform(X);
  }

  template <Sample Means = detail::Braced, Sample Lows = detail::Braced, Sample Highs = detail::Braced>
  [[nodiscard]] Scaler from(const Means& means, const Lows& minima, const Highs& maxima) const {
    return {detail::finite_list(name, "means", means), detail::range_scales(name, minima, maxima)};
  }

  static constexpr const char* name = "MeanNormalizer";
  static constexpr bool reads_plans = true;
};

/// Maps each column's minimum to `lowest` and its maximum to `highest`.
struct MinMaxScaler {
  double lowest = 0;
  double highest = 1;

  template <FeatureTable XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] Scaler fit(const XType& X, const WType& weights = {}) const {
    const auto [minima, maxima] = detail::ColumnFacts<detail::ScalarOf<XType>>(name, X, weights).extremes();
    return from(minima, maxima);
  }

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_transform(const XType& X, const WType& weights = {}) const {
    return fit(X, weights).transform(X);
  }

  template <Sample Lows = detail::Braced, Sample Highs = detail::Braced>
  [[nodiscard]] Scaler from(const Lows& minima, const Highs& maxima) const {
    detail::check_setting(true, name, "lowest", lowest, "finite");
    detail::check_setting(highest > lowest, name, "highest", highest, "finite and above lowest");
    Vector<double> shifts = detail::finite_list(name, "minima", minima);
    Vector<double> scales = detail::range_scales(name, minima, maxima);
    for (Index j = 0; j < scales.size(); ++j) {
      scales(j) /= highest - lowest;
      shifts(j) -= lowest * scales(j);
    }
    return {shifts, scales};
  }

  static constexpr const char* name = "MinMaxScaler";
  static constexpr bool reads_plans = true;
};

/// x / max |x|, which keeps zeros zero.
struct MaxAbsScaler {
  template <FeatureTable XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] Scaler fit(const XType& X, const WType& weights = {}) const {
    const auto [minima, maxima] = detail::ColumnFacts<detail::ScalarOf<XType>>(name, X, weights).extremes();
    return from(maxima.cwiseMax(-minima));
  }

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_transform(const XType& X, const WType& weights = {}) const {
    return fit(X, weights).transform(X);
  }

  template <Sample Magnitudes = detail::Braced>
  [[nodiscard]] Scaler from(const Magnitudes& magnitudes) const {
    const auto scales = detail::as_scales(name, "the magnitude", detail::finite_list(name, "magnitudes", magnitudes));
    return {Vector<double>::Zero(scales.size()), scales};
  }

  static constexpr const char* name = "MaxAbsScaler";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
