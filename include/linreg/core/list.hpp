#pragma once

#include <initializer_list>
#include <vector>

#include "linreg/core/input.hpp"

namespace linreg {

/// A setting that is a list of numbers. It is made from a braced list, a vector, a span or an Eigen vector.
class List : public std::vector<double> {
 public:
  List() = default;
  List(std::initializer_list<double> values) : std::vector<double>(values) {}

  template <Numbers T>
  List(const T& values) {  // NOLINT(google-explicit-constructor)
    const detail::Input<double> input("List", values);
    const detail::View<double> column = input.column();
    if (column.rows > 0) detail::check_columns("List", "a list of settings", column.columns, 1);
    for (Index i = 0; i < column.rows; ++i) push_back(column(i));
  }

  [[nodiscard]] double operator()(Index k) const { return (*this)[static_cast<std::size_t>(k)]; }
};

}  // namespace linreg
