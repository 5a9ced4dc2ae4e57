#pragma once

// Wide data seen from the side: the products of its centred, weighted rows with one another.

#include <algorithm>
#include <cmath>

#include "linreg/moments/row_centring.hpp"
#include "linreg/moments/sum_products.hpp"

namespace linreg::detail {

/// All columns share one unit, 2^exponent, since least norms and penalties are in the caller's units. Tiles hold
/// each row less the heaviest one; the rest of the centring is done on vectors and matrices of n entries a side.
template <class Scalar>
class CentredRows {
 public:
  /// The unit is kept large enough for a ridge penalty of up to `alpha` not to overflow in it.
  CentredRows(const Dataset<Scalar>& data, bool centre, double alpha)
      : data_(data),
        transposed_{data.who, data.X.transposed()},
        centring_(data.weights, data.rows(), centre),
        ranges_(column_ranges(data)) {
    check_gram_size(data.who, data.rows());
    double widest = 0;
    for (Index j = 0; j < data.features(); ++j) widest = std::max(widest, unscaled_width(j));
    exponent_ = widest > 0 ? exponent_of<Scalar>(widest) : 0;
    if (alpha > 0) exponent_ = std::max(exponent_, lowest_exponent_for(alpha, data.weights.exponent));
    frames_ = Frames(data.rows(), {exponent_, 0.0});
    for (Index j = 0; j < data.features(); ++j) {
      if (width(j) > 0) magnitude_ += square(times_power_of_two(ranges_[j].magnitude(), -exponent_));
    }
    magnitude_ = std::sqrt(magnitude_);
  }

  [[nodiscard]] const Dataset<Scalar>& data() const { return data_; }
  [[nodiscard]] const Dataset<Scalar>& transposed() const { return transposed_; }
  [[nodiscard]] int exponent() const { return exponent_; }
  [[nodiscard]] double penalty(double alpha) const {
    return times_power_of_two(alpha, -data_.weights.exponent - 2 * exponent_);
  }
  [[nodiscard]] const RowCentring& centring() const { return centring_; }

  /// A bound on the norm of a row before centring, leaving out constant columns.
  [[nodiscard]] double magnitude() const { return magnitude_; }

  /// How far column j's values lie from its centre.
  [[nodiscard]] double width(Index j) const { return times_power_of_two(unscaled_width(j), -exponent_); }
  [[nodiscard]] double reference(Index j) const {
    return times_power_of_two(data_.value(centring_.reference(), j), -exponent_);
  }

  [[nodiscard]] int target_exponent(Index t) const { return exponent_of(ranges_[data_.features() + t].magnitude()); }
  [[nodiscard]] double target(Index i, Index t) const {
    return data_.weights.counts(i) ? times_power_of_two(data_.Y(i, t), -target_exponent(t)) : 0;
  }

  /// Whether some column is so small that it comes near the rounding of the others.
  [[nodiscard]] bool hides_columns() const {
    constexpr double margin = 256;
    for (Index j = 0; j < data_.features(); ++j) {
      if (unscaled_width(j) > 0 && !(width(j) > margin * epsilon<Scalar> * magnitude_)) return true;
    }
    return false;
  }

  /// A tile of `transposed()`, with a column for each row of the data.
  template <class Real>
  [[nodiscard]] Tile<Real> read(TileReader<Real, Scalar>& reader, const Lookahead& next = {}) const {
    const Tile<Real> tile = reader.framed(frames_.data(), next).middle_columns(0, data_.rows());
    if (centring_.centres()) subtract_column(tile, centring_.reference());
    for (Index i = 0; i < data_.rows(); ++i) {
      for (Index k = 0; !data_.weights.counts(i) && k < tile.rows; ++k) tile.set(k, i, Real{});
    }
    return tile;
  }

  template <class Real>
  [[nodiscard]] RowProducts<TotalOf<Real>> products() const {
    using Total = TotalOf<Real>;
    const Index n = data_.rows();
    const auto add = [&](TileReader<Real, Scalar>& reader, Grid<Total>& sums) {
      add_gram(read(reader), {sums.column(0), n}, reader.next());
    };
    return {sum_over_tiles<Real, Scalar, Total>(transposed_, gram_tiling<Real>(data_.features(), n), n, n, add),
            centring_};
  }

 private:
  [[nodiscard]] double unscaled_width(Index j) const {
    return centring_.centres() ? ranges_[j].highest / 2 - ranges_[j].lowest / 2 : ranges_[j].magnitude();
  }

  Dataset<Scalar> data_;
  Dataset<Scalar> transposed_;
  RowCentring centring_;
  Buffer<Range> ranges_;
  Frames frames_;
  int exponent_ = 0;
  double magnitude_ = 0;
};

}  // namespace linreg::detail
