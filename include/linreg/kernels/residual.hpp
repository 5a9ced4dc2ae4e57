#pragma once

// Residuals and their products with each column, at doubled precision, from doubles as they lie. With no framing
// and every sum started above its terms, it takes a third of the operations of the general kernels.

#include <algorithm>
#include <array>

#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

/// One target's fit: its residual is the sum of factor times value over the features and then y, plus a constant.
struct ResidualForm {
  const Doubled* factors = nullptr;
  const double* norms = nullptr;  ///< Of each column over all rows, or more.
  Doubled constant{};
  double bound = 0;  ///< Above twice any partial sum of a residual.
};

/// Writes the residuals of `Count` packs of rows, times their mask, and adds up their squares and themselves.
template <std::size_t Count, class Target>
LINREG_INLINE void find_residuals(const Tile<double>& X, const Tile<double>& y, const Tile<double>& mask,
                                  const ResidualForm& form, Index first, const Tile<Doubled>& out,
                                  Lanes<double, Target>& squares, Pair<Lanes<double, Target>>& total) {
  using P = Packs<Doubled, Target>;
  const auto row = [first](std::size_t k) LINREG_INLINE { return first + static_cast<Index>(k) * P::width; };
  const auto start = P::all({form.bound, 0});
  std::array<typename P::Pack, Count> sums;  // NOLINT(*-member-init)
  sums.fill(start);
  for (Index j = 0; j <= X.columns; ++j) {
    const auto factor = P::all(form.factors[j]);
    const Tile<double> column = j < X.columns ? X.middle_columns(j, 1) : y;
    LINREG_UNROLL
    for (std::size_t k = 0; k < Count; ++k) add_below(sums[k], column.load<Target>(row(k), 0), factor);
  }
  LINREG_UNROLL
  for (std::size_t k = 0; k < Count; ++k) {
    const auto present = mask.load<Target>(row(k), 0);
    const auto sum = typename P::Pack{pinned(sums[k].high - start.high), sums[k].low} + P::all(form.constant);
    const typename P::Pack residual{sum.high * present, sum.low * present};
    out.store(row(k), 0, residual);
    squares = multiply_add(residual.high, residual.high, squares);
    total = total + residual;
  }
}

/// Adds each feature's product with the residuals to `sums`, and the residuals' own sum after the target's place.
/// `mask` is 1 in the rows that exist and 0 in the others, and `spare` is one column.
template <std::same_as<double> Word>
void add_residual_products(Tile<Word> X, Tile<double> y, Tile<double> mask, const ResidualForm& form,
                           Tile<Doubled> spare, Doubled* sums, Lookahead next) {
  dispatch([&]<class Target>(Target) LINREG_INLINE {
    using P = Packs<Doubled, Target>;
    using Doubles = typename P::Words;
    constexpr std::size_t count = 4;  // Independent sums, to cover the latency of a multiply-add.
    constexpr auto step = static_cast<Index>(count);
    const Tile<double> features = X;
    const Tile<Doubled> residuals = spare;
    Rations rations(next, 2 * divide_up(features.columns, step));
    const Lookahead early = rations.take(divide_up(features.columns, step));
    Doubles squares{};
    typename P::Pack total{};
    Index row = 0;
    for (; row + step * P::width <= features.rows; row += step * P::width) {
      for (Index line = 0; line < step * P::width; line += rows_per_line<double>) early.fetch(row + line);
      find_residuals<count>(features, y, mask, form, row, residuals, squares, total);
    }
    for (; row < features.rows; row += P::width)
      find_residuals<1>(features, y, mask, form, row, residuals, squares, total);
    sums[features.columns + 1] = sums[features.columns + 1] + P::sum(total);

    // Tiny residuals have no square, and still need a start above them.
    const Doubles reach = Doubles::all(3) * square_root(squares) + Doubles::all(0x1p-500);
    for (Index j = 0; j < features.columns; j += step) {
      const Lookahead share = rations.take();
      const auto column = [&](std::size_t k)
                              LINREG_INLINE { return std::min(j + static_cast<Index>(k), features.columns - 1); };
      const auto start = [&](std::size_t k)
                             LINREG_INLINE { return pinned(reach * Doubles::all(form.norms[column(k)])); };
      std::array<typename P::Pack, count> packs;  // NOLINT(*-member-init)
      LINREG_UNROLL
      for (std::size_t k = 0; k < count; ++k) packs[k] = P::widened(start(k));
      for (Index i = 0; i < features.rows; i += P::width) {
        share.fetch(i);
        const auto residual = residuals.load<Target>(i, 0);
        LINREG_UNROLL
        for (std::size_t k = 0; k < count; ++k) add_below(packs[k], features.load<Target>(i, column(k)), residual);
      }
      LINREG_UNROLL
      for (std::size_t k = 0; k < count; ++k) packs[k].high = pinned(packs[k].high - start(k));
      const std::array<Doubled, count> totals = P::sum_each(packs);
      for (Index k = 0; k < std::min(step, features.columns - j); ++k)
        sums[j + k] = sums[j + k] + totals[static_cast<std::size_t>(k)];
    }
  });
}

}  // namespace linreg::detail
