#pragma once

// Checked reading of JSON, and the forms of numbers, lists and matrices in a model file.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/core/input.hpp"
#include "linreg/io/text.hpp"

namespace linreg::detail {

/// Files are written in the order that reads best. Reading uses sorted keys, whose search is not quadratic.
using JsonOut = nlohmann::ordered_json;

/// A value with its place in the document, for messages.
class JsonIn {
 public:
  explicit JsonIn(const nlohmann::json& value, const JsonIn* parent = nullptr, std::string key = "")
      : value_(&value), parent_(parent), key_(std::move(key)) {}

  [[noreturn]] void refuse(std::string_view rule) const {
    fail<FileError>(parent_ == nullptr ? "the document" : place(), rule);
  }

  [[nodiscard]] bool has(const char* key) const {
    return value_->is_object() && value_->contains(key) && !(*value_)[key].is_null();
  }

  /// The result must not outlive this.
  [[nodiscard]] JsonIn operator[](const char* key) const {
    if (!has(key)) refuse(join({"it must be an object with \"", key, "\""}));
    return JsonIn((*value_)[key], this, key);
  }

  [[nodiscard]] Index size() const {
    if (!value_->is_array()) refuse("it must be a list");
    return std::ssize(*value_);
  }

  /// The list of read(item).
  template <class Read>
  [[nodiscard]] auto each(const Read& read) const {
    std::vector<std::remove_cvref_t<std::invoke_result_t<Read, const JsonIn&>>> all;
    all.reserve(static_cast<std::size_t>(size()));
    for (Index k = 0; k < size(); ++k)
      all.push_back(std::invoke(read, JsonIn((*value_)[all.size()], this, std::to_string(k))));
    return all;
  }

  [[nodiscard]] double number() const {
    if (!value_->is_number()) refuse("it must be a number");
    return value_->get<double>();
  }

  [[nodiscard]] Index whole(double lowest, double highest) const {
    if (number() < lowest || number() > highest || number() != std::floor(number())) {
      refuse(join({"it must be a whole number from ", Text(lowest, 16), " to ", Text(highest, 16)}));
    }
    return static_cast<Index>(number());
  }
  [[nodiscard]] Index count() const {
    return whole(0, std::min(0x1p62, static_cast<double>(std::numeric_limits<Index>::max())));
  }

  [[nodiscard]] bool flag() const {
    if (!value_->is_boolean()) refuse("it must be true or false");
    return value_->get<bool>();
  }

  [[nodiscard]] const std::string& text() const {
    if (!value_->is_string()) refuse("it must be text");
    return value_->get_ref<const std::string&>();
  }

  /// The position of its text among the choices.
  template <class Enum = std::size_t>
  [[nodiscard]] Enum choice(const auto& choices) const {
    const auto found = std::ranges::find(choices, std::string_view(text()));
    if (found != std::end(choices)) return static_cast<Enum>(found - std::begin(choices));
    std::string known;
    for (const std::string_view one : choices) known += (known.empty() ? "" : " or ") + in_quotes(one);
    refuse(join({"it is ", in_quotes(text()), ", where ", known, " is needed"}));
  }
  void expect(std::string_view wanted) const { static_cast<void>(choice(std::array{wanted})); }

  [[nodiscard]] std::vector<double> numbers() const { return each(&JsonIn::number); }
  [[nodiscard]] Vector<double> vector() const {
    const std::vector<double> list = numbers();
    return Vector<double>::Map(list.data(), std::ssize(list));
  }

  /// A list of columns, each of `rows` numbers.
  [[nodiscard]] Matrix<double> columns(Index rows) const {
    const auto all = each([&](const JsonIn& column) {
      if (column.size() != rows) column.refuse(join({"it must have ", rows, " numbers"}));
      return column.vector();
    });
    Matrix<double> matrix(rows, std::ssize(all));
    for (Index j = 0; const Vector<double>& column : all) matrix.col(j++) = column;
    return matrix;
  }

 private:
  [[nodiscard]] std::string place() const { return parent_ == nullptr ? "" : parent_->place() + "/" + key_; }

  const nlohmann::json* value_;
  const JsonIn* parent_;
  std::string key_;
};

/// JSON has no infinity or NaN, and a file that cannot be loaded must not replace one that can.
inline JsonOut json_number(double value) {
  if (!is_finite(value)) fail<DataError>("save_model", "the model holds ", value, ", which a file cannot");
  return value;
}

inline JsonOut json_list(const auto& values, const auto& write) {
  JsonOut list = JsonOut::array();
  for (const auto& value : values) list.push_back(write(value));
  return list;
}

inline JsonOut json_numbers(const auto& values) { return json_list(values, json_number); }

inline JsonOut json_columns(const Matrix<double>& matrix) {
  JsonOut list = JsonOut::array();
  for (Index j = 0; j < matrix.cols(); ++j)
    list.push_back(json_numbers(std::span(matrix.data() + j * matrix.rows(), static_cast<std::size_t>(matrix.rows()))));
  return list;
}

/// How a type is stored: `static JsonOut write(const T&)` and `static T read(const JsonIn&)`.
template <class T>
struct Stored {
  static_assert(sizeof(T) == 0,
                "only linreg's own models, Moments and steps can be saved; a step that holds a function cannot");
};

template <class Scalar>
inline constexpr const char* scalar_name = std::same_as<Scalar, float> ? "float" : "double";

}  // namespace linreg::detail
