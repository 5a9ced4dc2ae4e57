#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/core/errors.hpp"
#include "linreg/core/input.hpp"

namespace linreg {

namespace detail {

/// A user's text as it stands in a message.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  return join({"'", printable(text.substr(0, longest)), text.size() > longest ? "...'" : "'"});
}

}  // namespace detail

/// Named columns of numbers.
struct Table {
  std::vector<std::string> names;
  Matrix<double> values;  ///< A row for each sample and a column for each name.

  /// The position of the column with this name, or failing that of the only one that has it in another letter case.
  [[nodiscard]] Index index_of(std::string_view name) const {
    const auto matches = std::ranges::count(names, name);
    if (matches == 1) return std::ranges::find(names, name) - names.begin();
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    const auto alike = [&](std::string_view other) { return std::ranges::equal(other, name, {}, lower, lower); };
    if (std::ranges::count_if(names, alike) == 1) return std::ranges::find_if(names, alike) - names.begin();
    std::string known;
    for (const std::string& other : names) known += (known.empty() ? "" : ", ") + detail::in_quotes(other);
    detail::fail<SettingError>("Table", matches == 0 ? "no column is" : "several columns are", " named ",
                               detail::in_quotes(name), "; the columns are ", known);
  }

  /// Removes a column and returns it: what is left is X if this is y.
  Vector<double> take(std::string_view name) {
    const Index taken = index_of(name);
    Vector<double> column = values.col(taken);
    for (Index j = taken + 1; j < values.cols(); ++j) values.col(j - 1) = values.col(j);
    values.conservativeResize(Eigen::NoChange, values.cols() - 1);
    names.erase(names.begin() + taken);
    return column;
  }
};

}  // namespace linreg
