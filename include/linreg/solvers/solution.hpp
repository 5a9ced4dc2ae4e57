#pragma once

#include <concepts>
#include <string_view>

#include "linreg/core/buffer.hpp"
#include "linreg/model/linear_model.hpp"

namespace linreg::detail {

/// What a solver returns, whatever shape the model's type will have.
template <class Scalar>
class Solution {
 public:
  Solution(Index features, Index targets) : values_(features + 1, targets) {}

  [[nodiscard]] Index features() const { return values_.rows() - 1; }
  [[nodiscard]] Index targets() const { return values_.columns(); }
  [[nodiscard]] Scalar& coefficient(Index j, Index target) { return values_(j, target); }
  [[nodiscard]] Scalar& intercept(Index target) { return values_(features(), target); }
  [[nodiscard]] FitReport& report() { return report_; }

  template <int Features, int Targets>
  [[nodiscard]] LinearModel<Scalar, Features, Targets> model(std::string_view who) const {
    const View<Scalar> all{values_.column(0), values_.rows(), targets(), 1, values_.rows()};
    for (Index k = 0; k < all.rows * all.columns; ++k) {
      if (is_finite(all.data[k])) continue;
      fail<DataError>(who, "a coefficient is too large for ", std::same_as<Scalar, float> ? "float" : "double",
                      "; use units in which X and y are nearer in size");
    }
    return {Checked{}, all.middle_rows(0, features()), all.middle_rows(features(), 1), report_};
  }

 private:
  Grid<Scalar> values_;
  FitReport report_;
};

}  // namespace linreg::detail
