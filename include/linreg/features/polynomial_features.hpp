#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "linreg/features/monomials.hpp"

namespace linreg {

/// Every product of `min_degree` to `degree` columns, in scikit-learn's order: for a and b, (a, b, a², ab, b²).
struct PolynomialFeatures {
  int degree = 2;
  int min_degree = 1;
  bool interaction_only = false;  ///< Leaves out products that use a column twice.
  bool include_bias = false;      ///< Puts a column of ones first. Models have an intercept of their own.

  /// The most columns that an expansion may have, and the most factors in all of them.
  static constexpr std::int64_t most_columns = 10'000'000;
  static constexpr std::int64_t most_factors = 100'000'000;

  /// Only the number of columns of X matters.
  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] Monomials fit(const XType& X) const {
    return for_columns(detail::Arguments<detail::ScalarOf<XType>>(name, X).data().features());
  }

  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto fit_transform(const XType& X) const {
    return fit(X).transform(X);
  }

  static constexpr bool reads_plans = true;

 private:
  static constexpr const char* name = "PolynomialFeatures";

  [[nodiscard]] Index top_degree(Index inputs) const {
    return interaction_only || inputs == 0 ? std::min(Index{degree}, inputs) : degree;
  }

  void check_size(Index inputs) const {
    double columns = include_bias ? 1 : 0;
    double factors = 0;
    double count = 1;  // Of the products of one degree.
    for (Index d = 1; d <= top_degree(inputs) && d <= most_factors && detail::is_finite(columns); ++d) {
      count =
          std::round(count * static_cast<double>(inputs + (interaction_only ? 1 - d : d - 1)) / static_cast<double>(d));
      columns += d >= min_degree ? count : 0;
      factors += d >= min_degree ? count * static_cast<double>(d) : 0;
    }
    if (columns <= most_columns && factors <= most_factors && top_degree(inputs) <= most_factors) return;
    detail::fail<LimitError>(name, inputs, " columns at degree ", degree, " make ", detail::grouped(columns),
                             " columns, and the limit is ", detail::grouped(most_columns), " with ",
                             detail::grouped(most_factors), " factors in all; lower the degree or choose columns");
  }

  /// Steps to the next product of the same degree, if there is one.
  [[nodiscard]] bool advance(std::vector<Index>& factors, Index inputs) const {
    const Index gap = interaction_only ? 1 : 0;
    Index highest = inputs - 1;
    auto place = factors.rbegin();
    for (; place != factors.rend() && *place == highest; ++place) highest -= gap;
    if (place == factors.rend()) return false;
    ++*place;
    for (auto later = place.base(); later != factors.end(); ++later) *later = later[-1] + gap;
    return true;
  }

  [[nodiscard]] Monomials for_columns(Index inputs) const {
    detail::check_setting(degree >= 1, name, "degree", degree, "at least 1");
    detail::check_setting(min_degree >= 0 && min_degree <= degree, name, "min_degree", min_degree, "from 0 to degree");
    check_size(inputs);
    detail::ColumnPlan plan(inputs);
    std::vector<Index> factors;
    if (include_bias) plan.add(factors);
    for (Index d = std::max(min_degree, 1); d <= top_degree(inputs); ++d) {
      factors.clear();
      for (Index k = 0; k < d; ++k) factors.push_back(interaction_only ? k : 0);
      for (bool more = true; more; more = advance(factors, inputs)) plan.add(factors);
    }
    return {name, std::move(plan)};
  }
};

}  // namespace linreg
