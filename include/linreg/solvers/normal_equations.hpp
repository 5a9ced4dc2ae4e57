#pragma once

// Least squares from CentredSums, with an estimate of the error and a step that corrects it.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linreg/moments/centred_sums.hpp"
#include "linreg/moments/frames.hpp"
#include "linreg/solvers/gram_system.hpp"
#include "linreg/solvers/ladder.hpp"
#include "linreg/solvers/normal_products.hpp"
#include "linreg/solvers/solution.hpp"

namespace linreg::detail {

template <class Real, Index Room>
Provenance provenance_of(const CentredSums<Real, Room>& sums, bool fit_intercept) {
  const auto weight = as<double>(sums.weight);
  const double variance = std::max(as<double>(sums.products(sums.features, sums.features)), 0.0) / weight;
  return {fit_intercept, sums.rows, times_power_of_two(weight, sums.weight_exponent),
          times_power_of_two(std::sqrt(variance), sums.columns[sums.features].exponent)};
}

/// All of this works in the units of the sums. Without an intercept, the sums must be about zero.
template <class Real, class Scalar, Index Room = any_size>
class NormalEquations {
  template <class T>
  using Array = BufferFor<T, Room>;

 public:
  /// If `suspicious`, a column is set aside as soon as the sums cannot show that it is independent.
  NormalEquations(CentredSums<Real, Room>& sums, const LeastSquares& problem, bool suspicious = false)
      : sums_(sums),
        problem_(problem),
        p_(sums.features),
        penalties_(problem.standardize ? standardised_penalties(sums, problem.alpha)
                                       : fit_penalty_in_range(sums, problem.alpha)),
        norms_(p_),
        noise_(p_),
        system_(factor(suspicious || sums.roundoff < kernel_roundoff<Scalar> / 1024)),
        slopes_(p_, sums.targets()),
        targets_(sums.targets()) {}

  [[nodiscard]] const GramSystem<Real, Room>& system() const { return system_; }
  [[nodiscard]] GramSystem<Real, Room>& system() { return system_; }
  [[nodiscard]] double penalty(Index j) const { return penalties_[j]; }

  /// Solves from the sums alone.
  void solve() {
    measure_intercept_gain();
    Array<Real> slopes(p_);
    for (Index t = 0; t < targets_.size(); ++t) {
      for (Index j = 0; j < p_; ++j) slopes[j] = sums_.products(p_ + t, j);
      targets_[t] = {};
      const double size = advance(t, slopes, as<Real>(sums_.columns[p_ + t].mean.low));
      const double spread = target_noise(t);
      targets_[t].error = system_.contraction() * std::sqrt(square(size) + square(spread));
      targets_[t].last_step = std::numeric_limits<double>::max();
    }
  }

  /// Corrects the solution with its residuals: one pass over the data. Returns whether that still helped.
  bool refine(const Dataset<Scalar>& data, bool each) {
    const double blur = std::exchange(refined_, true) ? 0 : unframed_blur(data, each);
    const Grid<Wider<Scalar>> gradients = blur > 0 ? unframed_products(data) : residual_products(data);
    bool helped = false;
    Array<Real> step(p_);
    for (Index t = 0; t < targets_.size(); ++t) {
      const auto total = as<Doubled>(gradients(sums_.size(), t));
      for (Index j = 0; j < p_; ++j) {
        auto gradient = as<Doubled>(gradients(j, t));
        if (problem_.alpha > 0) gradient = gradient - as<Doubled>(penalties_[j]) * slopes_(j, t);
        step[j] = as<Real>(gradient - as<Doubled>(sums_.columns[j].mean.low * total.high));
      }
      Target& target = targets_[t];
      const double size = advance(t, step, as<Real>(total) / sums_.weight);
      helped = helped || size < target.last_step / 2;
      target.last_step = size;
      target.error = system_.contraction() * size + blur * (scaled_norm(t) + target_noise(t));
    }
    return helped;
  }

