#pragma once

// Wide data seen from the side: the products of its centred, weighted rows with one another.

#include <algorithm>
#include <cmath>

#include "linreg/moments/sum_products.hpp"

namespace linreg::detail {

/// All columns share one unit, 2^exponent, since least norms and penalties are in the caller's units. Tiles hold
/// each row less the heaviest one; the rest of the centring is done on vectors and matrices of n entries a side.
template <class Scalar>
class CentredRows {
 public:
  /// The unit is kept large enough for a ridge penalty of `alpha` not to overflow in it.
  CentredRows(const Dataset<Scalar>& data, bool centre, double alpha)
      : data_(data),
        transposed_{data.who, data.X.transposed()},
        centre_(centre),
        reference_(data.weights.heaviest_row()),
        ranges_(column_ranges(data)),
        roots_(data.rows()) {
    check_gram_size(data.who, data.rows());
    double widest = 0;
    for (Index j = 0; j < data.features(); ++j) widest = std::max(widest, unscaled_width(j));
    exponent_ = widest > 0 ? exponent_of<Scalar>(widest) : 0;
    constexpr int headroom = 64;
    if (alpha > 0) exponent_ = std::max(exponent_, (exponent_of(alpha) - data.weights.exponent) / 2 - headroom);
    penalty_ = times_power_of_two(alpha, -data.weights.exponent - 2 * exponent_);
    frames_ = Frames(data.rows(), {exponent_, 0.0});
    for (Index j = 0; j < data.features(); ++j) {
      if (width(j) > 0) magnitude_ += square(times_power_of_two(ranges_[j].magnitude(), -exponent_));
    }
    magnitude_ = std::sqrt(magnitude_);
    for (Index i = 0; i < data.rows(); ++i) {
      const Doubled weight = as<Doubled>(data.weights.scaled(i));
      roots_[i] = weight.high > 0 ? square_root(weight) : Doubled{};
      total_weight_ = total_weight_ + weight;
    }
  }

  [[nodiscard]] const Dataset<Scalar>& data() const { return data_; }
  [[nodiscard]] const Dataset<Scalar>& transposed() const { return transposed_; }
  [[nodiscard]] int exponent() const { return exponent_; }
  [[nodiscard]] double penalty() const { return penalty_; }
  [[nodiscard]] const Doubled& root(Index i) const { return roots_[i]; }
  [[nodiscard]] const Doubled& total_weight() const { return total_weight_; }

  /// A bound on the norm of a row before centring, leaving out constant columns.
  [[nodiscard]] double magnitude() const { return magnitude_; }

  /// How far column j's values lie from its centre.
  [[nodiscard]] double width(Index j) const { return times_power_of_two(unscaled_width(j), -exponent_); }
  [[nodiscard]] double reference(Index j) const { return times_power_of_two(data_.value(reference_, j), -exponent_); }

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
    if (centre_) subtract_column(tile, reference_);
    for (Index i = 0; i < data_.rows(); ++i) {
      for (Index k = 0; !data_.weights.counts(i) && k < tile.rows; ++k) tile.set(k, i, Real{});
    }
    return tile;
  }

  /// Centres a value for each row, multiplies by the roots of the weights, and returns the mean that it took away.
  Doubled centre_and_weigh(Doubled* values) const {
    const Doubled base = centre_ ? values[reference_] : Doubled{};
    Doubled sum{};
    for (Index i = 0; centre_ && i < data_.rows(); ++i) sum = sum + weight(i) * (values[i] - base);
    const Doubled mean = base + sum / total_weight_;
    for (Index i = 0; i < data_.rows(); ++i) values[i] = roots_[i] * (values[i] - mean);
    return mean;
  }

  /// The transpose of `centre_and_weigh`: from factors of centred, weighted rows to factors of a tile's columns.
  template <class Real>
  void spread(const Doubled* factors, Real* out) const {
    Doubled sum{};
    for (Index i = 0; centre_ && i < data_.rows(); ++i) sum = sum + roots_[i] * factors[i];
    const Doubled share = sum / total_weight_;
    for (Index i = 0; i < data_.rows(); ++i) out[i] = as<Real>(roots_[i] * factors[i] - weight(i) * share);
  }

  /// The lower triangle of the products of the centred, weighted rows. Entry (i, j) is off by about the kernel's
  /// roundoff times noise_i noise_j.
  template <class Real>
  [[nodiscard]] Grid<TotalOf<Real>> products(Buffer<double>& noise) const {
    using Total = TotalOf<Real>;
    const Index n = data_.rows();
    const auto add = [&](TileReader<Real, Scalar>& reader, Grid<Total>& sums) {
      add_gram(read(reader), {sums.column(0), n}, reader.next());
    };
    Grid<Total> gram =
        sum_over_tiles<Real, Scalar, Total>(transposed_, gram_tiling<Real>(data_.features(), n), n, n, add);

    Buffer<Total> with_mean(n, Total{});
    Total mean_with_mean{};
    for (Index j = 0; centre_ && j < n; ++j) {
      for (Index i = 0; i < n; ++i) with_mean[j] = with_mean[j] + as<Total>(weight(i)) * gram.symmetric(i, j);
      with_mean[j] = with_mean[j] / as<Total>(total_weight_);
      mean_with_mean = mean_with_mean + as<Total>(weight(j) / total_weight_) * with_mean[j];
    }
    for (Index j = 0; j < n; ++j) {
      noise[j] = roots_[j].high * std::sqrt(as<double>(gram(j, j)) + std::abs(as<double>(mean_with_mean)));
      for (Index i = j; i < n; ++i) {
        const Total centred = (gram(i, j) - with_mean[i]) + (mean_with_mean - with_mean[j]);
        gram(i, j) = normalised(as<Total>(roots_[i]) * as<Total>(roots_[j]) * centred);
      }
    }
    return gram;
  }

 private:
  [[nodiscard]] Doubled weight(Index i) const { return as<Doubled>(data_.weights.scaled(i)); }

  [[nodiscard]] double unscaled_width(Index j) const {
    return centre_ ? ranges_[j].highest / 2 - ranges_[j].lowest / 2 : ranges_[j].magnitude();
  }

  Dataset<Scalar> data_;
  Dataset<Scalar> transposed_;
  bool centre_;
  Index reference_;
  Buffer<Range> ranges_;
  Buffer<Doubled> roots_;
  Frames frames_;
  int exponent_ = 0;
  double penalty_ = 0;
  double magnitude_ = 0;
  Doubled total_weight_{};
};

}  // namespace linreg::detail
