#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <exception>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/core/floating.hpp"

namespace linreg {

/// The base of everything that linreg throws. A message says what is wrong, where, and what to do.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The sizes of the arguments do not fit together, or there are no rows.
struct ShapeError : Error {
  using Error::Error;
};

/// A value in the data breaks a rule: NaN, infinity, a negative weight.
struct DataError : Error {
  using Error::Error;
};

/// A field of an estimator or another setting is out of range.
struct SettingError : Error {
  using Error::Error;
};

/// The job is past a stated limit, and was refused before it began.
struct LimitError : Error {
  using Error::Error;
};

/// An iterative fit could not reach its answer.
struct ConvergenceError : Error {
  using Error::Error;
};

/// A file cannot be read, or what it holds cannot be understood.
struct FileError : Error {
  using Error::Error;
};

/// A user's text with its control characters replaced, so that a terminal only shows it.
inline std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, '?');
  for (std::size_t at = shown.find('\xC2'); at != std::string::npos; at = shown.find('\xC2', at + 1)) {
    if (static_cast<unsigned char>(shown[at + 1]) >> 5U == 4) shown.replace(at, 2, "??");  // U+0080 to U+009F.
  }
  return shown;
}

namespace detail {

/// One piece of a message: words or a number.
class Text {
 public:
  // NOLINTBEGIN(google-explicit-constructor): messages are written as lists of mixed pieces.
  Text(const char* words) : text_(words) {}
  Text(std::string_view words) : text_(words) {}
  Text(std::string words) : text_(std::move(words)) {}
  Text(std::integral auto number) : text_(std::to_string(number)) {}
  Text(double number, int digits = 6) : text_(spell(number, digits)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const std::string& string() const { return text_; }

 private:
  static std::string spell(double number, int digits) {
    if (is_nan(number)) return "NaN";
    std::array<char, 32> letters{};
    char* first = letters.data();
    return {first, std::to_chars(first, first + letters.size(), number, std::chars_format::general, digits).ptr};
  }

  std::string text_;
};

inline std::string join(std::initializer_list<Text> pieces) {
  std::string joined;
  for (const Text& piece : pieces) joined += piece.string();
  return joined;
}

/// The shortest text that reads back as this number. A whole one of up to 15 digits has no exponent.
inline std::string spell_exactly(double value) {
  if (std::abs(value) < 1e15 && value == std::floor(value)) return std::to_string(static_cast<long long>(value));
  std::array<char, 32> letters{};
  return {letters.data(), std::to_chars(letters.data(), letters.data() + letters.size(), value).ptr};
}

/// A count with its thousands apart, while a double holds it exactly.
inline std::string grouped(double count) {
  if (!(count < 0x1p53)) return Text(count).string();
  const auto whole = static_cast<long long>(count);
  if (whole < 1000) return std::to_string(whole);
  return join({grouped(std::floor(count / 1000)), ",", std::to_string(1000 + whole % 1000).substr(1)});
}

/// Every throw in the library goes through here. Without exceptions it is what an uncaught one would be.
template <std::derived_from<Error> Kind>
[[noreturn]] void raise([[maybe_unused]] const Kind& error) {
#ifdef __cpp_exceptions
  throw error;  // NOLINT(misc-throw-by-value-catch-by-reference)
#else
  std::terminate();
#endif
}

/// Calls work(), and returns whatever it threw.
template <class Work>
std::exception_ptr failure_of(const Work& work) noexcept {
#ifdef __cpp_exceptions
  try {
    work();
  } catch (...) {
    return std::current_exception();
  }
#else
  work();
#endif
  return nullptr;
}

/// Throws "who: pieces...".
template <std::derived_from<Error> Kind, class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view who, const Pieces&... pieces) {
  raise(Kind(join({who, ": ", pieces...})));
}

}  // namespace detail
}  // namespace linreg
