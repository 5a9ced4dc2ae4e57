#pragma once

#include <string_view>
#include <utility>

#include "linreg/features/transformer.hpp"
#include "linreg/features/units.hpp"
#include "linreg/moments/frames.hpp"

namespace linreg {

/// Maps each column to (x - shift) / scale. Every kind of scaler fits to this.
class Scaler {
 public:
  /// One shift and one positive scale for each column.
  template <Sample Shifts = detail::Braced, Sample Scales = detail::Braced>
  Scaler(const Shifts& shifts, const Scales& scales)
      : shifts_(detail::finite_list(name, "shifts", shifts)),
        scales_(detail::finite_list(name, "scales", scales)),
        plan_(shifts_.size()) {
    detail::check_count(name, "scales", scales_.size(), shifts_.size(), "shift");
    for (Index j = 0; j < shifts_.size(); ++j) {
      if (scales_(j) <= 0) detail::fail<SettingError>(name, "scales(", j, ") is ", scales_(j), "; it must be above 0");
      plan_.add(j, shifts_(j), scales_(j));
    }
  }

  [[nodiscard]] const Vector<double>& shifts() const& { return shifts_; }
  [[nodiscard]] Vector<double> shifts() && { return std::move(shifts_); }
  [[nodiscard]] const Vector<double>& scales() const& { return scales_; }
  [[nodiscard]] Vector<double> scales() && { return std::move(scales_); }

  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] Matrix<detail::ScalarOf<XType>> transform(const XType& X) const {
    return detail::apply_plan(name, plan_, X);
  }

  template <Numbers XType = detail::Braced>
  [[nodiscard]] Matrix<detail::ScalarOf<XType>> inverse_transform(const XType& X) const {
    return detail::apply_plan(name, plan_, X, detail::Direction::inverse);
  }

  /// Overwrites an Eigen object, vector or span. If this throws, X is as it was.
  template <class XType>
    requires detail::Writable<XType, detail::ScalarOf<std::remove_cvref_t<XType>>>
  void transform_in_place(XType&& X) const {  // NOLINT(*-missing-std-forward): it binds blocks and spans.
    overwrite(detail::strided(X), detail::Direction::forward);
  }

  template <class XType>
    requires detail::Writable<XType, detail::ScalarOf<std::remove_cvref_t<XType>>>
  void inverse_transform_in_place(XType&& X) const {  // NOLINT(*-missing-std-forward)
    overwrite(detail::strided(X), detail::Direction::inverse);
  }

  [[nodiscard]] Names names(const Names& inputs) const {
    detail::check_names(name, inputs, plan_.inputs());
    return inputs;
  }

  // For Pipeline.
  static constexpr bool columnwise = true;
  [[nodiscard]] const detail::ColumnPlan& plan() const { return plan_; }
  [[nodiscard]] detail::Units trace(detail::Units units) const {
    for (Index j = 0; j < plan_.inputs(); ++j) {
      detail::Mixture mixture = units[j];
      mixture.constant = (mixture.constant - shifts_(j)) / scales_(j);
      for (auto& term : mixture.terms) term.second /= scales_(j);
      units.set(j, std::move(mixture));
    }
    return units;
  }

 private:
  static constexpr const char* name = "Scaler";

  template <class Scalar>
  void overwrite(detail::Strided<Scalar> X, detail::Direction direction) const {
    const auto write = [&](const detail::Expanded<Scalar>& table) {
      const detail::Dataset<Scalar> data = detail::Arguments<Scalar>(name, table).data();
      if (data.rows() == 0) return;
      for (const detail::Range& range : detail::column_ranges(data)) {
        if (!detail::is_finite(static_cast<Scalar>(range.magnitude()))) data.check_values();
      }
      detail::write_features(data, X);
    };
    detail::with_plan(name, plan_, detail::Expanded<Scalar>{X}, write, direction);
  }

  Vector<double> shifts_;
  Vector<double> scales_;
  detail::ColumnPlan plan_;
};

}  // namespace linreg
