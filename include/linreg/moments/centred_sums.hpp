#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "linreg/core/buffer.hpp"
#include "linreg/core/doubled.hpp"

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

/// One column of CentredSums, in units of 2^exponent.
struct ColumnMoments {
  int exponent = 0;
  Doubled mean{};
  double origin = 0;  ///< For a derived column, the typical size of what it came from.
  double gross = 0;   ///< The squares that were summed before centring: the size that rounding errors scale with.
};

/// Weighted means and centred cross-products of the features and then the targets. Weights are in units of
/// 2^weight_exponent and columns in their own, so that nothing here overflows.
template <class Real>
struct CentredSums {
  std::int64_t rows = 0;  ///< Those of positive weight.
  Index features = 0;
  Real weight{};
  int weight_exponent = 0;
  double roundoff = 0;  ///< products(i, j) is off by about this times sqrt(gross_i gross_j).
  Buffer<ColumnMoments> columns;
  Grid<Real> products;  ///< The lower triangle; it may have more rows and columns than are used.

  [[nodiscard]] Index size() const { return columns.size(); }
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

  /// Moves column j to larger units.
  void raise_exponent(Index j, int exponent) {
    const int change = columns[j].exponent - exponent;
    if (change >= 0) return;
    columns[j] = {exponent, times_power_of_two(columns[j].mean, change), times_power_of_two(columns[j].origin, change),
                  times_power_of_two(columns[j].gross, 2 * change)};
    for (Index k = 0; k <= j; ++k) products(j, k) = times_power_of_two(products(j, k), change);
    for (Index k = j; k < size(); ++k) products(k, j) = times_power_of_two(products(k, j), change);
  }

  /// Multiplies every weight by 2^change without changing the units.
  void scale_weights(int change) {
    if (change == 0) return;
    weight = times_power_of_two(weight, change);
    for (Index j = 0; j < size(); ++j) {
      columns[j].gross = times_power_of_two(columns[j].gross, change);
      for (Index i = j; i < size(); ++i) products(i, j) = times_power_of_two(products(i, j), change);
    }
  }

  /// products += factor v vᵀ.
  void add_outer_product(const Real& factor, const Buffer<Real>& v) {
    for (Index j = 0; j < size(); ++j) {
      const Real scaled = factor * v[j];
      for (Index i = j; i < size(); ++i) products(i, j) = products(i, j) + scaled * v[i];
    }
  }

  /// Takes in other rows (Chan, Golub and LeVeque). Every term is added, so nothing cancels.
  CentredSums& operator+=(CentredSums other) {
    if (other.rows == 0) return *this;
    if (rows == 0) return *this = std::move(other);
    const int common_exponent = std::max(weight_exponent, other.weight_exponent);
    scale_weights(weight_exponent - common_exponent);
    other.scale_weights(other.weight_exponent - common_exponent);
    weight_exponent = common_exponent;

    const Real total = weight + other.weight;
    const Real factor = weight * other.weight / total;
    // Stepping from the heavier mean keeps a light part's distance from swamping it.
    const bool heavier = as<double>(weight) >= as<double>(other.weight);
    const auto step = as<Doubled>((heavier ? other.weight : -weight) / total);
    Buffer<Real> gaps(size());
    for (Index j = 0; j < size(); ++j) {
      raise_exponent(j, other.columns[j].exponent);
      other.raise_exponent(j, columns[j].exponent);
      const Doubled gap = other.columns[j].mean - columns[j].mean;
      gaps[j] = as<Real>(gap);
      columns[j].mean = (heavier ? columns[j] : other.columns[j]).mean + step * gap;
      columns[j].origin = std::max(columns[j].origin, other.columns[j].origin);
      columns[j].gross += other.columns[j].gross + as<double>(factor) * square(gap.high);
    }
    for (Index j = 0; j < size(); ++j) {
      for (Index i = j; i < size(); ++i) products(i, j) = products(i, j) + other.products(i, j);
    }
    add_outer_product(factor, gaps);
    rows += other.rows;
    weight = total;
    roundoff = std::sqrt(square(std::max(roundoff, other.roundoff)) + square(kernel_roundoff<Real> / 8));
    return *this;
  }

  /// Turns these into sums about zero, for a fit with no intercept.
  void uncentre() {
    Buffer<Real> means(size());
    for (Index j = 0; j < size(); ++j) {
      means[j] = as<Real>(columns[j].mean);
      columns[j].gross += as<double>(weight) * square(columns[j].mean.high);
      columns[j].mean = {};
    }
    add_outer_product(weight, means);
  }
};

}  // namespace linreg::detail
