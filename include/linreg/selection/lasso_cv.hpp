#pragma once

#include <optional>

#include "linreg/selection/tune.hpp"

namespace linreg {

/// A Lasso whose alpha has the least cross-validated squared error. The other fields are Lasso's.
struct LassoCV {
  Alphas alphas{};  ///< By default 100, down to a thousandth of the alpha that zeroes every coefficient.
  Splitter folds = KFold{};
  bool fit_intercept = true;
  bool standardize = false;
  List penalty_factors{};
  List lower_bounds{};
  List upper_bounds{};
  std::optional<Index> max_iterations{};
  Progress progress{};

  template <DenseOrSparse XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit(const XType& X, const YType& y, const WType& weights = {}) const {
    return detail::tune_net(name, *this, 1, X, y, weights);
  }

  /// Tunes on a stream's own folds, in place of `folds`.
  template <class Scalar, int Targets>
  [[nodiscard]] auto fit(const FoldMoments<Scalar, Targets>& stream) const {
    return detail::tune_net(name, *this, 1, stream);
  }

  static constexpr const char* name = "LassoCV";
  static constexpr bool reads_plans = true;
};

}  // namespace linreg
