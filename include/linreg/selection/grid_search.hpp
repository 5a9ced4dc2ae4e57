#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "linreg/selection/cross_validate.hpp"

namespace linreg {

template <class Model>
struct GridSearch {
  std::vector<Scores> scores;  ///< Pooled, for each candidate.
  Index best = 0;              ///< The first candidate with the least MSE.
  Model model;                 ///< That candidate, fitted on all rows.
};

/// Cross-validates each estimator of a list on the same folds, and refits the best.
template <class Candidates, DenseOrSparse XType, Numbers YType, RowWeights WType = Unweighted>
[[nodiscard]] auto grid_search(const Candidates& candidates, const XType& X, const YType& y,
                               const Splitter& folds = KFold{}, const WType& weights = {},
                               const Progress& progress = {}) {
  constexpr const char* name = "grid_search";
  if (std::empty(candidates)) detail::fail<SettingError>(name, "candidates is empty; at least one is needed");
  const detail::Trials trials(name, X, y, weights, folds);
  detail::ProgressMeter meter(name, progress, std::ssize(candidates) * trials.folds().size());
  std::vector<Scores> scores;
  scores.reserve(std::size(candidates));
  for (const auto& candidate : candidates) scores.push_back(trials.run(candidate, meter).pooled);
  const Index best = std::ranges::min_element(scores, {}, &Scores::mse) - scores.begin();
  auto model = trials.fit(*std::next(std::begin(candidates), best));
  return GridSearch<decltype(model)>{std::move(scores), best, std::move(model)};
}

}  // namespace linreg
