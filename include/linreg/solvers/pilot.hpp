#pragma once

// With hundreds of columns the sums take far longer than a pass of refinement. Then it pays to make them in float
// where that will do, and not to make them in double where it will not. A fit of a few of the rows tells which. It
// only chooses where the ladder starts, so a misleading sample costs time and never digits.

#include <cstdint>

#include "linreg/moments/sum_products.hpp"
#include "linreg/solvers/normal_equations.hpp"

namespace linreg::detail {

/// The precision of the first sums to make of doubles.
enum class FirstSums : std::uint8_t { narrow, plain, doubled };

/// Every `step`th row.
template <class Scalar>
Dataset<Scalar> thinned(const Dataset<Scalar>& data, Index step) {
  Dataset<Scalar> sample = data;
  sample.origin = &data;
  for (View<Scalar>* view : {&sample.X, &sample.Y, &sample.weights.values}) {
    view->rows /= step;
    view->row_step *= step;
  }
  sample.weights.positive = 0;
  for (Index i = 0; i < sample.rows(); ++i) sample.weights.positive += sample.weights.counts(i) ? 1 : 0;
  return sample;
}

/// Whether many pivots lie in the last decade that double resolves, so that more must lie beyond it. Smaller ones do
/// not count: sparse columns can be dependent in a sample by accident. On evenly falling spectra, this holds from where
/// refinement stops converging, at a condition number of about 2e7.
template <class Real>
bool fades_out(const Cholesky<Real>& factor) {
  Index faint = 0;
  for (Index k = 0; k < factor.rank(); ++k)
    faint += factor.pivot(k) > 2e-7 * factor.norm(k) && factor.pivot(k) < 2e-6 * factor.norm(k) ? 1 : 0;
  return 24 * faint > factor.size();
}

template <std::same_as<double> Scalar>
FirstSums choose_first_sums(const Dataset<Scalar>& data, LeastSquares problem, const Frames& guess) {
  // What float saves on this many features pays well for refining one target once. With weights it takes twice as many.
  const Index pass_cost = (data.weights.given() ? 500 : 250) * data.targets();
  // The sample's sums and factorisation take as long as the sums of this many rows, and two more for each feature.
  constexpr Index pilot_rows = 2500;
  const Index p = data.features();
  if (p < pass_cost || data.rows() < 8 * (pilot_rows + 2 * p) || data.expansion != nullptr) return FirstSums::plain;

  // Twice as many rows as columns overstate the condition number about sixfold. An odd step misses most periods.
  const Index step = (data.rows() / (2 * p) - 1) | 1;
  const Dataset<Scalar> sample = thinned(data, step);
  if (2 * sample.weights.positive < 3 * p) return FirstSums::plain;
  Frames frames = guess;
  CentredSums<double> sums = sum_products<double>(sample, problem.fit_intercept, frames);
  problem.alpha /= static_cast<double>(step);
  const NormalEquations<double, Scalar> equations(sums, problem);
  const GramSystem<double>& system = equations.system();

  if (fades_out(system.factor())) return FirstSums::doubled;
  // Standardised penalties are taken from the sums, and refinement cannot mend them.
  if (system.rank() < p || problem.standardize) return FirstSums::plain;
  const double contraction = system.contraction() * kernel_roundoff<float> / kernel_roundoff<double>;
  // The estimate is about a hundred times too high, so these are the passes that are usually made.
  const Index passes = contraction < 1e-4 ? 1 : 3;
  return contraction < 1e-2 && passes * pass_cost <= p ? FirstSums::narrow : FirstSums::plain;
}

}  // namespace linreg::detail
