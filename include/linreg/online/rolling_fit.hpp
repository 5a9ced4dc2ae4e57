#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/input.hpp"
#include "linreg/core/status.hpp"

namespace linreg {
namespace detail {

/// A result that was not asked for is empty.
template <class Scalar>
struct WindowResults {
  Matrix<Scalar> coefficients;
  Vector<Scalar> intercepts;
  std::vector<Status> statuses;
  Matrix<Scalar> standard_errors;
  Vector<Scalar> r2;
  Vector<Scalar> predictions;
};

}  // namespace detail

/// A fit for each window. Row i of each result is for the window that ends at row i, and is NaN unless its status is
/// ok.
template <std::floating_point Scalar = double>
class RollingFit {
 public:
  explicit RollingFit(detail::WindowResults<Scalar> results) : all_(std::move(results)) {}

  [[nodiscard]] Index rows() const { return all_.intercepts.size(); }
  [[nodiscard]] Status status(Index row) const { return all_.statuses[static_cast<std::size_t>(row)]; }

  /// A column for each feature.
  [[nodiscard]] const Matrix<Scalar>& coefficients() const& { return all_.coefficients; }
  [[nodiscard]] Matrix<Scalar> coefficients() && { return std::move(all_.coefficients); }

  [[nodiscard]] const Vector<Scalar>& intercepts() const& { return all_.intercepts; }
  [[nodiscard]] Vector<Scalar> intercepts() && { return std::move(all_.intercepts); }

  /// The classical ones, as a Summary has them: the intercept's first, if there is one.
  [[nodiscard]] const Matrix<Scalar>& standard_errors() const& {
    return asked(all_.standard_errors, "standard_errors");
  }
  [[nodiscard]] Matrix<Scalar> standard_errors() && {
    return std::move(asked(all_.standard_errors, "standard_errors"));
  }

  /// Within the window. Without an intercept it is uncentred.
  [[nodiscard]] const Vector<Scalar>& r2() const& { return asked(all_.r2, "r2"); }
  [[nodiscard]] Vector<Scalar> r2() && { return std::move(asked(all_.r2, "r2")); }

  /// Entry i is for row i, from the window that ends at row i - 1.
  [[nodiscard]] const Vector<Scalar>& predictions() const& { return asked(all_.predictions, "predictions"); }
  [[nodiscard]] Vector<Scalar> predictions() && { return std::move(asked(all_.predictions, "predictions")); }

 private:
  template <class Values>
  static Values& asked(Values& values, std::string_view field) {
    if (values.rows() == 0) detail::fail<SettingError>("RollingRegression", field, " was not set, so the fit has none");
    return values;  // NOLINT(*-const-ref-from-parameter): it is always a member.
  }

  detail::WindowResults<Scalar> all_;
};

}  // namespace linreg
