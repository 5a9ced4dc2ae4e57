#pragma once

#include <cstdint>

#include "linreg/solvers/from_moments.hpp"

namespace linreg {

/// A recursive fit in progress, as `RecursiveLeastSquares::start` makes it. It keeps sums and not their inverse,
/// so nothing winds up on idle input. With fixed Features it never allocates.
template <std::floating_point Scalar = double, int Features = Eigen::Dynamic>
class RecursiveFit {
 public:
  using Model = LinearModel<Scalar, Features>;

  RecursiveFit(Moments<Scalar, Features> none, double forgetting, const detail::LeastSquares& problem)
      : seen_(std::move(none)), forgetting_(forgetting), problem_{problem.alpha * forgetting, problem.fit_intercept} {}

  /// Takes one sample. If it is refused, or has weight 0, nothing changes.
  template <Sample XType = detail::Braced>
  void push(const XType& x, double y, double weight = 1) {
    if (try_push(x, y, weight) != Status::ok) detail::check_sample<Scalar>(name, x, y, weight, seen_.features());
  }

  template <Sample XType = detail::Braced>
  [[nodiscard]] Status try_push(const XType& x, double y, double weight = 1) {
    const Status status = seen_.try_add(x, y, weight);
    if (status != Status::ok || weight == 0 || forgetting_ == 1) return status;
    auto& sums = seen_.sums(detail::Checked{});
    const auto sample = detail::sample_of<Scalar>(x);
    bool repeats = true;
    for (Index j = 0; j < last_.size(); ++j) repeats = std::exchange(last_(j), sample(j)) == sample(j) && repeats;
    if (!repeats || !sums.at_means(sample, detail::epsilon<Scalar>)) {
      sums.forget(forgetting_);
    } else {
      // The input has stood still until what is known of the slopes is at rounding level. Any more would lose them.
      sums.weight = detail::normalised(sums.weight * detail::as<detail::Wider<Scalar>>(forgetting_));
    }
    return status;
  }

  [[nodiscard]] std::int64_t rows() const { return seen_.rows(); }

  /// The fit of the rows so far. While they are too few to determine it, it is the one of least norm.
  [[nodiscard]] Model model() const { return detail::fit_ridge(name, problem_, seen_); }
  [[nodiscard]] Result<Model> try_model() const { return detail::try_fit_ridge(problem_, seen_); }

  static constexpr const char* name = "RecursiveLeastSquares";

 private:
  // The sums are kept ready for the next row, so the newest row's weight and alpha both hold one factor of forgetting.
  Moments<Scalar, Features> seen_;
  double forgetting_;
  detail::LeastSquares problem_;
  Eigen::Matrix<Scalar, Features, 1> last_ =
      Eigen::Matrix<Scalar, Features, 1>::Zero(seen_.features());  ///< The latest x.
};

/// Minimises the sum of forgetting^age times each squared residual, plus alpha |w|². The newest row has age 0.
struct RecursiveLeastSquares {
  double forgetting = 1;  ///< Above 0 and at most 1. The fit remembers about 1 / (1 - forgetting) rows.
  double alpha = 0;       ///< The penalty, which is not forgotten.
  bool fit_intercept = true;

  template <std::floating_point Scalar = double>
  [[nodiscard]] RecursiveFit<Scalar> start(Index features) const {
    return from(Moments<Scalar>(features));
  }

  template <std::floating_point Scalar, int Features>
  [[nodiscard]] RecursiveFit<Scalar, Features> start() const {
    return from(Moments<Scalar, Features>());
  }

  /// The same, with a status in place of an exception.
  template <std::floating_point Scalar, int Features>
  Result<RecursiveFit<Scalar, Features>> try_start() const {
    if (!detail::is_finite(forgetting + alpha) || !in_range() || alpha < 0) return Status::bad_setting;
    return RecursiveFit<Scalar, Features>({}, forgetting, {alpha, fit_intercept});
  }

  /// The model after the last row.
  template <Numbers XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] LinearModel<detail::ScalarOf<XType>> fit(const XType& X, const YType& y,
                                                         const WType& weights = {}) const {
    using Scalar = detail::ScalarOf<XType>;
    const detail::Arguments<Scalar> arguments(name, X, y, weights);
    const detail::Dataset<Scalar>& data = arguments.data();
    data.check_not_empty();
    detail::check_columns(name, "y", data.targets(), 1);
    auto running = start<Scalar>(data.features());
    const auto rows = detail::mapped(data.X);
    for (Index i = 0; i < data.rows(); ++i) {
      const double weight = data.weights.given() ? data.weights.values(i) : 1;
      if (running.try_push(rows.row(i), data.Y(i), weight) != Status::ok) data.check_values();
    }
    return running.model();
  }

 private:
  static constexpr const char* name = RecursiveFit<>::name;

  [[nodiscard]] bool in_range() const { return forgetting > 0 && forgetting <= 1; }

  template <class Scalar, int Features>
  [[nodiscard]] RecursiveFit<Scalar, Features> from(Moments<Scalar, Features> none) const {
    detail::check_setting(in_range(), name, "forgetting", forgetting, "above 0 and at most 1");
    detail::check_non_negative(name, "alpha", alpha);
    return {std::move(none), forgetting, {alpha, fit_intercept}};
  }
};

}  // namespace linreg
