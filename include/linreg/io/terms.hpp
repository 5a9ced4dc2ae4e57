#pragma once

// Terms of a model over named columns: reading them, spelling them, and making a term of each level and product.

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/core/callback.hpp"
#include "linreg/io/column_names.hpp"
#include "linreg/io/numbers.hpp"

namespace linreg {

enum class Function : std::uint8_t { none, log, sqrt };

/// A column's value or a function of it; or for a category, 1 in the rows of one level and 0 in the others.
struct Factor {
  std::string column;
  Function function = Function::none;
  std::optional<std::string> level{};

  auto operator<=>(const Factor&) const = default;
};

/// A product of factors.
using Term = std::vector<Factor>;
using Terms = std::vector<Term>;

/// The most terms that a model may have, and the highest power or degree in one.
inline constexpr Index most_terms = 1'000'000;
inline constexpr int highest_degree = 32;

inline constexpr std::array function_names{"none", "log", "sqrt"};

inline std::string_view to_string(Function function) { return function_names.at(static_cast<std::size_t>(function)); }

/// Such as `depth`, `log(carat)^2` and `cut=Good*depth`.
inline std::string to_string(const Term& term) {
  std::string name;
  for (auto factor = term.begin(); factor != term.end();) {
    const auto next = std::find_if(factor, term.end(), [&](const Factor& other) { return other != *factor; });
    name += factor == term.begin() ? "" : "*";
    name += factor->function == Function::none ? factor->column
                                               : detail::join({to_string(factor->function), "(", factor->column, ")"});
    if (factor->level) name += "=" + factor->level.value_or("");
    if (next - factor > 1) name += detail::join({"^", next - factor});
    factor = next;
  }
  return name;
}

namespace detail {

/// Splits text at a mark, except where the longer piece is whole(piece): a column's name may hold the mark.
inline std::vector<std::string_view> split_names(std::string_view text, char mark,
                                                 Callback<bool(std::string_view)> whole) {
  constexpr int most_marks = 8;
  std::vector<std::string_view> pieces;
  for (bool more = true; more;) {
    std::size_t length = std::min(text.find(mark), text.size());
    std::size_t longer = length;
    for (int k = 0; k < most_marks && longer < text.size(); ++k) {
      longer = std::min(text.find(mark, longer + 1), text.size());
      if (whole(trimmed(text.substr(0, longer)))) length = longer;
    }
    pieces.push_back(trimmed(text.substr(0, length)));
    more = length < text.size();
    text.remove_prefix(more ? length + 1 : length);
  }
  return pieces;
}

/// A factor as it was typed, with its power. Its column may not exist.
inline std::pair<Factor, int> typed_factor(std::string_view text, const ColumnNames& names) {
  int power = 1;
  if (const std::size_t caret = text.rfind('^'); caret != std::string_view::npos && !names.contains(text)) {
    const auto number = plain_number(trimmed(text.substr(caret + 1)));
    if (number && *number == std::floor(*number)) {
      power = static_cast<int>(std::clamp(*number, 0.0, 1e3));
      text = trimmed(text.substr(0, caret));
    }
  }
  for (const Function function : {Function::log, Function::sqrt}) {
    const std::size_t open = to_string(function).size();
    if (names.contains(text) || !text.ends_with(')') || !folded(text).starts_with(join({to_string(function), "("})))
      continue;
    return {{std::string(trimmed(text.substr(open + 1, text.size() - open - 2))), function}, power};
  }
  return {{std::string(text)}, power};
}

inline bool is_factor(std::string_view text, const ColumnNames& names) {
  return names.contains(typed_factor(text, names).first.column);
}

inline std::vector<std::string_view> split_factors(std::string_view text, const ColumnNames& names) {
  return split_names(text, '*', [&](std::string_view piece) { return is_factor(piece, names); });
}

/// What terms that differ only in the order of their factors have in common.
inline Term canonical(Term term) {
  std::ranges::sort(term);
  return term;
}

inline void check_term_count(double count) {
  if (count <= most_terms) return;
  fail<LimitError>("terms", "the model would have more than ", grouped(most_terms),
                   " terms, which is the limit; lower the degree or choose columns");
}

}  // namespace detail

/// Reads `price`, `log(price)`, `sqrt(area)`, `depth*table` or `age^2`. A column's exact name always wins.
inline Term parse_term(std::string_view text, const ColumnNames& names) {
  Term term;
  for (const std::string_view piece : detail::split_factors(detail::trimmed(text), names)) {
    auto [factor, power] = detail::typed_factor(piece, names);
    factor.column = names[names.index_of(factor.column)];
    if (power < 1 || power > highest_degree) {
      detail::fail<SettingError>("terms", "the power in ", detail::in_quotes(piece), " must be from 1 to ",
                                 highest_degree);
    }
    term.insert(term.end(), static_cast<std::size_t>(power), factor);
  }
  return term;
}

/// Reads terms that are separated by commas.
inline Terms parse_terms(std::string_view text, const ColumnNames& names) {
  const auto known = [&](std::string_view piece) { return detail::is_factor(piece, names); };
  const auto whole = [&](std::string_view piece) {
    return std::ranges::all_of(detail::split_factors(piece, names), known);
  };
  Terms terms;
  for (const std::string_view piece : detail::split_names(text, ',', whole)) {
    if (!piece.empty()) terms.push_back(parse_term(piece, names));
  }
  return terms;
}

/// Splits a list of columns' names at its commas.
inline Names parse_names(std::string_view text, const ColumnNames& names) {
  Names all;
  for (const std::string_view piece :
       detail::split_names(text, ',', [&](std::string_view name) { return names.contains(name); })) {
    if (!piece.empty()) all.emplace_back(piece);
  }
  return all;
}

/// Each category's sorted levels, by its name.
using Levels = std::map<std::string, Names, std::less<>>;

/// Every product of up to `degree` of the terms, once, apart from those that hold a category twice.
inline Terms products_of(const Terms& terms, int degree, const Levels& categories) {
  detail::check_setting(degree >= 1 && degree <= highest_degree, "terms", "the degree", degree,
                        detail::join({"from 1 to ", highest_degree}));
  double count = 1;
  for (int d = 1; d <= degree; ++d) count *= (static_cast<double>(terms.size()) + d) / d;
  detail::check_term_count(count - 1);
  Terms all;
  std::set<Term> seen;
  std::vector<std::pair<Term, std::size_t>> shorter{{{}, 0}};  // With the position of the last term in each.
  for (int d = 1; d <= degree; ++d) {
    for (const auto& [start, first] : std::exchange(shorter, {})) {
      for (std::size_t k = first; k < terms.size(); ++k) {
        Term product = start;
        product.insert(product.end(), terms[k].begin(), terms[k].end());
        const auto repeats = [&](const Factor& factor) {
          return categories.contains(factor.column) && std::ranges::count(product, factor) > 1;
        };
        if (d > 1 && std::ranges::any_of(product, repeats)) continue;
        if (seen.insert(detail::canonical(product)).second) all.push_back(product);
        if (d < degree) shorter.emplace_back(std::move(product), k);
      }
    }
  }
  return all;
}

/// Which levels get a term.
enum class Coding : std::uint8_t {
  with_intercept,     ///< As in R: the first is left out wherever the model has the term without that category.
  without_intercept,  ///< The same, but the first category that stands alone takes the intercept's place.
  every_level,
};

/// Replaces each term that holds categories with one for each combination of their levels.
inline Terms with_levels(const Terms& terms, const Levels& categories, Coding coding) {
  std::set<Term> present;
  for (const Term& term : terms) present.insert(detail::canonical(term));
  if (coding == Coding::with_intercept) present.emplace();
  Terms all;
  for (const Term& term : terms) {
    Terms made{term};
    for (std::size_t k = 0; k < term.size(); ++k) {
      const auto category = categories.find(term[k].column);
      if (category == categories.end()) continue;
      Term margin = term;
      margin.erase(margin.begin() + static_cast<Index>(k));
      const bool has_reference = coding != Coding::every_level && present.contains(detail::canonical(margin));
      if (margin.empty()) present.emplace();
      detail::check_term_count(static_cast<double>(all.size() + made.size() * category->second.size()));
      for (Term& partial : std::exchange(made, {})) {
        for (std::size_t level = has_reference ? 1 : 0; level < category->second.size(); ++level) {
          partial[k].level = category->second[level];
          made.push_back(partial);
        }
      }
    }
    all.insert(all.end(), made.begin(), made.end());
  }
  return all;
}

}  // namespace linreg