  /// Whether every target keeps the promise; or, if `each`, whether every coefficient is at rounding level.
  [[nodiscard]] bool accurate(bool each) const {
    const double tolerance = each ? epsilon<Scalar> / 4 : promised_error<Scalar>;
    for (Index t = 0; t < targets_.size(); ++t) {
      const double size = std::max(scaled_norm(t), epsilon<Scalar> * target_noise(t));
      const double floor = each ? negligible * size : size;
      double least = size;
      for (Index j = 0; each && j < p_; ++j) {
        if (noise_[j] > 0) least = std::min(least, std::abs(slopes_(j, t).high) * norms_[j]);
      }
      const double error = targets_[t].error;
      const double scaled_intercept = std::abs(targets_[t].intercept.high) * std::sqrt(as<double>(sums_.weight));
      if (error > tolerance * std::max(least, floor)) return false;
      if (error * intercept_gain_ > tolerance * std::max(scaled_intercept, floor)) return false;
    }
    return true;
  }

  /// Whether the sums alone have decided the rank and kept the promise.
  [[nodiscard]] bool settled() const { return !system_.deficient() && accurate(false); }

  /// The solution in the caller's units.
  [[nodiscard]] SolutionFor<Room> solution(Method method, Index refinements) const {
    SolutionFor<Room> result(p_, targets_.size());
    result.report() = {method, system_.rank(), system_.condition(), refinements};
    result.report().least_squares = problem_.alpha == 0;
    result.report().provenance = provenance_of(sums_, problem_.fit_intercept);
    for (Index t = 0; t < targets_.size(); ++t) {
      const double least = refinements == 0 ? 0 : dust(t);
      const auto unscaled = [&](const Doubled& value, double norm, int exponent) {
        const double kept = std::abs(value.high) * norm < least ? 0 : as<double>(value);
        return times_power_of_two(kept, sums_.columns[p_ + t].exponent - exponent);
      };
      for (Index j = 0; j < p_; ++j)
        result.coefficient(j, t) = unscaled(slopes_(j, t), norms_[j], sums_.columns[j].exponent);
      result.intercept(t) = unscaled(targets_[t].intercept, std::sqrt(as<double>(sums_.weight)), 0);
    }
    return result;
  }

 private:
  struct Target {
    Doubled offset{};  ///< The prediction at the high parts of the means, less the high part of the target's.
    Doubled intercept{};
    double error = 0;      ///< Estimated, in the norm of the column-scaled coefficients.
    double last_step = 0;  ///< The size of the latest correction.
  };

  /// A coefficient this small beside the whole is made as accurate as if it were no smaller.
  static constexpr double negligible = 4096 * epsilon<Scalar>;

  /// What refinement cannot tell from zero is reported as zero, and not as 1e-32.
  [[nodiscard]] double dust(Index t) const {
    const double rounding = epsilon<Scalar> * scaled_norm(t);
    return std::min(4 * std::min(targets_[t].last_step, targets_[t].error + 4 * epsilon<Scalar> * rounding),
                    rounding / 1024);
  }

  /// Returns alpha in each column's units, after raising any unit so small that this would overflow.
  static Array<double> fit_penalty_in_range(CentredSums<Real, Room>& sums, double alpha) {
    Array<double> penalties(sums.features, 0.0);
    const int least = std::min(lowest_exponent_for(alpha, sums.weight_exponent), exponent_limit<double>);
    for (Index j = 0; alpha > 0 && j < sums.features; ++j) {
      sums.raise_exponent(j, least);
      penalties[j] = times_power_of_two(alpha, -sums.weight_exponent - 2 * sums.columns[j].exponent);
    }
    return penalties;
  }

