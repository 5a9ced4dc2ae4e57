#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "linreg/core/buffer.hpp"
#include "linreg/core/doubled.hpp"
#include "linreg/moments/triangle.hpp"

namespace linreg::detail {

/// The error of a sum of products that the kernels made at this precision on tiles of `gram_tiling`, relative to the
/// norms of its two columns. It is the most that structured data was seen to cause, several times what random data
/// does.
template <class Real>
inline constexpr double kernel_roundoff = 2 * epsilon<Real>;
template <>
inline constexpr double kernel_roundoff<double> = 4 * epsilon<double>;
template <>
inline constexpr double kernel_roundoff<Doubled> = 0x1p-101;

/// The lowest exponent of a column's units in which a penalty of alpha is far from overflowing.
inline int lowest_exponent_for(double alpha, int weight_exponent) {
  constexpr int headroom = 64;
  return (exponent_of(alpha) - weight_exponent) / 2 - headroom;
}

/// One column of CentredSums, in units of 2^exponent.
struct ColumnMoments {
  int exponent = 0;
  Doubled mean{};
  double origin = 0;  ///< For a derived column, the typical size of what it came from.
  double gross = 0;   ///< The squares that were summed before centring: the size that rounding errors scale with.
};

/// Weighted means and centred cross-products of the features and then the targets. Weights are in units of
/// 2^weight_exponent and columns in their own, so that nothing here overflows.
template <class Real, Index Room = any_size>
struct CentredSums {
  std::int64_t rows = 0;  ///< Those of positive weight.
  Index features = 0;
  Real weight{};
  int weight_exponent = 0;
  double roundoff = 0;  ///< products(i, j) is off by about this times sqrt(gross_i gross_j).
  BufferFor<ColumnMoments, Room> columns;
  Grid<Real, Room> products;  ///< The lower triangle; it may have more rows and columns than are used.

  /// The sums of no rows, in the smallest units.
  static CentredSums none(Index features, Index targets) {
    constexpr int lowest = -exponent_limit<double>;
    const Index size = features + targets;
    return {0,           features, {}, lowest, kernel_roundoff<Real>, BufferFor<ColumnMoments, Room>(size, {lowest}),
            {size, size}};
  }

  /// The same sums at another precision, for solvers that take any size.
  template <class To>
  [[nodiscard]] CentredSums<To> converted() const {
    const auto entry = [&](Index i, Index j) { return as<To>(products(i, j)); };
    CentredSums<To> sums{rows,
                         features,
                         as<To>(weight),
                         weight_exponent,
                         std::max(roundoff, kernel_roundoff<To>),
                         {size(), {}},
                         lower_triangle<To>(size(), entry)};
    std::copy_n(columns.data(), size(), sums.columns.data());
    return sums;
  }

  [[nodiscard]] Index size() const { return Room == any_size ? columns.size() : Room; }
  [[nodiscard]] Index targets() const { return size() - features; }

  /// The norm of a column before centring.
  [[nodiscard]] double uncentred_norm(Index j) const {
    const double offset = std::max(std::abs(columns[j].mean.high), columns[j].origin);
    return std::sqrt(std::max(as<double>(products(j, j)), 0.0) + as<double>(weight) * square(offset));
  }

  /// The centred sum of squares of a combination of columns, given as (column, factor) pairs.
  [[nodiscard]] Real squares_of(std::span<const std::pair<Index, double>> terms) const {
    Real squares{};
    for (auto term = terms.begin(); term != terms.end(); ++term) {
      const auto [j, factor] = *term;
      Real across{};
      for (auto earlier = terms.begin(); earlier != term; ++earlier)
        across = across + products.symmetric(earlier->first, j) * as<Real>(earlier->second);
      squares = squares + as<Real>(factor) * (across + across + products(j, j) * as<Real>(factor));
    }
    return squares;
  }

  /// Whether the first target's residual squares under these slopes are known to a relative tolerance. As a difference
  /// of sums, they keep only the digits that the fit does not cancel.
  [[nodiscard]] bool resolves(double residual_squares, const auto& slopes, double tolerance) const {
    double gross = columns[features].gross;
    for (Index j = 0; j < features; ++j) gross += columns[j].gross * square(as<double>(slopes[j]));
    return residual_squares * tolerance >= roundoff * gross;
  }

