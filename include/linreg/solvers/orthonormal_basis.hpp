#pragma once

// Coordinates in which the columns are uncorrelated and of unit size. Inference and the robust fits work in them, so
// that units, offsets, conditioning and rank are dealt with once, by the least-squares ladder.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linreg/kernels/leverage.hpp"
#include "linreg/moments/row_subsets.hpp"
#include "linreg/solvers/tall_least_squares.hpp"

namespace linreg::detail {

/// Maps a row x to z, with the weighted mean of z zᵀ the identity. With an intercept, z(0) is 1.
/// Parameters are the intercept and then the slopes, in the units of the sums.
class OrthonormalBasis {
 public:
  template <class Scalar, class Real>
  static OrthonormalBasis of(CentredSums<Real>& sums, bool fit_intercept) {
    NormalEquations<Real, Scalar> equations(sums, {0, fit_intercept});
    return {sums, equations.system(), fit_intercept, epsilon<Scalar>};
  }

  [[nodiscard]] Index features() const { return columns_.size() - 1; }
  [[nodiscard]] Index size() const { return slopes_.columns(); }
  [[nodiscard]] Index rank() const { return size() - (has_intercept() ? 1 : 0); }
  [[nodiscard]] bool has_intercept() const { return has_intercept_; }
  [[nodiscard]] double condition() const { return condition_; }
  [[nodiscard]] double contraction() const { return contraction_; }
  [[nodiscard]] bool deficient() const { return deficient_; }

  /// Of a feature, or of the target after them.
  [[nodiscard]] const ColumnMoments& column(Index j) const { return columns_[j]; }

  /// The least-squares coordinates of the centred target.
  [[nodiscard]] const Vector<double>& effects() const { return effects_; }

  /// What the least-squares fit leaves of the target's weighted mean square. It is only as good as the sums.
  [[nodiscard]] double residual_square() const { return residual_square_; }

  /// The matrix from coordinates to parameters, of least norm where there is a choice.
  [[nodiscard]] const Matrix<double>& to_parameters() const { return to_parameters_; }

  /// The power of two from parameter k to the caller's units, if the target is in units of 2^unit.
  [[nodiscard]] int exponent(Index k, int unit) const { return k == 0 ? unit : unit - columns_[k - 1].exponent; }

  /// Whether the data determines the sum over k of factor(k) times parameter k.
  [[nodiscard]] bool determines(Callback<double(Index)> factor) const {
    for (const auto& null : null_vectors_) {
      double sum = 0;
      double size = 0;
      for (const auto& [k, entry] : null) {
        sum += factor(k) * entry;
        size += std::abs(factor(k) * entry);
      }
      if (std::abs(sum) > tolerance_ * size) return false;
    }
    return true;
  }

  /// The coordinates of the listed rows, which are in increasing order. If slopes are given, one more column has
  /// each row's residual about the means.
  template <class Scalar>
  [[nodiscard]] Matrix<double> coordinates(Dataset<Scalar> data, const Rows& rows,
                                           const double* slopes = nullptr) const {
    data.weights = {{}, data.rows()};
    const Index p = features();
    Grid<Doubled> factors(data.columns() + 1, size() + (slopes == nullptr ? 0 : 1));
    for (Index k = 0; k < size(); ++k) std::copy_n(slopes_.column(k), p, factors.column(k));
    if (has_intercept_) factors(data.columns(), 0) = {1, 0};
    if (slopes != nullptr) {
      std::transform(slopes, slopes + p, factors.column(size()), [](double slope) { return Doubled{-slope, 0}; });
      factors(p, size()) = {1, 0};
    }
    // Tiles are shifted by the high parts of the means; the column of ones takes off the rest.
    for (Index k = 0; k < factors.columns(); ++k) {
      Doubled& constant = factors(data.columns(), k);
      for (Index j = 0; j < data.columns(); ++j)
        constant = constant - as<Doubled>(columns_[j].mean.low) * factors(j, k);
    }
    return doubled_ ? multiply<Doubled>(data, rows, factors) : multiply<double>(data, rows, factors);
  }

