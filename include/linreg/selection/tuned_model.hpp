#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linreg/core/list.hpp"
#include "linreg/moments/frames.hpp"

namespace linreg {

/// The held-out squared error at each alpha.
struct ErrorCurve {
  List alphas;
  List mse;              ///< The weighted mean over all tested rows, and over the targets.
  List standard_errors;  ///< Of that mean, from its spread among the folds.

  Index best = 0;                ///< The position of the least error; among equals, of the largest alpha.
  Index one_standard_error = 0;  ///< That of the largest alpha whose error is within one standard error of the least.
};

/// The model of all rows at the best alpha, with the curve that chose it.
template <class Model>
class TunedModel : public Model {
 public:
  TunedModel(Model model, ErrorCurve curve) : Model(std::move(model)), curve_(std::move(curve)) {}

  [[nodiscard]] double alpha() const { return curve_.alphas(curve_.best); }

  /// The strongest penalty that predicts as well as the best, for all that the data can tell.
  [[nodiscard]] double one_standard_error_alpha() const { return curve_.alphas(curve_.one_standard_error); }

  [[nodiscard]] const ErrorCurve& curve() const& { return curve_; }
  [[nodiscard]] ErrorCurve curve() && { return std::move(curve_); }

 private:
  ErrorCurve curve_;
};

namespace detail {

/// The weighted mean and spread of the errors of some folds at one alpha. Adding two takes in the folds of both.
struct FoldErrors {
  double folds = 0;
  double weight = 0;
  double mean = 0;
  double squares = 0;  ///< About the mean.

  friend FoldErrors operator+(const FoldErrors& a, const FoldErrors& b) {
    if (a.weight == 0 || b.weight == 0) return a.weight == 0 ? b : a;
    const double share = b.weight / (a.weight + b.weight);
    const double gap = b.mean - a.mean;
    return {a.folds + b.folds, a.weight + b.weight, a.mean + share * gap,
            a.squares + b.squares + a.weight * share * square(gap)};
  }
};

/// The unit that errors are kept in, so that their squares neither overflow nor underflow: that of the largest target.
template <class Data>
int error_unit(const Data& data) {
  int unit = -exponent_limit<double>;
  for (const Range& range : column_ranges(data.targets_only())) unit = std::max(unit, exponent_of(range.magnitude()));
  return unit;
}

/// `errors` has one entry for each alpha, with y in units of 2^unit.
inline ErrorCurve error_curve(const List& alphas, const Buffer<FoldErrors>& errors, int unit) {
  const auto mean = [&](Index k) {
    return is_finite(errors[k].mean) ? errors[k].mean : std::numeric_limits<double>::max();
  };
  const auto spread = [&](Index k) {
    return errors[k].folds > 1 ? std::sqrt(errors[k].squares / errors[k].weight / (errors[k].folds - 1)) : 0;
  };
  ErrorCurve curve{alphas, {}, {}};
  for (Index k = 0; k < errors.size(); ++k) {
    curve.mse.push_back(times_power_of_two(mean(k), 2 * unit));
    curve.standard_errors.push_back(times_power_of_two(spread(k), 2 * unit));
    if (std::pair(mean(k), -alphas(k)) < std::pair(mean(curve.best), -alphas(curve.best))) curve.best = k;
  }
  curve.one_standard_error = curve.best;
  for (Index k = 0; k < errors.size(); ++k) {
    if (mean(k) <= mean(curve.best) + spread(curve.best) && alphas(k) > alphas(curve.one_standard_error))
      curve.one_standard_error = k;
  }
  return curve;
}

}  // namespace detail
}  // namespace linreg
