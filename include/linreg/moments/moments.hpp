#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>

#include "linreg/core/checks.hpp"
#include "linreg/core/input.hpp"
#include "linreg/moments/cascade.hpp"
#include "linreg/moments/sum_in_place.hpp"
#include "linreg/moments/sum_products.hpp"

namespace linreg {
namespace detail {

/// Throws for whatever is wrong with one sample.
template <class Scalar, class XType>
void check_sample(std::string_view who, const XType& x, double y, double weight, Index features) {
  check_sample_size(who, "x", sample_size(x), features, "feature");
  if (weight_status(weight) != Status::ok)
    fail<DataError>(who, "weight is ", weight, "; it must be finite and at least 0");
  if (weight == 0) return;
  const auto sample = sample_of<Scalar>(x);
  for (Index j = 0; j < features; ++j) {
    if (!is_finite(sample(j))) fail_not_finite(who, join({"x(", j, ")"}), sample(j));
  }
  if (!is_finite(static_cast<Scalar>(y))) fail_not_finite(who, "y", static_cast<Scalar>(y));
}

}  // namespace detail

/// All that a least-squares or ridge fit needs to know about its rows: their weighted means and centred
/// cross-products. Rows are added and then forgotten, so the sums are kept at twice Scalar's precision.
/// With fixed Features and Targets it never allocates, unless a batch has to be evaluated or converted to Scalar.
template <std::floating_point Scalar = double, int Features = Eigen::Dynamic, int Targets = 1>
class Moments {
  static constexpr bool fixed = Features != Eigen::Dynamic && Targets != Eigen::Dynamic;
  static constexpr Index room = fixed ? Features + Targets : detail::any_size;
  using Real = detail::Wider<Scalar>;

 public:
  using Sums = detail::CentredSums<Real, room>;

  Moments()  // NOLINT(*-use-equals-default): `{}` would then zero everything twice.
    requires fixed
  {}

  explicit Moments(Index features, Index targets = Targets) : features_(features), targets_(targets) {
    check_size("features", features, Features, 0);
    check_size("targets", targets, Targets, 1);
    if constexpr (!fixed) detail::check_gram_size(name, features + targets);
  }

  /// For the library: the Moments that have these totals.
  Moments(detail::Checked /*tag*/, Sums sums, double log_weights)
      : features_(sums.features), targets_(sums.targets()), log_weights_(log_weights) {
    cascade_.add(std::move(sums));
  }

  /// Adds a batch of rows, which may be empty. If this throws, nothing was added.
  template <Numbers XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  void add(const XType& X, const YType& y, const WType& weights = {}) {
    if (fixed && try_add(X, y, weights) == Status::ok) return;
    const detail::Arguments<Scalar> arguments(name, X, y, weights);
    const detail::Dataset<Scalar>& data = arguments.data();
    if (data.rows() == 0) return;
    detail::check_columns(name, "X", data.features(), features_);
    detail::check_columns(name, "y", data.targets(), targets_);
    if constexpr (!fixed) {
      // Below this many rows, merging each is faster than making tiles.
      constexpr Index few = 4;
      if (data.weights.positive == 0 ||
          (data.rows() < few && add_in_place({data.X, data.Y, data.weights.values}) == Status::ok))
        return;
      detail::Frames frames = detail::guess_frames(data, true);
      cascade_.add(detail::sum_products<Real>(data, true, frames));
      log_weights_ += detail::sum_of_logarithms(data.weights);
    } else {
      data.check_values();
    }
  }

  /// Adds one sample: a row, column or list of its features, or a plain number if there is only one.
  template <Sample XType = detail::Braced, detail::Number YType>
  void add(const XType& x, YType y, double weight = 1) {
    if (try_add(x, y, weight) == Status::ok) return;
    detail::check_count(name, "y", 1, targets_, "target");
    detail::check_sample<Scalar>(name, x, static_cast<double>(y), weight, features_);
  }

