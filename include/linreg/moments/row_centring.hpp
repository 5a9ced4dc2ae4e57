#pragma once

#include <cmath>
#include <utility>

#include "linreg/core/buffer.hpp"
#include "linreg/core/doubled.hpp"
#include "linreg/moments/weights.hpp"

namespace linreg::detail {

/// The linear map that centres a value for each row, if the fit has an intercept, and multiplies it by the root of
/// the row's weight.
class RowCentring {
 public:
  template <class Scalar>
  RowCentring(const Weights<Scalar>& weights, Index rows, bool centre)
      : n_(rows), centre_(centre), reference_(weights.heaviest_row()), weights_(rows), roots_(rows) {
    for (Index i = 0; i < n_; ++i) {
      weights_[i] = as<Doubled>(weights.scaled(i));
      roots_[i] = weights_[i].high > 0 ? square_root(weights_[i]) : Doubled{};
      total_weight_ = total_weight_ + weights_[i];
    }
  }

  [[nodiscard]] Index rows() const { return n_; }
  [[nodiscard]] bool centres() const { return centre_; }
  [[nodiscard]] Index reference() const { return reference_; }  ///< The heaviest row.
  [[nodiscard]] const Doubled& root(Index i) const { return roots_[i]; }
  [[nodiscard]] double total_weight() const { return total_weight_.high; }

  /// Applies the map, and returns the mean that it took away.
  Doubled apply(Doubled* values) const {
    const Doubled base = centre_ ? values[reference_] : Doubled{};
    Doubled sum{};
    for (Index i = 0; centre_ && i < n_; ++i) sum = sum + weights_[i] * (values[i] - base);
    const Doubled mean = base + sum / total_weight_;
    for (Index i = 0; i < n_; ++i) values[i] = roots_[i] * (values[i] - mean);
    return mean;
  }

  template <class Real>
  void apply_transposed(const Doubled* values, Real* out) const {
    Doubled sum{};
    for (Index i = 0; centre_ && i < n_; ++i) sum = sum + roots_[i] * values[i];
    const Doubled share = sum / total_weight_;
    for (Index i = 0; i < n_; ++i) out[i] = as<Real>(roots_[i] * values[i] - weights_[i] * share);
  }

  /// Applies the map on both sides of a Gram matrix of rows. Returns the size that each row's errors scale with.
  template <class Real>
  Buffer<double> apply_twice(Grid<Real>& gram) const {
    Buffer<Real> with_mean(n_, Real{});
    Real mean_with_mean{};
    for (Index j = 0; centre_ && j < n_; ++j) {
      for (Index i = 0; i < n_; ++i) with_mean[j] = with_mean[j] + as<Real>(weights_[i]) * gram.symmetric(i, j);
      with_mean[j] = with_mean[j] / as<Real>(total_weight_);
      mean_with_mean = mean_with_mean + as<Real>(weights_[j] / total_weight_) * with_mean[j];
    }
    Buffer<double> noise(n_);
    for (Index j = 0; j < n_; ++j) {
      noise[j] = roots_[j].high * std::sqrt(as<double>(gram(j, j)) + std::abs(as<double>(mean_with_mean)));
      for (Index i = j; i < n_; ++i) {
        const Real centred = (gram(i, j) - with_mean[i]) + (mean_with_mean - with_mean[j]);
        gram(i, j) = normalised(as<Real>(roots_[i]) * as<Real>(roots_[j]) * centred);
      }
    }
    return noise;
  }

 private:
  Index n_;
  bool centre_;
  Index reference_;
  Buffer<Doubled> weights_;
  Buffer<Doubled> roots_;
  Doubled total_weight_{};
};

/// The products of the centred, weighted rows with one another, and for an intercept `lift` times the outer product
/// of the roots of the weights. Centring makes those a null vector. Giving it an eigenvalue like the others changes
/// no solution, and lets a factorisation take any dependency that it finds as a real one.
template <class Real>
struct RowProducts {
  Grid<Real> gram;       ///< The lower triangle.
  Buffer<double> noise;  ///< Entry (i, j) is off by about the kernel's roundoff times noise_i noise_j.
  double lift = 0;

  /// From the products of the plain rows.
  RowProducts(Grid<Real> plain, const RowCentring& centring)
      : gram(std::move(plain)), noise(centring.apply_twice(gram)) {
    if (!centring.centres()) return;
    for (const double size : noise) lift += square(size);
    lift = (lift > 0 ? lift : 1) / (static_cast<double>(centring.rows()) * centring.total_weight());
    for (Index j = 0; j < centring.rows(); ++j) {
      const Real lifted = as<Real>(lift) * as<Real>(centring.root(j));
      for (Index i = j; i < centring.rows(); ++i) gram(i, j) = gram(i, j) + lifted * as<Real>(centring.root(i));
      noise[j] = std::sqrt(square(noise[j]) + lift * square(centring.root(j).high));
    }
  }
};

}  // namespace linreg::detail
