#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "linreg/estimators/fitted_pipeline.hpp"

namespace linreg {

/// Transformers and then an estimator, as one estimator. Each step is fitted on what the one before it makes.
/// Scalers and products of columns are computed a tile at a time, so what they make is never stored.
template <class... Steps>
class Pipeline {
  static_assert(sizeof...(Steps) > 0, "a Pipeline needs an estimator as its last step");

 public:
  Pipeline() = default;
  explicit Pipeline(Steps... steps) : steps_(std::move(steps)...) {}

  /// The settings of a step; the estimator is the last.
  template <std::size_t Position>
  [[nodiscard]] auto& step() & {
    return std::get<Position>(steps_);
  }

  template <FeatureTable XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit(const XType& X, const YType& y, const WType& weights = {}) const {
    // Shapes are checked before any step spends time on them.
    const detail::Arguments<detail::ScalarOf<XType>> arguments("Pipeline", X, y, weights);
    arguments.data().check_not_empty();
    return fit_from<0>(arguments.data().features(), detail::as_given<XType>(arguments.data()), y, weights);
  }

  static constexpr bool reads_plans = true;

 private:
  template <std::size_t Position, class XType, class YType, class WType, class... Fitted>
  [[nodiscard]] auto fit_from(Index features, const XType& X, const YType& y, const WType& weights,
                              const Fitted&... done) const {
    const auto& next = std::get<Position>(steps_);
    if constexpr (Position + 1 < sizeof...(Steps)) {
      const auto fitted = detail::fit_step(next, X, weights);
      return detail::with_output(fitted, X, weights, [&](const auto& table) {
        return fit_from<Position + 1>(features, table, y, weights, done..., fitted);
      });
    } else {
      auto model = detail::fit_with(next, detail::readable_by<std::remove_cvref_t<decltype(next)>>(X), y, weights);
      return FittedPipeline<detail::ScalarOf<XType>, decltype(model), Fitted...>(features, std::move(model), done...);
    }
  }

  std::tuple<Steps...> steps_;
};

}  // namespace linreg