  /// The same two, with a status in place of an exception. Unless it is `ok`, nothing was added.
  template <Numbers XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] Status try_add(const XType& X, const YType& y, const WType& weights = {}) {
    if (detail::is_ragged(X) || detail::is_ragged(y) || detail::is_ragged(weights)) return Status::wrong_shape;
    const detail::Input<Scalar> features(name, X);
    const detail::Input<Scalar> targets(name, y);
    const detail::Input<Scalar> factors(name, weights);
    const detail::FewRows<Scalar> batch{
        features.view(), detail::targets_of<YType> == 1 ? targets.column() : targets.view(), factors.column()};
    constexpr bool weighted = !std::same_as<WType, Unweighted>;
    if (batch.Y.rows != batch.rows() || (weighted && batch.weights.rows != batch.rows())) return Status::wrong_shape;
    if (batch.rows() == 0) return Status::ok;
    if (batch.X.columns != features_ || batch.Y.columns != targets_ || batch.weights.columns > 1)
      return Status::wrong_shape;
    return add_in_place(batch);
  }

  template <Sample XType = detail::Braced, detail::Number YType>
  [[nodiscard]] Status try_add(const XType& x, YType y, double weight = 1) {
    if (detail::sample_size(x) != features_ || targets_ != 1) return Status::wrong_shape;
    const auto sample = detail::sample_of<Scalar>(x);
    const auto value = [&](Index j) { return j < features() ? sample(j) : static_cast<Scalar>(y); };
    const Status status = detail::add_row(cascade_.lowest(features_, targets_), value, weight);
    if (status != Status::ok || weight == 0) return status;
    cascade_.carry();
    if (weight != 1) log_weights_ += std::log(weight);
    return status;
  }

  /// Adds the rows that `other` has seen.
  void merge(const Moments& other) {
    if (!fixed && (other.features_ != features_ || other.targets_ != targets_)) {
      detail::fail<ShapeError>(name, "other has ", other.features_, " features and ", other.targets_,
                               " targets but this has ", features_, " and ", targets_, "; both must match to merge");
    }
    if (other.rows() > 0) cascade_.add(other.sums());
    log_weights_ += other.log_weights_;
  }

  [[nodiscard]] Index features() const { return Features == Eigen::Dynamic ? features_ : Features; }
  [[nodiscard]] Index targets() const { return targets_; }

  /// The rows of positive weight seen so far.
  [[nodiscard]] std::int64_t rows() const { return cascade_.rows(); }

  /// The sum of the logarithms of those rows' weights, which a likelihood needs.
  [[nodiscard]] double log_weights() const { return log_weights_; }

  /// The totals, in the form that solvers take.
  [[nodiscard]] Sums sums() const { return cascade_.total(features_, targets_); }

  /// For the library: the same at another precision.
  template <class To>
  [[nodiscard]] detail::CentredSums<To> sums_as() const {
    return cascade_.template converted<To>(features_, targets_);
  }

  /// For the library: the totals themselves, once there is some row.
  Sums& sums(detail::Checked /*tag*/) { return cascade_.collapse(); }

 private:
  static constexpr const char* name = "Moments";

  static void check_size(const char* what, Index size, int known, Index least) {
    const bool holds = known == Eigen::Dynamic ? size >= least : size == known;
    if (holds) return;
    detail::fail<SettingError>(name, what, " is ", size, "; it must be ", known == Eigen::Dynamic ? "at least " : "",
                               known == Eigen::Dynamic ? least : known, " for this type");
  }

  Status add_in_place(const detail::FewRows<Scalar>& batch) {
    Status status = Status::ok;
    Sums sums = detail::sum_in_place<Real, room>(batch, status);
    if (status != Status::ok || sums.rows == 0) return status;
    cascade_.add(std::move(sums));
    if (batch.weights.rows > 0) log_weights_ += detail::sum_of_logarithms<Scalar>({batch.weights});
    return status;
  }

  Index features_ = Features;
  Index targets_ = Targets;
  detail::Cascade<Real, room> cascade_;
  double log_weights_ = 0;
};

namespace detail {

/// The sums that a fit needs: about the means, or about zero if it has no intercept.
template <class Real, class Scalar, int Features, int Targets>
auto sums_for(std::string_view who, const Moments<Scalar, Features, Targets>& moments, bool fit_intercept) {
  if (moments.rows() == 0) check_has_rows(who, "moments", 0);
  auto sums = moments.template sums_as<Real>();
  if (!fit_intercept) sums.uncentre();
  return sums;
}

}  // namespace detail
}  // namespace linreg
