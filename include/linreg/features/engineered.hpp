#pragma once

// Columns made by formula. These steps have nothing to learn; OnColumns points one at chosen columns.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "linreg/features/map_values.hpp"
#include "linreg/features/monomials.hpp"

namespace linreg {
namespace detail {

inline Names wrap_names(std::string_view function, Names names) {
  for (std::string& name : names) name = join({function, "(", name, ")"});
  return names;
}

/// function(x) for each value. Outside its domain that is not finite.
template <class XType, class Function>
auto map_domain(std::string_view who, const XType& X, std::string_view rule, const Function& function) {
  const Input<ScalarOf<XType>> input(who, X);
  return map_values(who, input.view(), [&](auto value, Index i, Index j) {
    const auto result = function(value);
    if (!is_finite(result)) fail_on_value(who, value, i, j, is_finite(value) ? rule : "every value must be finite");
    return result;
  });
}

}  // namespace detail

/// Appends the product of some columns: an area from a width and a depth.
struct Product {
  std::vector<Index> columns{};

  template <FeatureTable XType>
  [[nodiscard]] Monomials fit(const XType& X) const {
    const Index inputs = detail::Arguments<detail::ScalarOf<XType>>(name, X).data().features();
    detail::check_column_choice(name, columns, inputs);
    detail::ColumnPlan plan(inputs);
    for (Index j = 0; j < inputs; ++j) plan.add(j);
    std::vector<Index> factors = columns;
    std::ranges::sort(factors);
    plan.add(factors);
    return {name, std::move(plan)};
  }

  template <Numbers XType>
  [[nodiscard]] auto fit_transform(const XType& X) const {
    return fit(X).transform(X);
  }

  static constexpr const char* name = "Product";
  static constexpr bool reads_plans = true;
};

/// Replaces each value with its natural logarithm.
struct Log {
  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    return detail::map_domain("Log", X, "a logarithm needs a value above 0", [](auto x) { return std::log(x); });
  }

  [[nodiscard]] static Names names(const Names& inputs) { return detail::wrap_names("log", inputs); }

  static constexpr bool columnwise = true;
};

/// Replaces each value with its square root.
struct Sqrt {
  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    return detail::map_domain("Sqrt", X, "a square root needs a value of at least 0",
                              [](auto x) { return std::sqrt(x); });
  }

  [[nodiscard]] static Names names(const Names& inputs) { return detail::wrap_names("sqrt", inputs); }

  static constexpr bool columnwise = true;
};

/// Replaces each value x with function(x).
template <class Function>
struct MapValues {
  Function function{};
  std::string name = "f";  ///< Column `a` becomes `name(a)`.

  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    using Scalar = detail::ScalarOf<XType>;
    const auto change = [&](Scalar value, Index i, Index j) {
      const auto result = static_cast<Scalar>(function(value));
      if (!detail::is_finite(result))
        detail::fail_on_value("MapValues", value, i, j, "the function's result must be finite");
      return result;
    };
    return detail::map_values("MapValues", detail::Input<Scalar>("MapValues", X).view(), change, false);
  }

  [[nodiscard]] Names names(const Names& inputs) const { return detail::wrap_names(name, inputs); }

  static constexpr bool columnwise = true;
};

/// Appends the column function(row), where the row is a `const Eigen::RowVectorXd&`.
template <class Function>
struct AddColumn {
  Function function{};
  std::string name = "f";

  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    using Scalar = detail::ScalarOf<XType>;
    const detail::Input<Scalar> input("AddColumn", X);
    const detail::View<Scalar> view = input.view();
    Matrix<Scalar> out = detail::allocate_matrix<Scalar>("AddColumn", view.rows, view.columns + 1);
    Eigen::RowVectorXd row(view.columns);
    constexpr Index block = 512;  // Rows that are still in the cache after they are copied.
    for (Index first = 0; first < view.rows; first += block) {
      const Index count = std::min(block, view.rows - first);
      const detail::View<Scalar> some = view.middle_rows(first, count);
      out.block(first, 0, count, view.columns) = detail::mapped(some);
      for (Index i = 0; i < count; ++i) {
        row = detail::mapped(some).row(i).template cast<double>();
        const auto result = static_cast<Scalar>(function(std::as_const(row)));
        if (!detail::is_finite(result)) {
          detail::fail<DataError>("AddColumn", "the function gives ", result, " for row ", first + i,
                                  "; it must be finite");
        }
        out(first + i, view.columns) = result;
      }
    }
    return out;
  }

  [[nodiscard]] Names names(Names inputs) const {
    inputs.push_back(name);
    return inputs;
  }
};

template <class Function, class... Name>
MapValues(Function, Name...) -> MapValues<Function>;
template <class Function, class... Name>
AddColumn(Function, Name...) -> AddColumn<Function>;

}  // namespace linreg
