#pragma once

// What each of a file's columns is for.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "input.hpp"

namespace cli {

struct Roles {
  /// A text column with more levels is left out, unless it is asked for.
  static constexpr Index most_default_levels = 1000;

  Term target;
  Terms features;  ///< With no levels or products of `--degree` yet.
  std::string weights;
  std::string labels;  ///< The column of `--cluster` or `--by`.
  std::set<std::string> categorical;
  bool by_default = true;                       ///< Whether the features are all the other columns.
  std::map<std::string, std::string> left_out;  ///< With the reason for each.

  Roles(const FitOptions& options, Input& input) : by_default(options.features.empty()) {
    const ColumnNames& names = input.reader().names();
    const auto spelled = [&](const std::string& name) { return name.empty() ? name : names[names.index_of(name)]; };
    target = parse_term(options.target, names);
    weights = spelled(options.weights);
    labels = spelled(options.by.empty() ? options.cluster : options.by);
    for (const Index j : input.columns_in(options.categorical)) categorical.insert(names[j]);
    for (const std::string& list : options.features)
      std::ranges::move(parse_terms(list, names), std::back_inserter(features));
    for (Index j = 0; by_default && j < names.size(); ++j) {
      if (!essential(names[j])) features.push_back({{names[j]}});
    }
    std::set<std::string> dropped;
    for (const Index j : input.columns_in(options.drop)) dropped.insert(names[j]);
    remove([&](const std::string& column) { return dropped.contains(column); });
  }

  /// Whether a row is of no use without this column, however it is imputed.
  [[nodiscard]] bool essential(const std::string& column) const {
    return column == weights || column == labels || std::ranges::count(target, column, &Factor::column) > 0;
  }

  [[nodiscard]] std::set<std::string> feature_columns() const {
    std::set<std::string> columns;
    for (const Term& term : features) {
      for (const Factor& factor : term) columns.insert(factor.column);
    }
    return columns;
  }

  /// Has the reader take the columns in use, in the file's order. Labels are kept as they were written, since long
  /// numbers would merge as doubles.
  void choose(CsvReader& reader) const {
    const std::set<std::string> used = feature_columns();
    for (Index j = 0; j < reader.names().size(); ++j) {
      const std::string& name = reader.names()[j];
      if (!used.contains(name) && !essential(name)) continue;
      reader.choose(reader.names().index_of(name),
                    name == labels && only_labels() ? std::optional(ColumnKind::free_text) : std::nullopt);
      if (name == labels && only_labels()) {
        reader.copy(j);
      } else if (categorical.contains(name)) {
        reader.make_categorical(j);
      }
    }
  }

  /// Whether there is a column of labels that has no other use.
  [[nodiscard]] bool only_labels() const {
    return !labels.empty() && labels != weights && !feature_columns().contains(labels) &&
           std::ranges::count(target, labels, &Factor::column) == 0;
  }

  /// Leaves out the default features that the first rows show to be of no use.
  void leave_out(const Table& first_rows, CsvReader& reader) {
    for (Index j = 0; by_default && j < first_rows.values.cols(); ++j) {
      const std::string& name = first_rows.column(j).name;
      const std::string reason =
          essential(name) || categorical.contains(name) ? "" : fault_of(first_rows, j, reader.ended());
      if (reason.empty()) continue;
      left_out[name] = reason;
      reader.abandon(j);
    }
    remove([&](const std::string& column) { return left_out.contains(column); });
  }

 private:
  void remove(const auto& unwanted) {
    std::erase_if(features, [&](const Term& term) { return std::ranges::any_of(term, unwanted, &Factor::column); });
  }

  static bool names_identifier(const std::string& name) {
    const std::string last_word = detail::folded(name.substr(name.find_last_of(" _-.") + 1));
    return last_word == "id" || last_word == "nr" || name.ends_with("Id") || name.ends_with("ID") ||
           name == "Unnamed: 0";
  }

  static std::string fault_of(const Table& table, Index j, bool whole_file) {
    const Column& column = table.column(j);
    const Index levels = std::ssize(column.levels);
    if (column.kind == ColumnKind::free_text || levels > most_default_levels)
      return "it has over 1,000 different texts";
    const Index filled =
        table.values.col(j).unaryExpr([](double value) { return Index{detail::is_nan(value) ? 0 : 1}; }).sum();
    if (filled == 0) return whole_file ? "it is empty" : "";
    if (levels > 2 && (levels == filled || (levels > 20 && 2 * levels > filled))) {
      return join({"it has ", levels, " different texts in ", count_of(filled, "row"),
                   ", so it is taken as names or free text"});
    }
    if (column.kind != ColumnKind::number || !names_identifier(column.name)) return "";
    std::unordered_set<double> seen;
    for (const double value : table.values.col(j)) {
      if (!detail::is_nan(value) && (value != std::floor(value) || !seen.insert(value).second)) return "";
    }
    return "it is named as an identifier, and each row has another whole number";
  }
};

}  // namespace cli
