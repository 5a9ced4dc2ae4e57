#pragma once

// X coefficients + intercepts, a tile at a time.

#include <algorithm>

#include "linreg/kernels/products.hpp"
#include "linreg/moments/tiles.hpp"

namespace linreg::detail {

/// Explains a prediction that is not finite.
template <class Scalar>
[[noreturn]] void fail_prediction(const Dataset<Scalar>& data) {
  data.check_values();
  fail<DataError>(data.who, "a prediction overflows; X is too large for this model");
}

/// `coefficients` has contiguous columns, and `out` a row for each of the data's.
template <class Scalar>
void predict_rows(const Dataset<Scalar>& data, View<Scalar> coefficients, const Scalar* intercepts,
                  Strided<Scalar> out) {
  if (data.rows() == 0) return;
  auto tiling = Tiling::streaming<Scalar>(data.rows(), data.columns());
  tiling.tasks = task_count(data.rows() * (data.columns() + 1) * out.columns, tiling.tiles);
  for_each_tile<Scalar, Scalar>(data, tiling, [&](TileReader<Scalar, Scalar>& reader) {
    const Tile<Scalar> features = reader.features();
    // Rows that lie one after another are one stream, which the hardware prefetches better.
    const Lookahead next = data.X.row_step == 1 ? reader.next() : Lookahead{};
    const Strided<Scalar> rows = out.middle_rows(reader.first_row(), reader.rows());
    const bool in_place = rows.row_step == 1 && rows.rows == features.rows;
    for (Index t = 0; t < out.columns; ++t) {
      const Tile<Scalar> result = in_place ? Tile<Scalar>{&rows(0, t), rows.rows, 1} : reader.spare();
      const Scalar* factors = coefficients.middle_columns(t, 1).data;
      combine_columns(features, factors, intercepts[t], result, t == 0 ? next : Lookahead{});
      if (!all_finite(result)) fail_prediction(data);
      for (Index i = 0; !in_place && i < rows.rows; ++i) rows(i, t) = result.data[i];
    }
  });
}

}  // namespace linreg::detail
