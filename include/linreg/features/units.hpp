#pragma once

// What scalers did to each column, followed through a pipeline so that a model can be restated without them.

#include <utility>
#include <vector>

#include "linreg/core/errors.hpp"

namespace linreg::detail {

/// A column, as a constant plus multiples of the columns that the same steps would give without their scalers.
struct Mixture {
  double constant = 0;
  std::vector<std::pair<Index, double>> terms;

  bool operator==(const Mixture&) const = default;
};

/// A Mixture for each column. Those that were never set are unscaled.
class Units {
 public:
  [[nodiscard]] Index size() const { return std::ssize(columns_); }

  [[nodiscard]] Mixture operator[](Index j) const {
    return j < size() ? columns_[static_cast<std::size_t>(j)] : unscaled(j);
  }

  void set(Index j, Mixture mixture) {
    while (size() <= j) columns_.push_back(unscaled(size()));
    columns_[static_cast<std::size_t>(j)] = std::move(mixture);
  }

  /// Column j, for a step that can carry a shift and a scale through but no mixing of columns.
  [[nodiscard]] Mixture affine(Index j) const {
    Mixture mixture = (*this)[j];
    if (mixture.terms.size() != 1 || mixture.terms[0].first != j) fail_to_undo();
    return mixture;
  }

  /// For a step that no scaling can be carried through.
  void require_unscaled() const {
    for (Index j = 0; j < size(); ++j) {
      if ((*this)[j] != unscaled(j)) fail_to_undo();
    }
  }

  [[noreturn]] static void fail_to_undo() {
    fail<SettingError>("unscaled_model", "a step after a scaler makes the model nonlinear in the unscaled columns; ",
                       "put the scaler after that step, or use model()");
  }

 private:
  static Mixture unscaled(Index j) { return {0, {{j, 1.0}}}; }

  std::vector<Mixture> columns_;
};

/// The units of a fitted step's outputs.
template <class Fitted>
Units trace_units(const Fitted& step, const Units& inputs) {
  if constexpr (requires { step.trace(inputs); }) {
    return step.trace(inputs);
  } else {
    inputs.require_unscaled();
    return {};
  }
}

}  // namespace linreg::detail
