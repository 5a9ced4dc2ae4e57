#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "linreg/core/list.hpp"

namespace linreg {

/// The held-out squared error at each alpha.
struct ErrorCurve {
  List alphas;
  List mse;              ///< The weighted mean over all tested rows, and over the targets.
  List standard_errors;  ///< Of that mean, from its spread among the folds.

  /// The position of the least error; among equals, of the largest alpha.
  [[nodiscard]] Index best() const {
    Index found = 0;
    for (Index k = 1; k < std::ssize(mse); ++k) {
      if (std::pair(mse(k), -alphas(k)) < std::pair(mse(found), -alphas(found))) found = k;
    }
    return found;
  }

  /// The position of the largest alpha whose error is within one standard error of the least.
  [[nodiscard]] Index one_standard_error() const {
    Index found = best();
    const double allowed = mse(found) + standard_errors(found);
    for (Index k = 0; k < std::ssize(mse); ++k) found = mse(k) <= allowed && alphas(k) > alphas(found) ? k : found;
    return found;
  }
};

/// The model of all rows at the best alpha, with the curve that chose it.
template <class Model>
class TunedModel : public Model {
 public:
  TunedModel(Model model, ErrorCurve curve) : Model(std::move(model)), curve_(std::move(curve)) {}

  [[nodiscard]] double alpha() const { return curve_.alphas(curve_.best()); }

  /// The strongest penalty that predicts as well as the best, for all that the data can tell.
  [[nodiscard]] double one_standard_error_alpha() const { return curve_.alphas(curve_.one_standard_error()); }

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

/// `errors` has one entry for each alpha.
inline ErrorCurve error_curve(std::string_view who, const List& alphas, const FoldErrors* errors) {
  ErrorCurve curve{alphas, {}, {}};
  for (const FoldErrors* next = errors; next != errors + alphas.size(); ++next) {
    const bool finite = is_finite(next->mean);
    curve.mse.push_back(finite ? next->mean : std::numeric_limits<double>::max());
    curve.standard_errors.push_back(
        finite && next->folds > 1 ? std::sqrt(next->squares / next->weight / (next->folds - 1)) : 0);
  }
  if (curve.mse(curve.best()) == std::numeric_limits<double>::max()) {
    fail<DataError>(who, "the held-out error is not finite at any alpha; use larger alphas, or smaller units for y");
  }
  return curve;
}

}  // namespace detail
}  // namespace linreg