 private:
  template <class Real>
  OrthonormalBasis(const CentredSums<Real>& sums, GramSystem<Real>& system, bool fit_intercept, double rounding)
      : has_intercept_(fit_intercept),
        doubled_(is_doubled<Real>),
        deficient_(system.deficient()),
        condition_(system.condition()),
        contraction_(system.contraction()),
        tolerance_(256 * rounding),
        columns_(sums.columns),
        slopes_(sums.features, system.rank() + (fit_intercept ? 1 : 0)),
        effects_(Vector<double>::Zero(size())),
        to_parameters_(Matrix<double>::Zero(sums.features + 1, size())) {
    const Cholesky<Real>& factor = system.factor();
    const Index p = features();
    const Index first = size() - factor.rank();
    const Real root = square_root(sums.weight);
    if (fit_intercept) to_parameters_(0, 0) = 1;
    Buffer<Real> effects(factor.rank());
    for (Index k = 0; k < factor.rank(); ++k) {
      effects[k] = sums.products(p, factor.order(k)) / root;
      Buffer<Real> ordered(p, Real{});
      ordered[k] = root;
      factor.solve_upper(ordered.data());
      Buffer<Real> slopes(p);
      for (Index i = 0; i < p; ++i) slopes[factor.order(i)] = ordered[i];
      system.project(slopes.data());
      Doubled intercept{};
      for (Index j = 0; j < p; ++j) {
        slopes_(j, first + k) = as<Doubled>(slopes[j]);
        to_parameters_(j + 1, first + k) = as<double>(slopes[j]);
        intercept = intercept - columns_[j].mean * slopes_(j, first + k);
      }
      to_parameters_(0, first + k) = as<double>(intercept);
    }
    factor.solve_lower(effects.data());
    Real left = sums.products(p, p) / sums.weight;
    for (const Real& effect : effects) left = left - square(effect);
    residual_square_ = std::max(as<double>(left), 0.0);
    std::transform(effects.begin(), effects.end(), effects_.data() + first, as<double, Real>);
    for (Index j = factor.rank(); j < p; ++j) add_null_vector(factor, j);
  }

  /// Dependent column j less its shares of the others is a constant, which the intercept cancels.
  template <class Real>
  void add_null_vector(const Cholesky<Real>& factor, Index j) {
    auto& null = null_vectors_.emplace_back(1, std::pair(factor.order(j) + 1, -1.0));
    for (Index k = 0; k < factor.rank(); ++k) {
      if (as<double>(factor.dependency(j, k)) != 0)
        null.emplace_back(factor.order(k) + 1, as<double>(factor.dependency(j, k)));
    }
    double constant = 0;
    double size = 0;
    for (const auto& [k, entry] : null) {
      constant += entry * columns_[k - 1].mean.high;
      size += std::abs(entry) * (std::abs(columns_[k - 1].mean.high) + 1);
    }
    if (std::abs(constant) > tolerance_ * size) null.emplace_back(0, -constant);
  }

  template <class Real, class Scalar>
  [[nodiscard]] Matrix<double> multiply(const Dataset<Scalar>& data, const Rows& rows,
                                        const Grid<Doubled>& exact) const {
    Matrix<double> out = allocate_matrix<double>(data.who, std::ssize(rows), exact.columns());
    if (rows.empty()) return out;
    Grid<Real> factors(exact.rows(), exact.columns());
    std::transform(exact.column(0), exact.column(exact.columns()), factors.column(0), as<Real, Doubled>);
    const Frames frames = frames_at_means(columns_);
    const auto tiling = Tiling::of(data.rows(), 128, data.rows() * data.columns() * (1 + exact.columns() / 8));
    for_each_tile<Real, Scalar>(data, tiling, [&](TileReader<Real, Scalar>& reader) {
      const Tile<Real> tile = reader.framed(frames.data());
      TileBuffer<Real> storage(tile.rows, exact.columns());
      const Tile<Real> products = storage.tile(tile.rows);
      if constexpr (is_doubled<Real>) {
        for (Index k = 0; k < exact.columns(); ++k)
          combine_columns(tile, factors.column(k), Real{}, products.middle_columns(k, 1));
      } else {
        multiply_tile(tile, factors, products);
      }
      const Index first = std::ranges::lower_bound(rows, reader.first_row()) - rows.begin();
      const Index end = std::ranges::lower_bound(rows, reader.first_row() + reader.rows()) - rows.begin();
      for (Index k = 0; k < exact.columns(); ++k) {
        double* column = out.col(k).data();
        for (Index i = first; i < end; ++i)
          column[i] = products.column(k)[rows[static_cast<std::size_t>(i)] - reader.first_row()];
      }
    });
    return out;
  }

  bool has_intercept_;
  bool doubled_;
  bool deficient_;
  double condition_;
  double contraction_;
  double tolerance_;
  double residual_square_ = 0;
  Buffer<ColumnMoments> columns_;
  Grid<Doubled> slopes_;
  Vector<double> effects_;
  Matrix<double> to_parameters_;
  std::vector<std::vector<std::pair<Index, double>>> null_vectors_;  ///< The parameters in each, with their entries.
};

/// Returns use(sums, basis) for the first sums whose basis is good to about twelve digits and that accept(sums, basis).
template <class Scalar, class Accept, class Use>
auto with_basis(const Dataset<Scalar>& data, bool fit_intercept, const Accept& accept, const Use& use) {
  data.check_not_empty();
  check_columns(data.who, "y", data.targets(), 1);
  Frames frames = guess_frames(data, fit_intercept);
  if (data.rows() * data.columns() > small_data) {
    auto sums = sum_products<double>(data, fit_intercept, frames);
    auto basis = OrthonormalBasis::of<Scalar>(sums, fit_intercept);
    if (!basis.deficient() && basis.contraction() < 1e-12 && accept(sums, basis)) return use(sums, std::move(basis));
  }
  auto sums = sum_products<Doubled>(data, fit_intercept, frames);
  return use(sums, OrthonormalBasis::of<Scalar>(sums, fit_intercept));
}

}  // namespace linreg::detail
