#pragma once

#include <concepts>
#include <string_view>

#include "linreg/core/buffer.hpp"
#include "linreg/core/status.hpp"
#include "linreg/model/linear_model.hpp"

namespace linreg::detail {

/// What a solver returns, whatever the model's type will be.
template <Index Room>
class SolutionFor {
 public:
  SolutionFor() = default;
  SolutionFor(Index features, Index targets) : values_(features + 1, targets) {}

  [[nodiscard]] Index features() const { return values_.rows() - 1; }
  [[nodiscard]] Index targets() const { return values_.columns(); }
  [[nodiscard]] double& coefficient(Index j, Index target) { return values_(j, target); }
  [[nodiscard]] double coefficient(Index j, Index target) const { return values_(j, target); }
  [[nodiscard]] double& intercept(Index target) { return values_(features(), target); }
  [[nodiscard]] double intercept(Index target) const { return values_(features(), target); }
  [[nodiscard]] FitReport& report() { return report_; }

  template <class Model>
  [[nodiscard]] Result<Model> try_model() const {
    using Scalar = typename Model::Coefficients::Scalar;
    const View<double> all{values_.column(0), values_.rows(), targets(), 1, values_.rows()};
    for (Index k = 0; k < all.rows * all.columns; ++k) {
      if (!is_finite(static_cast<Scalar>(all.data[k]))) return Status::overflow;
    }
    return Model(Checked{}, all.middle_rows(0, features()), all.middle_rows(features(), 1), report_);
  }

  template <class Model>
  [[nodiscard]] Model model(std::string_view who) const {
    Result<Model> result = try_model<Model>();
    if (result) return *std::move(result);
    fail<DataError>(who, "a coefficient is too large for ",
                    std::same_as<typename Model::Coefficients::Scalar, float> ? "float" : "double",
                    "; use units in which X and y are nearer in size");
  }

 private:
  Grid<double, Room> values_;
  FitReport report_;
};

using Solution = SolutionFor<any_size>;

/// Takes the solution for each alpha of a path, with that alpha's position.
using PathSink = Callback<void(Index, Solution&)>;

}  // namespace linreg::detail
