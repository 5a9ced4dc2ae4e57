#pragma once

// Failure without exceptions: for the try_ forms, and for one window or group among many.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace linreg {

enum class Status : std::uint8_t {
  ok,
  wrong_shape,      ///< The sizes of the arguments do not fit together.
  not_finite,       ///< A value or a weight is NaN or infinite.
  negative_weight,  ///< A weight is below 0.
  bad_setting,      ///< A field of the estimator is out of range.
  too_few_rows,     ///< Too few rows have a positive weight.
  overflow,         ///< A coefficient is too large for the scalar type.
  failed,           ///< The estimator threw an Error.
};

inline std::string_view to_string(Status status) {
  constexpr std::array names{"ok",          "wrong shape",  "not finite", "negative weight",
                             "bad setting", "too few rows", "overflow",   "failed"};
  return names[static_cast<std::size_t>(status)];
}

/// A value, or the reason that there is none. As with std::optional, test it before using `*` or `->`.
template <class T>
class [[nodiscard]] Result {
 public:
  // NOLINTBEGIN(google-explicit-constructor, *-optional-access)
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) : status_(failure) {}

  [[nodiscard]] Status status() const { return status_; }
  explicit operator bool() const { return value_.has_value(); }

  const T& operator*() const& { return *value_; }
  T operator*() && { return *std::move(value_); }
  const T* operator->() const { return &*value_; }
  T& operator*() & { return *value_; }
  T* operator->() { return &*value_; }
  // NOLINTEND(google-explicit-constructor, *-optional-access)

 private:
  std::optional<T> value_;
  Status status_ = Status::ok;
};

}  // namespace linreg
