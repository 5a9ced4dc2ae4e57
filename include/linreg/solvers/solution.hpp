#pragma once

#include <concepts>
#include <string_view>

#include "linreg/core/buffer.hpp"
#include "linreg/model/linear_model.hpp"

namespace linreg::detail {

/// What a solver returns, whatever the model's type will be.
class Solution {
 public:
  Solution() = default;
  Solution(Index features, Index targets) : values_(features + 1, targets) {}

  [[nodiscard]] Index features() const { return values_.rows() - 1; }
  [[nodiscard]] Index targets() const { return values_.columns(); }
  [[nodiscard]] double& coefficient(Index j, Index target) { return values_(j, target); }
  [[nodiscard]] double coefficient(Index j, Index target) const { return values_(j, target); }
  [[nodiscard]] double& intercept(Index target) { return values_(features(), target); }
  [[nodiscard]] double intercept(Index target) const { return values_(features(), target); }
  [[nodiscard]] FitReport& report() { return report_; }

  template <class Model>
  [[nodiscard]] Model model(std::string_view who) const {
    using Scalar = typename Model::Coefficients::Scalar;
    const View<double> all{values_.column(0), values_.rows(), targets(), 1, values_.rows()};
    for (Index k = 0; k < all.rows * all.columns; ++k) {
      if (is_finite(static_cast<Scalar>(all.data[k]))) continue;
      fail<DataError>(who, "a coefficient is too large for ", std::same_as<Scalar, float> ? "float" : "double",
                      "; use units in which X and y are nearer in size");
    }
    return {Checked{}, all.middle_rows(0, features()), all.middle_rows(features(), 1), report_};
  }

 private:
  Grid<double> values_;
  FitReport report_;
};

/// Takes the solution for each alpha of a path, with that alpha's position.
using PathSink = Callback<void(Index, Solution&)>;

}  // namespace linreg::detail
