#pragma once

// Features that are computed a tile at a time, and never stored.

#include <optional>

#include "linreg/core/callback.hpp"
#include "linreg/core/input.hpp"
#include "linreg/kernels/threads.hpp"
#include "linreg/kernels/tile.hpp"
#include "linreg/moments/centred_sums.hpp"

namespace linreg::detail {

/// A derived value, with the size of the numbers that it came from, in its own units. Rounding errors scale with
/// that size, which shifting hides.
struct Derived {
  double value = 0;
  double magnitude = 0;
};

template <class Scalar>
struct Dataset;

/// What passes need of a chain of column plans. It is abstract so that programs without one do not compile it.
template <class Scalar>
class Expansion {
 public:
  [[nodiscard]] virtual Index outputs() const = 0;
  [[nodiscard]] virtual Index scratch_columns() const = 0;

  /// Column j of the row whose inputs are input(0), input(1) ...
  [[nodiscard]] virtual Derived derive(Callback<double(Index)> input, Index j) const = 0;

  virtual void expand(Tile<double> inputs, Span window, Tile<double> scratch, Tile<double> out) const = 0;
  virtual void expand(Tile<double> inputs, Span window, Tile<Doubled> scratch, Tile<Doubled> out) const = 0;

  /// The sums in double of data that has all of these features, if their structure offers a shortcut.
  [[nodiscard]] virtual std::optional<CentredSums<double>> sum_by_structure(Dataset<Scalar> data,
                                                                            bool centre) const = 0;

 protected:
  Expansion() = default;
  Expansion(const Expansion&) = default;
  Expansion(Expansion&&) = default;
  Expansion& operator=(const Expansion&) = default;
  Expansion& operator=(Expansion&&) = default;
  ~Expansion() = default;
};

/// Stands for X in a call, and means X's expansion.
template <class Scalar>
struct Expanded {
  View<Scalar> X;
  const Expansion<Scalar>* expansion = nullptr;
};

template <class Scalar>
struct InputTraits<Expanded<Scalar>> {
  using Element = Scalar;
  static constexpr bool lazy = true;
};

}  // namespace linreg::detail
