#pragma once

// Columns made by formula. These steps have nothing to learn; OnColumns points one at chosen columns.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "linreg/features/map_values.hpp"
#include "linreg/features/monomials.hpp"
#include "linreg/kernels/logarithm.hpp"

namespace linreg {
namespace detail {

inline Names wrap_names(std::string_view function, Names names) {
  for (std::string& name : names) name = join({function, "(", name, ")"});
  return names;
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
    return detail::map_lanes(
        "Log", detail::Input<detail::ScalarOf<XType>>("Log", X).view(), "a logarithm needs a value above 0",
        [](double x) { return x > 0; }, [](const auto& lanes) LINREG_INLINE { return detail::logarithm(lanes); });
  }

  [[nodiscard]] static Names names(const Names& inputs) { return detail::wrap_names("log", inputs); }

  static constexpr bool columnwise = true;
};

/// Replaces each value with its square root.
struct Sqrt {
  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    return detail::map_lanes(
        "Sqrt", detail::Input<detail::ScalarOf<XType>>("Sqrt", X).view(), "a square root needs a value of at least 0",
        [](double x) { return x >= 0; }, [](const auto& lanes) LINREG_INLINE { return square_root(lanes); });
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
    detail::for_each_run(view, [&](detail::Span rows, Index j) {
      out.col(j).segment(rows.first, rows.size()) = detail::mapped(view).col(j).segment(rows.first, rows.size());
    });
    Eigen::RowVectorXd row(view.columns);
    for (Index i = 0; i < view.rows; ++i) {
      LINREG_UNROLL
      for (Index j = 0; j < view.columns; ++j) row(j) = view(i, j);
      const auto result = static_cast<Scalar>(function(std::as_const(row)));
      if (!detail::is_finite(result))
        detail::fail<DataError>("AddColumn", "the function gives ", result, " for row ", i, "; it must be finite");
      out(i, view.columns) = result;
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
