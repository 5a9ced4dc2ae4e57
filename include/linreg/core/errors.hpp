#pragma once

#include <concepts>
#include <exception>
#include <stdexcept>
#include <string_view>

#include "linreg/core/messages.hpp"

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

namespace detail {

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
