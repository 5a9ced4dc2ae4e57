#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/inference/uncertainty.hpp"
#include "linreg/io/dates.hpp"
#include "linreg/io/term_values.hpp"

namespace linreg {

/// A column that a model reads.
struct Variable {
  Column column;
  std::optional<double> fill{};  ///< Stands in for a missing value. For a category it is a level's position.
};

/// What the file that a model was fitted on suggests of the files to come.
struct Habits {
  Names na{};  ///< Words and numbers that stood for a missing value.
  bool decimal_commas = false;
  DateOrder dates = DateOrder::unknown;
};

/// A number, or the text of a level or a date.
class Value {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Value(detail::Number auto number) : value_(static_cast<double>(number)) {}
  Value(std::string text) : value_(std::move(text)) {}
  Value(const char* text) : value_(text) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const double* number() const { return std::get_if<double>(&value_); }
  [[nodiscard]] std::string text() const {
    return number() != nullptr ? detail::spell_exactly(*number()) : std::get<std::string>(value_);
  }

 private:
  std::variant<double, std::string> value_;
};

/// One sample: a value for each column's name.
using Record = std::map<std::string, Value, std::less<>>;

/// A linear model over named columns, as the linreg command saves it. Predictions are of `target()`, so they are on
/// the scale of its function if it has one.
class TableModel {
 public:
  /// The model has a coefficient for each term, and the terms use only the variables and their levels.
  TableModel(Term target, std::vector<Variable> variables, Terms terms, LinearModel<double> model,
             std::optional<Uncertainty> uncertainty = {}, Habits habits = {})
      : target_(std::move(target)),
        variables_(std::move(variables)),
        terms_(std::move(terms)),
        model_(std::move(model)),
        uncertainty_(std::move(uncertainty)),
        habits_(std::move(habits)) {
    detail::check_count(name, "coefficients", model_.features(), std::ssize(terms_), "term");
    if (uncertainty_) uncertainty_->check(name, model_.features());
    std::map<std::string_view, std::set<std::string_view>> known;
    for (const auto& [column, fill] : variables_) {
      const auto [entry, fresh] = known.try_emplace(column.name, column.levels.begin(), column.levels.end());
      const bool category = column.kind == ColumnKind::category;
      const bool fill_sound =
          !fill || (detail::is_finite(*fill) && (!category || (*fill >= 0 && *fill == std::floor(*fill) &&
                                                               *fill < static_cast<double>(column.levels.size()))));
      if (!fresh || entry->second.size() != column.levels.size() || !fill_sound || category == column.levels.empty() ||
          column.kind == ColumnKind::free_text) {
        detail::fail<DataError>(name, "column ", detail::in_quotes(column.name),
                                " is listed twice, or its levels or fill do not suit its kind");
      }
    }
    for (const Term& term : terms_) {
      for (const Factor& factor : term) {
        const auto entry = known.find(factor.column);
        if (entry != known.end() &&
            (factor.level ? entry->second.contains(*factor.level) && factor.function == Function::none
                          : entry->second.empty()))
          continue;
        detail::fail<DataError>(name, "the term ", detail::in_quotes(to_string(term)),
                                " uses a column or level that is not listed");
      }
    }
  }

  [[nodiscard]] const Term& target() const& { return target_; }
  [[nodiscard]] Term target() && { return std::move(target_); }
  [[nodiscard]] const std::vector<Variable>& variables() const& { return variables_; }
  [[nodiscard]] std::vector<Variable> variables() && { return std::move(variables_); }
  [[nodiscard]] const Terms& terms() const& { return terms_; }
  [[nodiscard]] Terms terms() && { return std::move(terms_); }
  [[nodiscard]] const LinearModel<double>& model() const& { return model_; }
  [[nodiscard]] LinearModel<double> model() && { return std::move(model_); }
  [[nodiscard]] const std::optional<Uncertainty>& uncertainty() const& { return uncertainty_; }
  [[nodiscard]] std::optional<Uncertainty> uncertainty() && { return std::move(uncertainty_); }

  [[nodiscard]] Habits habits() const { return habits_; }

  /// Throws for a value that is absent, an unknown level, or a number outside a function's domain. Other names are
  /// ignored.
  [[nodiscard]] double predict_one(const Record& record) const {
    const Table table = table_of(record);
    const double prediction = predict(table)(0);
    if (detail::is_nan(prediction)) detail::fail<DataError>(name, explain(table, 0));
    return prediction;
  }

  /// Columns are found by name. A row that has no prediction gets NaN, and `explain` says why.
  [[nodiscard]] Vector<double> predict(const Table& table) const { return evaluate(table, std::nullopt, false).fit; }

  /// For the mean of the target at each row. Throws unless the model has an uncertainty.
  [[nodiscard]] Intervals confidence_band(const Table& table, double level = 0.95) const {
    return evaluate(table, level, false);
  }

  /// For a new observation of weight 1.
  [[nodiscard]] Intervals prediction_band(const Table& table, double level = 0.95) const {
    return evaluate(table, level, true);
  }

  /// Why a row has no prediction.
  [[nodiscard]] std::string explain(const Table& table, Index row) const {
    const Table own = conformed(table);
    for (Index j = 0; j < own.values.cols(); ++j) {
      if (!detail::is_nan(own.values(row, j))) continue;
      const std::string text = table.text(row, table.index_of(own.column(j).name));
      const std::string column = "column " + detail::in_quotes(own.column(j).name);
      return text.empty() || own.column(j).kind != ColumnKind::category
                 ? column + " has no value"
                 : column + " has " + detail::in_quotes(text) + ", a level that the fit did not see";
    }
    const Matrix<double> values = TermValues(own, terms_).of({&row, 1});
    for (Index t = 0; const Term& term : terms_) {
      if (!detail::is_finite(values(0, t++))) return detail::in_quotes(to_string(term)) + " is not a finite number";
    }
    return "the prediction overflows";
  }

