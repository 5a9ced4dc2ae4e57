#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>

#include "linreg/core/compiler.hpp"

namespace linreg::detail {

/// A borrowed matrix: all that the heavy code knows of its input, so that it compiles once per scalar type.
template <class T>
struct Strided {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_step = 1;     ///< Elements from one row to the next.
  Index column_step = 0;  ///< Elements from one column to the next.

  LINREG_INLINE T& operator()(Index i, Index j = 0) const { return data[i * row_step + j * column_step]; }

  [[nodiscard]] Strided transposed() const { return {data, columns, rows, column_step, row_step}; }
  [[nodiscard]] Strided middle_rows(Index first, Index count) const {
    return {moved(first * row_step), count, columns, row_step, column_step};
  }
  [[nodiscard]] Strided middle_columns(Index first, Index count) const {
    return {moved(first * column_step), rows, count, row_step, column_step};
  }

  /// An empty matrix may have no address to move from.
  [[nodiscard]] T* moved(Index elements) const { return data == nullptr ? nullptr : data + elements; }

  // NOLINTNEXTLINE(google-explicit-constructor): as T* converts to const T*.
  operator Strided<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, columns, row_step, column_step};
  }
};

template <class Scalar>
using View = Strided<const Scalar>;

/// Whether two views may share memory: the spans from their lowest to their highest element meet.
template <class Scalar>
bool overlap(View<Scalar> a, View<Scalar> b) {
  const auto span = [](View<Scalar> view) {
    const Index i = view.rows - 1;
    const Index j = view.columns - 1;
    return std::minmax({&view(0, 0), &view(i, 0), &view(0, j), &view(i, j)}, std::less<>{});
  };
  if (a.rows * a.columns == 0 || b.rows * b.columns == 0) return false;
  return std::less_equal<>{}(span(a).first, span(b).second) && std::less_equal<>{}(span(b).first, span(a).second);
}

template <class From, class To>
void copy_values(Strided<From> from, Strided<To> to) {
  for (Index j = 0; j < from.columns; ++j) {
    for (Index i = 0; i < from.rows; ++i) to(i, j) = static_cast<To>(from(i, j));
  }
}

}  // namespace linreg::detail
