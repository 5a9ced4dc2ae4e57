#pragma once

#include <optional>

#include "linreg/selection/ridge_shortcut.hpp"

namespace linreg {

/// A Ridge whose alpha has the least cross-validated squared error.
struct RidgeCV {
  Alphas alphas = AlphaGrid{.count = 50};  ///< By default from heavy shrinkage down to almost none.
  /// If not set, exact leave-one-out, for about the price of five fits. With `standardize` each row's fit has
  /// scales of its own, and there is no such shortcut: set folds then, unless the rows are few.
  std::optional<Splitter> folds{};
  bool fit_intercept = true;
  bool standardize = false;  ///< As in Ridge, from each fold's training rows.
  Progress progress{};

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] TunedModel<ModelFor<XType, YType>> fit(const XType& X, const YType& y,
                                                       const WType& weights = {}) const {
    const auto make = [&](auto& meter) { return family(meter); };
    if (folds || standardize)
      return detail::tune(name, make, alphas, folds.value_or(LeaveOneOut{}), progress, X, y, weights);

    alphas.check(name);
    const detail::ArgumentsFor<XType> arguments(name, X, y, weights);
    const auto& data = arguments.data();
    data.check_not_empty();
    if (data.weights.positive < 2) detail::fail<ShapeError>(name, "X has 1 row that counts; at least two are needed");
    detail::ProgressMeter meter(name, progress, alphas.size());
    Alphas chosen = alphas;
    make(meter).settle(data, chosen);
    return detail::RidgeShortcut(data, chosen.list(), fit_intercept, meter).template tuned<ModelFor<XType, YType>>();
  }

  /// Tunes on a stream's own folds, in place of `folds`.
  template <class Scalar, int Targets>
  [[nodiscard]] auto fit(const FoldMoments<Scalar, Targets>& stream) const {
    return detail::tune(name, [&](auto& meter) { return family(meter); }, alphas, KFold{}, progress, stream);
  }

  static constexpr const char* name = "RidgeCV";
  static constexpr bool reads_plans = true;

 private:
  [[nodiscard]] detail::RidgeFamily family(detail::ProgressMeter& meter) const {
    return {name, {0, fit_intercept, standardize}, meter};
  }
};

}  // namespace linreg
