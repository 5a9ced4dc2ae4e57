#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "linreg/features/transformer.hpp"
#include "linreg/io/text.hpp"

namespace linreg {

/// Finds columns by name: exactly, or failing that in another letter case.
class ColumnNames {
 public:
  /// Errors begin with `who`, and end with `hint`.
  explicit ColumnNames(Names names = {}, std::string who = "Table", std::string hint = "")
      : names_(std::move(names)), who_(std::move(who)), hint_(std::move(hint)) {
    for (Index j = 0; j < size(); ++j) {
      for (auto [entry, fresh] : {exact_.emplace((*this)[j], j), folded_.emplace(detail::folded((*this)[j]), j)}) {
        if (!fresh) entry->second = several;
      }
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(names_); }
  [[nodiscard]] const std::string& operator[](Index j) const { return detail::name_at(names_, j); }
  [[nodiscard]] bool contains(std::string_view name) const { return folded_.contains(detail::folded(name)); }

  /// Throws, with the nearest match, unless exactly one column has the name.
  [[nodiscard]] Index index_of(std::string_view name) const {
    const auto exact = exact_.find(std::string(name));
    if (exact == exact_.end() && !contains(name)) fail_unknown(name);
    const Index found = exact != exact_.end() ? exact->second : folded_.at(detail::folded(name));
    if (found == several)
      detail::fail<SettingError>(who_, "several columns are named ", detail::in_quotes(name), "; rename all but one");
    return found;
  }

 private:
  static constexpr Index several = -1;

  [[noreturn]] void fail_unknown(std::string_view name) const {
    const std::string wanted = detail::folded(name);
    const auto distance = [&](const std::string& other) {
      return detail::edit_distance(wanted, detail::folded(other));
    };
    const auto nearest = std::ranges::min_element(names_, {}, distance);
    constexpr Index listed = 12;
    std::string known;
    for (Index j = 0; j < std::min(size(), listed); ++j) known += (j == 0 ? "" : ", ") + detail::in_quotes((*this)[j]);
    detail::fail<SettingError>(who_, "no column is named ", detail::in_quotes(name),
                               nearest == names_.end() ? "" : "; the nearest is " + detail::in_quotes(*nearest),
                               ". The columns are ", known, size() > listed ? " ..." : "", hint_);
  }

  Names names_;
  std::string who_;
  std::string hint_;
  std::unordered_map<std::string, Index> exact_;
  std::unordered_map<std::string, Index> folded_;
};

}  // namespace linreg
