#pragma once

// Stores a Dataset's features, for callers who ask for them and solvers that cannot do without.

#include <algorithm>

#include "linreg/core/memory.hpp"
#include "linreg/kernels/column_statistics.hpp"
#include "linreg/moments/tiles.hpp"

namespace linreg::detail {

/// Writes the features to `out`, which may be X itself if each depends on its own position only. Returns whether
/// all that it wrote is finite.
template <class Scalar>
bool write_features(const Dataset<Scalar>& data, Strided<Scalar> out) {
  if (data.rows() == 0) return true;
  const auto write = [&](TileReader<double, Scalar>& reader, Grid<Index>& faults) {
    const Tile<double> tile = reader.features();
    const Strided<Scalar> rows = out.middle_rows(reader.first_row(), reader.rows());
    if (!all_finite_as<Scalar>(tile)) ++faults(0, 0);
    store_tile(tile, rows);
  };
  // Long runs of each column suit writing, even when they leave the first-level cache.
  const Index lines = std::clamp((Index{1} << 12) / std::max(data.features(), Index{1}), Index{4}, Index{128});
  const auto tiling = Tiling::of(data.rows(), lines * rows_per_line<double>, data.rows() * data.features());
  return sum_over_tiles<double, Scalar, Index>(data, tiling, 1, 1, write)(0, 0) == 0;
}

/// The features as a matrix, whether they are finite or not.
template <class Scalar>
Matrix<Scalar> stored_features(const Dataset<Scalar>& data) {
  Matrix<Scalar> features = allocate_matrix<Scalar>(data.who, data.rows(), data.features());
  write_features(data, strided(features));
  return features;
}

/// The features as a matrix. Throws if one is not finite.
template <class Scalar>
Matrix<Scalar> checked_features(const Dataset<Scalar>& data) {
  Matrix<Scalar> features = allocate_matrix<Scalar>(data.who, data.rows(), data.features());
  if (!write_features(data, strided(features))) data.check_values();
  return features;
}

}  // namespace linreg::detail