  static Array<double> standardised_penalties(const CentredSums<Real, Room>& sums, double alpha) {
    Array<double> penalties(sums.features);
    const double share = times_power_of_two(alpha / as<double>(sums.weight), -sums.weight_exponent);
    for (Index j = 0; j < sums.features; ++j) {
      const double squares = std::max(as<double>(sums.products(j, j)), 0.0);
      // Standardising would blow mere rounding up into a feature, so such a column is penalised away.
      const bool constant = is_rounding<Scalar>(std::sqrt(squares), sums.uncentred_norm(j));
      penalties[j] = constant && alpha > 0 ? 0x1p200 : std::min(share, 0x1p200) * squares;
    }
    return penalties;
  }

  GramSystem<Real, Room> factor(bool suspicious) {
    auto gram = lower_triangle<Real, Room>(p_, [&](Index i, Index j) { return sums_.products(i, j); });
    Array<PivotRule> rules(p_);
    for (Index j = 0; j < p_; ++j) {
      gram(j, j) = gram(j, j) + as<Real>(penalties_[j]);
      const double gross = sums_.columns[j].gross;
      norms_[j] = std::sqrt(std::max(as<double>(gram(j, j)), 0.0));
      noise_[j] = std::sqrt(gross + penalties_[j]);
      if (gross > 0) data_share_ = std::max(data_share_, gross / (gross + penalties_[j]));
      const double sum_error = suspicious ? std::sqrt(sums_.roundoff) * noise_[j] : 0;
      rules[j] = {sums_.columns[j].exponent, rank_slack<Scalar>(problem_, sums_.uncentred_norm(j), sum_error)};
    }
    return {std::move(gram), rules, noise_, sums_.roundoff};
  }

  /// The intercept moves with the slopes by means · slopes, which cancels when the means are large.
  void measure_intercept_gain() {
    if (!problem_.fit_intercept || system_.contraction() == 0) return;
    Array<Real> gains(p_);
    for (Index j = 0; j < p_; ++j) gains[j] = as<Real>(sums_.columns[j].mean);
    system_.solve(gains.data());
    double squares = 0;
    for (Index j = 0; j < p_; ++j) squares += square(as<double>(gains[j]) * noise_[j]);
    intercept_gain_ = (1 + std::sqrt(squares * as<double>(sums_.weight))) * sums_.roundoff / system_.contraction();
  }

  /// Solves for `right`, and adds the result to target t's slopes and what it leaves of `mean_residual` to its
  /// offset. Returns the size of the step.
  double advance(Index t, Array<Real>& right, Real mean_residual) {
    system_.solve(right.data());
    system_.project(right.data());
    double squares = 0;
    for (Index j = 0; j < p_; ++j) {
      slopes_(j, t) = slopes_(j, t) + as<Doubled>(right[j]);
      mean_residual = mean_residual - as<Real>(sums_.columns[j].mean.low) * right[j];
      squares += square(as<double>(right[j]) * noise_[j]);
    }
    if (problem_.fit_intercept) {
      targets_[t].offset = targets_[t].offset + as<Doubled>(mean_residual);
      targets_[t].intercept = intercept(t);
      squares += square(as<double>(mean_residual)) * as<double>(sums_.weight);
    }
    return std::sqrt(squares);
  }

  /// The relative error that residuals from unshifted columns would leave, or 0 if those cannot serve.
  [[nodiscard]] double unframed_blur(const Dataset<Scalar>& data, bool each) const {
    if (!std::same_as<Scalar, double> || is_doubled<Real> || data.weights.given() || data.expansion != nullptr)
      return 0;
    double offset_squares = 1;
    for (Index j = 0; j < sums_.size(); ++j) {
      const ColumnMoments& column = sums_.columns[j];
      if (std::abs(column.exponent) > 200 || column.gross == 0) return 0;
      offset_squares = std::max(offset_squares, square(column.mean.high) * as<double>(sums_.weight) / column.gross);
    }
    const double blur = 32 * epsilon<double> * system_.contraction() * offset_squares;
    return blur < (each ? epsilon<double> : promised_error<double>) / 1024 ? blur : 0;
  }