  /// Moves column j to larger units.
  void raise_exponent(Index j, int exponent) {
    if (exponent > columns[j].exponent) set_exponent(j, exponent);
  }

  /// Makes these the centred sums of (column j - shift) / scale, unless that would leave a Scalar's range.
  template <class Scalar>
  [[nodiscard]] bool rescale(Index j, double shift, double scale) {
    const ColumnMoments old = columns[j];
    const int exponent = old.exponent - exponent_of(scale);
    const double offset = times_power_of_two(shift, -old.exponent);
    if (std::abs(exponent) > exponent_limit<Scalar> || exponent_of(offset) > mantissa_bits) return false;
    const double rest = times_power_of_two(scale, -exponent_of(scale));
    columns[j] = {exponent, (old.mean - as<Doubled>(offset)) / as<Doubled>(rest), 0, old.gross / square(rest)};
    change_column(j, [rest](const Real& value) { return value / as<Real>(rest); });
    return true;
  }

  /// products += factor v vᵀ.
  void add_outer_product(const Real& factor, const BufferFor<Real, Room>& v) {
    for (Index j = 0; j < size(); ++j) {
      const Real scaled = factor * v[j];
      for (Index i = j; i < size(); ++i) products(i, j) = products(i, j) + scaled * v[i];
    }
  }

  /// Takes in other rows.
  CentredSums& operator+=(CentredSums other) {
    if (other.rows == 0) return *this;
    if (rows == 0) return *this = std::move(other);
    set_weight_exponent(std::max(weight_exponent, other.weight_exponent));
    other.set_weight_exponent(weight_exponent);
    for (Index j = 0; j < size(); ++j) {
      raise_exponent(j, other.columns[j].exponent);
      other.raise_exponent(j, columns[j].exponent);
      columns[j].origin = std::max(columns[j].origin, other.columns[j].origin);
      columns[j].gross += other.columns[j].gross;
    }
    for (Index j = 0; j < size(); ++j) {
      for (Index i = j; i < size(); ++i) products(i, j) = products(i, j) + other.products(i, j);
    }
    rows += other.rows;
    roundoff = std::max(roundoff, other.roundoff);
    add_point(other.weight, [&](Index j) { return other.columns[j].mean; });
    return *this;
  }

  /// Takes in one row of finite values and positive weight. These sums must have their size, as `none` gives it.
  void add_row(const double* values, double row_weight) {
    set_weight_exponent(std::max(weight_exponent, exponent_of(row_weight) / 2 * 2));
    for (Index j = 0; j < size(); ++j) raise_exponent(j, exponent_of(values[j]));
    ++rows;
    add_point(as<Real>(times_power_of_two(row_weight, -weight_exponent)),
              [&](Index j) { return as<Doubled>(times_power_of_two(values[j], -columns[j].exponent)); });
  }

  /// Multiplies every weight by a factor of at most 1. The units follow the sums down, so that rows to come keep
  /// their digits however large the forgotten ones were.
  void forget(double factor) {
    constexpr int step = 64;
    constexpr double faded = 0x1p-128;
    const int factor_exponent = exponent_of(factor) / 2 * 2;
    const double rest = times_power_of_two(factor, -factor_exponent);
    change_weights(
        [&](const auto& value) { return normalised(value * as<std::remove_cvref_t<decltype(value)>>(rest)); });
    weight_exponent = std::max(weight_exponent + factor_exponent, -8 * exponent_limit<double>);
    if (as<double>(weight) < faded) set_weight_exponent(weight_exponent - step);
    roundoff = std::max(roundoff * std::sqrt(factor), kernel_roundoff<Real>);
    for (Index j = 0; j < size(); ++j) {
      const double spread = columns[j].gross / as<double>(weight);
      const int lower = std::max(columns[j].exponent - step, -exponent_limit<double>);
      if (spread + square(columns[j].mean.high) < faded) set_exponent(j, lower);
      if (spread > 0 && spread < square(square(faded))) clear_spread(j);  // Before it underflows bit by bit.
    }
  }

  /// Whether a row's features lie so near the means that it adds nothing to their spread, to this precision.
  [[nodiscard]] bool at_means(const auto& feature, double precision) const {
    for (Index j = 0; j < features; ++j) {
      const auto gap = as<double>(as<Doubled>(times_power_of_two(feature(j), -columns[j].exponent)) - columns[j].mean);
      if (square(gap) * as<double>(weight) > precision * as<double>(products(j, j))) return false;
    }
    return true;
  }