 private:
  static constexpr const char* name = "TableModel";

  [[nodiscard]] Table table_of(const Record& record) const {
    Table table{{}, Table::Values(1, std::ssize(variables_))};
    for (Index j = 0; const auto& [column, fill] : variables_) {
      Column& own = table.columns.emplace_back(Column{column.name, column.kind});
      double& value = table.values(0, j++) = detail::undefined;
      const auto found = record.find(column.name);
      if (found == record.end() || (found->second.number() != nullptr && detail::is_nan(*found->second.number())))
        continue;
      if (column.kind == ColumnKind::category) own.levels.push_back(found->second.text());
      value = column.kind == ColumnKind::category ? 0 : number_of(found->second, column);
    }
    return table;
  }

  static double number_of(const Value& value, const Column& column) {
    if (value.number() != nullptr) return *value.number();
    const bool date = column.kind == ColumnKind::date;
    const auto read =
        date ? detail::DateParser::parse(value.text(), DateOrder::day_first) : detail::plain_number(value.text());
    if (read && (!date || read == detail::DateParser::parse(value.text(), DateOrder::month_first))) return *read;
    detail::fail<DataError>(name, "column ", detail::in_quotes(column.name), " has ", detail::in_quotes(value.text()),
                            "; it must be ", date ? "a date such as 2024-01-31" : "a number");
  }

  static void check_kind(const Column& wanted, const Table& table, Index source) {
    const ColumnKind kind = table.column(source).kind;
    if (kind == wanted.kind) return;
    const auto refuse = [&](const char* why) {
      detail::fail<DataError>(name, "column ", detail::in_quotes(wanted.name), why);
    };
    if (wanted.kind == ColumnKind::category) refuse(" must be read as categorical, with at most 10,000 levels");
    if (kind == ColumnKind::category || kind == ColumnKind::free_text) refuse(" holds text where numbers are needed");
    if (table.values.col(source).unaryExpr(&detail::is_nan).all()) return;
    refuse(kind == ColumnKind::date ? " holds dates where numbers are needed"
                                    : " holds numbers where dates are needed");
  }

  /// The variables' columns with the model's levels, filled where they may be. An unknown level is NaN.
  [[nodiscard]] Table conformed(const Table& table) const {
    const ColumnNames names(table.names(), name);
    Table own{{}, Table::Values(table.rows(), std::ssize(variables_))};
    const std::vector<double> na_numbers = detail::numbers_among(habits_.na);
    for (Index j = 0; const auto& [column, fill] : variables_) {
      const Index source = names.index_of(column.name);
      const Column& given = table.column(source);
      const bool category = column.kind == ColumnKind::category;
      check_kind(column, table, source);
      std::vector<double> codes;
      for (const Index position : detail::positions_among(given.levels, column.levels)) {
        const bool missing = detail::is_missing_word(given.levels[codes.size()]);
        codes.push_back(position >= 0 ? static_cast<double>(position)
                                      : (missing ? fill : std::nullopt).value_or(detail::undefined));
      }
      own.columns.push_back(column);
      own.values.col(j++) =
          table.values.col(source).unaryExpr([&, stand_in = fill.value_or(detail::undefined)](double value) {
            if (detail::is_nan(value) || (!category && std::ranges::count(na_numbers, value) > 0)) return stand_in;
            return category ? codes[static_cast<std::size_t>(value)] : value;
          });
    }
    return own;
  }

  [[nodiscard]] Intervals evaluate(const Table& table, std::optional<double> level, bool with_error) const {
    if (level && !uncertainty_)
      detail::fail<SettingError>(
          name, "intervals need a least-squares fit with more rows than terms, and this model is not one");
    const Table own = conformed(table);
    const TermValues terms(own, terms_);
    const Rows all = RowSet(own.rows()).kept;
    Intervals result{Vector<double>(own.rows()), {}, {}};
    Vector<double> reach(level ? own.rows() : 0);
    const Index step = std::max(Index{1 << 18} / (terms.size() + 1), Index{1});  // Two megabytes of terms.
    for (Index first = 0; first < own.rows(); first += step) {
      const Index count = std::min(step, own.rows() - first);
      const Matrix<double> X =
          terms.of(std::span(all).subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count)));
      auto fit = result.fit.segment(first, count).setZero();
      for (Index t = 0; t < X.cols(); ++t) fit += X.col(t) * model_.coefficients()(t);
      for (Index i = 0; i < count; ++i) {
        fit(i) += model_.intercept();
        if (!detail::is_finite(fit(i)) || detail::is_nan(own.values.row(first + i).sum())) fit(i) = detail::undefined;
      }
      if (level && uncertainty_) reach.segment(first, count) = uncertainty_->reach(X, *level, with_error);
    }
    if (level) std::tie(result.lower, result.upper) = std::pair(result.fit - reach, result.fit + reach);
    return result;
  }

  Term target_;
  std::vector<Variable> variables_;
  Terms terms_;
  LinearModel<double> model_;
  std::optional<Uncertainty> uncertainty_;
  Habits habits_;
};

}  // namespace linreg