  /// What `residual_products` gives, where `unframed_blur` allows.
  [[nodiscard]] Grid<Wider<Scalar>> unframed_products(const Dataset<Scalar>& data) const {
    if constexpr (std::same_as<Scalar, double> && !is_doubled<Real>) {
      const auto scale = [&](Index j) { return power_of_two(-sums_.columns[j].exponent); };
      Buffer<double> norms(sums_.size());
      for (Index j = 0; j < sums_.size(); ++j) norms[j] = sums_.uncentred_norm(j) / scale(j);
      Grid<Doubled> factors(p_ + 1, targets_.size());
      Buffer<ResidualForm> forms(targets_.size());
      for (Index t = 0; t < targets_.size(); ++t) {
        double bound = norms[p_ + t] * scale(p_ + t);
        factors(p_, t) = {scale(p_ + t), 0};
        for (Index j = 0; j < p_; ++j) {
          factors(j, t) = {-slopes_(j, t).high * scale(j), -slopes_(j, t).low * scale(j)};
          bound += std::abs(factors(j, t).high) * norms[j];
        }
        forms[t] = {factors.column(t), norms.data(), -targets_[t].intercept, 3 * bound};
      }
      Grid<Doubled> products = sum_residual_products(data, forms);
      for (Index t = 0; t < targets_.size(); ++t) {
        const Doubled total = products(sums_.size(), t) = products(p_ + 1, t);
        for (Index j = 0; j < p_; ++j) {
          products(j, t) = times_power_of_two(products(j, t), -sums_.columns[j].exponent) -
                           as<Doubled>(sums_.columns[j].mean.high) * total;
        }
      }
      return products;
    } else {
      return {};
    }
  }

  /// The product of each column, and of the column of ones, with each target's residuals.
  [[nodiscard]] Grid<Wider<Scalar>> residual_products(const Dataset<Scalar>& data) const {
    using Fine = Wider<Scalar>;
    Grid<Fine> vectors(sums_.size() + 1, targets_.size());
    for (Index t = 0; t < targets_.size(); ++t) {
      for (Index j = 0; j < p_; ++j) vectors(j, t) = as<Fine>(-slopes_(j, t));
      vectors(p_ + t, t) = as<Fine>(1.0);
      vectors(sums_.size(), t) = as<Fine>(-targets_[t].offset);
    }
    return centred_normal_products(data, sums_, vectors);
  }

  [[nodiscard]] Doubled intercept(Index t) const {
    Doubled sum = as<Doubled>(sums_.columns[p_ + t].mean.high) + targets_[t].offset;
    for (Index j = 0; j < p_; ++j) sum = multiply_add(as<Doubled>(-sums_.columns[j].mean.high), slopes_(j, t), sum);
    return normalised(sum);
  }

  [[nodiscard]] double scaled_norm(Index t) const {
    double squares = 0;
    for (Index j = 0; j < p_; ++j) squares += square(slopes_(j, t).high * norms_[j]);
    return std::sqrt(squares);
  }

  /// The size that errors in a target's products scale with. A penalty that outweighs the data damps them.
  [[nodiscard]] double target_noise(Index t) const { return std::sqrt(sums_.columns[p_ + t].gross * data_share_); }

  const CentredSums<Real, Room>& sums_;  // NOLINT(*-ref-data-members): this lives within one solve.
  LeastSquares problem_;
  Index p_;
  Array<double> penalties_;
  Array<double> norms_;
  Array<double> noise_;
  double data_share_ = 0;
  GramSystem<Real, Room> system_;
  bool refined_ = false;
  double intercept_gain_ = 0;  ///< The error of the scaled intercept for each unit of error in the slopes.
  Grid<Doubled, Room> slopes_;
  Array<Target> targets_;
};

}  // namespace linreg::detail
