#pragma once

// The passes that refinement makes: products of the data with residuals, a tile at a time.

#include <algorithm>
#include <concepts>
#include <type_traits>

#include "linreg/kernels/products.hpp"
#include "linreg/kernels/residual.hpp"
#include "linreg/moments/frames.hpp"

namespace linreg::detail {

template <class Real, class Scalar>
Tiling normal_tiling(const Dataset<Scalar>& data, Index vectors) {
  auto tiling = Tiling::streaming<Real>(data.rows(), data.columns());
  tiling.tasks = task_count(2 * data.rows() * data.columns() * vectors, tiling.tiles);
  return tiling;
}

/// Tᵀ T v for each column v of `vectors`, where read(reader, lookahead) gives the tiles of T.
/// adjust(reader, k, product) may read or change each tile of T v on the way.
template <class Scalar, class Real>
Grid<Real> normal_products(
    const Dataset<Scalar>& data, const Grid<Real>& vectors,
    std::type_identity_t<Callback<Tile<Real>(TileReader<Real, Scalar>&, Lookahead)>> read,
    std::type_identity_t<Callback<void(const TileReader<Real, Scalar>&, Index, Tile<Real>)>> adjust) {
  const auto add = [&](TileReader<Real, Scalar>& reader, Grid<Real>& sums) {
    Rations rations(reader.next(), 3);
    const Tile<Real> tile = read(reader, rations.take());
    for (Index k = 0; k < vectors.columns(); ++k) {
      combine_columns(tile, vectors.column(k), Real{}, reader.spare(), rations.take());
      adjust(reader, k, reader.spare());
      add_column_products(tile, reader.spare(), sums.column(k), rations.take());
    }
  };
  const Tiling tiling = normal_tiling<Real>(data, vectors.columns());
  return sum_over_tiles<Real, Scalar, Real>(data, tiling, vectors.rows(), vectors.columns(), add);
}

/// The same where T is the columns about the high parts of their means, in the units of the sums, and then ones.
template <class Scalar, class Total, class Real>
Grid<Real> centred_normal_products(const Dataset<Scalar>& data, const CentredSums<Total>& sums,
                                   const Grid<Real>& vectors) {
  const Frames frames = frames_at_means(sums.columns);
  const auto read = [&](TileReader<Real, Scalar>& reader, const Lookahead& next) {
    return reader.framed(frames.data(), next);
  };
  return normal_products(data, vectors, read, [](const auto&...) {});
}

/// For each target, the products of its residuals with the features, and then one place further on their sum.
template <std::same_as<double> Scalar>
Grid<Doubled> sum_residual_products(const Dataset<Scalar>& data, const Buffer<ResidualForm>& forms) {
  const auto add = [&](TileReader<double, Scalar>& reader, Grid<Doubled>& sums) {
    const Tile<double> X = reader.features();
    const Tile<double> Y = reader.targets();
    for (Index t = 0; t < forms.size(); ++t) {
      add_residual_products(X, Y.middle_columns(t, 1), reader.weights(), forms[t], reader.doubled_spare(),
                            sums.column(t), t == 0 ? reader.next() : Lookahead{});
    }
  };
  auto tiling = Tiling::streaming<double>(data.rows(), data.columns());
  tiling =
      Tiling::of(data.rows(), std::max(tiling.height, Index{256}), 2 * data.rows() * data.columns() * forms.size());
  return sum_over_tiles<double, Scalar, Doubled>(data, tiling, data.columns() + 1, forms.size(), add);
}

}  // namespace linreg::detail
