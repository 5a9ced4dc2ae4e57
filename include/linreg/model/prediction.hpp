#pragma once

// X coefficients + intercepts, a tile at a time.

#include "linreg/kernels/products.hpp"
#include "linreg/moments/tiles.hpp"

namespace linreg::detail {

/// Explains a prediction that is not finite.
template <class Data>
[[noreturn]] void fail_prediction(const Data& data) {
  data.check_values();
  fail<DataError>(data.who, "a prediction overflows; X is too large for this model");
}

/// Sums in Words. `coefficients` has contiguous columns, and `out` a row for each of the data's.
template <class Word, class Scalar>
void predict_rows(const Dataset<Scalar>& data, View<Word> coefficients, const Scalar* intercepts, Strided<Scalar> out) {
  if (data.rows() == 0) return;
  auto tiling = Tiling::streaming<Word>(data.rows(), data.columns());
  tiling.tasks = task_count(data.rows() * (data.columns() + 1) * out.columns, tiling.tiles);
  for_each_tile<Word, Scalar>(data, tiling, [&](TileReader<Word, Scalar>& reader) {
    const Tile<Word> features = reader.features();
    // Rows that lie one after another are one stream, which the hardware prefetches better.
    const Lookahead next = data.X.row_step == 1 ? reader.next() : Lookahead{};
    for (Index t = 0; t < out.columns; ++t) {
      const Word* factors = coefficients.middle_columns(t, 1).data;
      combine_columns<Word>(features, factors, intercepts[t], reader.spare(), t == 0 ? next : Lookahead{});
      if (!all_finite_as<Scalar>(reader.spare())) fail_prediction(data);
      store_tile(reader.spare(), out.middle_rows(reader.first_row(), reader.rows()).middle_columns(t, 1));
    }
  });
}

}  // namespace linreg::detail
