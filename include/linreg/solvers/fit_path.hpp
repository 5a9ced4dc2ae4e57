#pragma once

// From a family of penalised fits and the caller's arguments to models.

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/model/path.hpp"
#include "linreg/moments/moments.hpp"
#include "linreg/moments/sparse_dataset.hpp"
#include "linreg/solvers/ladder.hpp"
#include "linreg/solvers/solution.hpp"

namespace linreg::detail {

/// The models that solve(alphas, sink) sends.
template <class Model, class Solve>
Path<Model> collect_path(std::string_view who, Alphas alphas, const Solve& solve) {
  alphas.check(who);
  std::vector<std::optional<Model>> found(static_cast<std::size_t>(alphas.size()));
  solve(alphas, [&](Index k, Solution& solution) { found[static_cast<std::size_t>(k)] = solution.model<Model>(who); });
  std::vector<Model> models;
  models.reserve(found.size());
  for (std::optional<Model>& model : found) models.push_back(*std::move(model));  // NOLINT(*-optional-access)
  return {alphas.list(), std::move(models)};
}

template <class Family, class XType, class YType, class WType>
auto fit_path(std::string_view who, const Family& family, const Alphas& alphas, const XType& X, const YType& y,
              const WType& weights) {
  const ArgumentsFor<XType> arguments(who, X, y, weights);
  const auto solve = [&](Alphas& chosen, PathSink sink) { family.solve(arguments.data(), chosen, sink); };
  return collect_path<ModelFor<XType, YType>>(who, alphas, solve);
}

template <class Family, class Scalar, int Features, int Targets>
auto fit_path(std::string_view who, const Family& family, const Alphas& alphas,
              const Moments<Scalar, Features, Targets>& moments) {
  const auto solve = [&](Alphas& chosen, PathSink sink) {
    const auto solve_with = [&]<class Real>(Real) {
      return family.template solve_sums<Scalar>(sums_for<Real>(who, moments, family.fit_intercept()), chosen, sink);
    };
    if (moments.features() < many_features || !solve_with(double{})) solve_with(Doubled{});
  };
  return collect_path<LinearModel<Scalar, Features, Targets>>(who, alphas, solve);
}

}  // namespace linreg::detail