  /// Turns these into sums about zero, for a fit with no intercept.
  void uncentre() {
    BufferFor<Real, Room> means(size());
    for (Index j = 0; j < size(); ++j) {
      means[j] = as<Real>(columns[j].mean);
      columns[j].gross += as<double>(weight) * square(columns[j].mean.high);
      columns[j].mean = {};
    }
    add_outer_product(weight, means);
  }

 private:
  void set_exponent(Index j, int exponent) {
    const int change = columns[j].exponent - exponent;
    columns[j] = {exponent, times_power_of_two(columns[j].mean, change), times_power_of_two(columns[j].origin, change),
                  times_power_of_two(columns[j].gross, 2 * change)};
    change_column(j, [change](const Real& value) { return times_power_of_two(value, change); });
  }

  /// Replaces each product with change(product), once for each of its two columns that is column j.
  void change_column(Index j, const auto& change) {
    for (Index k = 0; k <= j; ++k) products(j, k) = change(products(j, k));
    for (Index k = j; k < size(); ++k) products(k, j) = change(products(k, j));
  }

  void clear_spread(Index j) {
    columns[j].gross = 0;
    change_column(j, [](const Real& /*value*/) { return Real{}; });
  }

  /// Replaces each sum that is proportional to the weights with change(sum).
  void change_weights(const auto& change) {
    weight = change(weight);
    for (Index j = 0; j < size(); ++j) {
      columns[j].gross = change(columns[j].gross);
      for (Index i = j; i < size(); ++i) products(i, j) = change(products(i, j));
    }
  }

  void set_weight_exponent(int exponent) {
    const int change = std::exchange(weight_exponent, exponent) - exponent;
    if (change != 0) change_weights([change](const auto& value) { return times_power_of_two(value, change); });
  }

  /// Takes in a weight that stands at one point (Chan, Golub and LeVeque). Every term is added, so nothing cancels.
  void add_point(const Real& point_weight, const auto& point) {
    const Real total = weight + point_weight;
    // Stepping from the heavier side keeps a light one's distance from swamping it.
    const bool heavier = as<double>(weight) >= as<double>(point_weight);
    const Real light_share = (heavier ? point_weight : weight) / total;
    const Real factor = (heavier ? weight : point_weight) * light_share;
    const auto step = as<Doubled>(heavier ? light_share : -light_share);
    BufferFor<Real, Room> gaps(size());
    for (Index j = 0; j < size(); ++j) {
      const Doubled value = point(j);
      const Doubled gap = value - columns[j].mean;
      gaps[j] = as<Real>(gap);
      columns[j].mean = (heavier ? columns[j].mean : value) + step * gap;
      columns[j].gross += as<double>(factor) * square(gap.high);
    }
    add_outer_product(factor, gaps);
    weight = total;
    roundoff = std::sqrt(square(roundoff) + square(kernel_roundoff<Real> / 8));
  }
};

/// How many numbers `for_each_number` visits in sums of this many columns.
template <class Real>
constexpr Index count_of_numbers(Index columns) {
  return 3 + 5 * columns + (is_doubled<Real> ? 2 : 1) * (1 + columns * (columns + 1) / 2);
}

/// Calls visit(number) for each integer and double of the sums, in the order in which they are sent and stored.
template <class Real, Index Room, class Visit>
void for_each_number(CentredSums<Real, Room>& sums, const Visit& visit) {
  const auto visit_real = [&]<class T>(T& value) {
    if constexpr (is_doubled<T>) {
      visit(value.high);
      visit(value.low);
    } else {
      visit(value);
    }
  };
  visit(sums.rows);
  visit(sums.roundoff);
  visit(sums.weight_exponent);
  visit_real(sums.weight);
  for (Index j = 0; j < sums.size(); ++j) {
    visit(sums.columns[j].exponent);
    visit_real(sums.columns[j].mean);
    visit(sums.columns[j].origin);
    visit(sums.columns[j].gross);
    for (Index k = 0; k <= j; ++k) visit_real(sums.products(j, k));
  }
}

}  // namespace linreg::detail
