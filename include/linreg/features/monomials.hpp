#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "linreg/features/transformer.hpp"
#include "linreg/features/units.hpp"

namespace linreg {

/// Columns that are products of input columns. PolynomialFeatures and Product fit to this.
class Monomials {
 public:
  /// Each column's factors are in increasing order.
  Monomials(const char* who, detail::ColumnPlan plan) : who_(who), plan_(std::move(plan)) {}

  [[nodiscard]] Index inputs() const { return plan_.inputs(); }
  [[nodiscard]] Index outputs() const { return plan_.outputs(); }

  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] Matrix<detail::ScalarOf<XType>> transform(const XType& X) const {
    return detail::apply_plan(who_, plan_, X);
  }

  /// Names such as `1`, `width`, `width^2` and `width*depth`.
  [[nodiscard]] Names names(const Names& inputs) const {
    detail::check_names(who_, inputs, plan_.inputs());
    Names all;
    for (Index j = 0; j < outputs(); ++j) {
      std::string name;
      for (auto factors = plan_.factors(j); !factors.empty();) {
        const auto power = std::ranges::count(factors, factors[0]);
        std::string factor = detail::name_at(inputs, factors[0]);
        if (power > 1 && factor.find_first_of("*^") != std::string::npos) factor = detail::join({"(", factor, ")"});
        name += (name.empty() ? "" : "*") + factor;
        if (power > 1) name += "^" + std::to_string(power);
        factors = factors.subspan(static_cast<std::size_t>(power));
      }
      all.push_back(name.empty() ? "1" : name);
    }
    return all;
  }

  // For Pipeline.
  [[nodiscard]] const detail::ColumnPlan& plan() const { return plan_; }
  [[nodiscard]] detail::Units trace(const detail::Units& inputs) const {
    std::map<Factors, Index> position;
    for (Index j = 0; j < outputs(); ++j)
      position.emplace(Factors(plan_.factors(j).begin(), plan_.factors(j).end()), j);
    detail::Units units;
    for (Index j = 0; j < outputs(); ++j) {
      detail::Mixture mixture;
      for (const auto& [factors, multiple] : multiply_out(j, inputs)) {
        if (factors.empty() && !plan_.factors(j).empty()) {
          mixture.constant = multiple;
        } else if (position.contains(factors)) {
          mixture.terms.emplace_back(factors.size() == plan_.factors(j).size() ? j : position[factors], multiple);
        } else {
          detail::Units::fail_to_undo();
        }
      }
      units.set(j, std::move(mixture));
    }
    return units;
  }

 private:
  using Factors = std::vector<Index>;

  /// Column j, a product of shifted and scaled inputs, as a polynomial in the plain ones.
  [[nodiscard]] std::map<Factors, double> multiply_out(Index j, const detail::Units& inputs) const {
    std::map<Factors, double> polynomial{{{}, 1.0}};
    for (const Index k : plan_.factors(j)) {
      const detail::Mixture input = inputs.affine(k);
      std::map<Factors, double> product;
      for (const auto& [factors, multiple] : polynomial) {
        if (input.constant != 0) product[factors] += multiple * input.constant;
        Factors longer = factors;
        longer.push_back(k);
        product[longer] += multiple * input.terms[0].second;
      }
      polynomial = std::move(product);
    }
    return polynomial;
  }

  const char* who_;
  detail::ColumnPlan plan_;
};

}  // namespace linreg
