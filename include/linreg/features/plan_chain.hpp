#pragma once

// Column plans applied one after another, a tile at a time.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

#include "linreg/core/column_plan.hpp"
#include "linreg/features/shared_products.hpp"
#include "linreg/kernels/expand.hpp"
#include "linreg/moments/write_features.hpp"

namespace linreg::detail {

/// A plan that reads the previous expansion, or X if there is none. It borrows both.
template <class Scalar>
class PlanChain final : public Expansion<Scalar> {
 public:
  PlanChain(const ColumnPlan& plan, const Expansion<Scalar>* previous, Direction direction)
      : plan_(&plan), previous_(previous), direction_(direction) {}

  [[nodiscard]] Index outputs() const override { return plan_->outputs(); }

  [[nodiscard]] Index scratch_columns() const override {
    if (previous_ == nullptr) return 0;
    return previous_->scratch_columns() + (plan_->elementwise() ? 0 : plan_->inputs());
  }

  [[nodiscard]] Derived derive(Callback<double(Index)> input, Index j) const override {
    Derived product{1, 0};
    for (const Index k : plan_->factors(j)) {
      const Derived factor = previous_ == nullptr ? Derived{input(k), std::abs(input(k))} : previous_->derive(input, k);
      product = {pinned(product.value * factor.value),
                 std::max(product.magnitude * std::abs(factor.value), std::abs(product.value) * factor.magnitude)};
    }
    const double shift = plan_->column(j).shift;
    const double scale = plan_->column(j).scale;
    if (direction_ == Direction::inverse) return {product.value * scale + shift, product.magnitude * scale};
    return {pinned(product.value - shift) / scale, product.magnitude / scale};
  }

  void expand(Tile<double> inputs, Span window, Tile<double> scratch, Tile<double> out) const override {
    run(inputs, window, scratch, out);
  }
  void expand(Tile<double> inputs, Span window, Tile<Doubled> scratch, Tile<Doubled> out) const override {
    run(inputs, window, scratch, out);
  }

  [[nodiscard]] std::optional<CentredSums<double>> sum_by_structure(Dataset<Scalar> data, bool centre) const override {
    data.expansion = this;
    if (!plan_->elementwise()) return sum_shared_products(data, *plan_, centre);
    // A scaler after the products is applied to their sums, where its shifts do not hide which are the same.
    if (previous_ == nullptr || !centre || direction_ == Direction::inverse) return std::nullopt;
    auto sums = previous_->sum_by_structure(data, centre);
    for (Index j = 0; sums && j < outputs(); ++j) {
      if (!sums->template rescale<Scalar>(j, plan_->column(j).shift, plan_->column(j).scale)) sums.reset();
    }
    return sums;
  }

 private:
  template <class Real>
  void run(Tile<double> inputs, Span window, Tile<Real> scratch, Tile<Real> out) const {
    if (previous_ == nullptr) return expand_tile(inputs, 0, *plan_, direction_, window, out);
    const bool in_place = plan_->elementwise();
    const Span needed = in_place ? window : Span{0, plan_->inputs()};
    const Index used = in_place ? 0 : needed.size();
    const Tile<Real> middle = in_place ? out : scratch.middle_columns(0, used);
    previous_->expand(inputs, needed, scratch.middle_columns(used, scratch.columns - used), middle);
    expand_tile(middle, needed.first, *plan_, direction_, window, out);
  }

  const ColumnPlan* plan_;
  const Expansion<Scalar>* previous_;
  Direction direction_;
};

/// Calls use(table) with the expansion of X by a plan.
template <class XType, class Use>
auto with_plan(std::string_view who, const ColumnPlan& plan, const XType& X, const Use& use,
               Direction direction = Direction::forward) {
  using Scalar = ScalarOf<XType>;
  const Arguments<Scalar> arguments(who, X);
  const Dataset<Scalar>& data = arguments.data();
  check_columns(who, "X", data.features(), plan.inputs());
  const PlanChain<Scalar> chain(plan, data.expansion, direction);
  return use(Expanded<Scalar>{data.X, &chain});
}

/// The expansion of X by a plan, as a matrix. Throws if a value is not finite.
template <class XType>
Matrix<ScalarOf<XType>> apply_plan(std::string_view who, const ColumnPlan& plan, const XType& X,
                                   Direction direction = Direction::forward) {
  using Scalar = ScalarOf<XType>;
  const auto store = [&](const Expanded<Scalar>& table) {
    return checked_features(Arguments<Scalar>(who, table).data());
  };
  return with_plan(who, plan, X, store, direction);
}

}  // namespace linreg::detail
