#pragma once

// The rules for input, and the messages for breaking them.

#include <string>
#include <string_view>

#include "linreg/core/errors.hpp"
#include "linreg/core/floating.hpp"
#include "linreg/core/view.hpp"

namespace linreg::detail {

inline void check_setting(bool holds, std::string_view who, std::string_view name, double value,
                          std::string_view rule) {
  if (!is_finite(value) || !holds) fail<SettingError>(who, name, " is ", value, "; it must be ", rule);
}

inline void check_non_negative(std::string_view who, std::string_view name, double value) {
  check_setting(value >= 0, who, name, value, "finite and at least 0");
}

inline void check_has_rows(std::string_view who, std::string_view name, Index rows) {
  if (rows == 0) fail<ShapeError>(who, name, " has no rows; at least one is needed");
}

inline void check_same_rows(std::string_view who, std::string_view name, Index rows, std::string_view other,
                            Index expected) {
  if (rows != expected) {
    fail<ShapeError>(who, name, " has ", rows, " rows but ", other, " has ", expected,
                     "; each needs one row per sample");
  }
}

inline void check_columns(std::string_view who, std::string_view name, Index columns, Index expected) {
  if (columns != expected) {
    fail<ShapeError>(who, name, " has ", columns, columns == 1 ? " column" : " columns", " but must have ", expected,
                     "; rows are samples");
  }
}

inline void check_count(std::string_view who, std::string_view name, Index count, Index expected,
                        std::string_view each) {
  if (count != expected) {
    fail<ShapeError>(who, name, " has ", count, count == 1 ? " value" : " values", " but must have ", expected,
                     ", one for each ", each);
  }
}

template <class Scalar>
std::string position(std::string_view name, View<Scalar> view, Index i, Index j) {
  return view.columns == 1 && name != "X" ? join({name, "(", i, ")"}) : join({name, "(", i, ", ", j, ")"});
}

[[noreturn]] inline void fail_not_finite(std::string_view who, const std::string& place, double value) {
  fail<DataError>(
      who, place,
      is_nan(value) ? " is NaN; drop or fill missing values first" : " is infinite; every value must be finite");
}

/// Throws for the first NaN or infinity in a row that counts. This is slow: call it once a sum has shown one.
template <class Scalar>
void check_finite(std::string_view who, std::string_view name, View<Scalar> view, View<Scalar> weights = {}) {
  for (Index i = 0; i < view.rows; ++i) {
    if (weights.rows > 0 && weights(i) == 0) continue;
    for (Index j = 0; j < view.columns; ++j) {
      if (is_finite(view(i, j))) continue;
      fail_not_finite(who, position(name, view, i, j), view(i, j));
    }
  }
}

}  // namespace linreg::detail
