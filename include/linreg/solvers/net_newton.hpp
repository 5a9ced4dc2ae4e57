#pragma once

// Once the signs of the slopes are settled, an elastic net is a linear system in the free ones. Solving that makes
// the coefficients right, where coordinate descent on correlated columns makes only the objective nearly so.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include "linreg/solvers/active_factor.hpp"
#include "linreg/solvers/conjugate_gradients.hpp"
#include "linreg/solvers/net_point.hpp"

namespace linreg::detail {

template <class Real>
class NetNewton {
 public:
  explicit NetNewton(NetPoint<Real>& point)
      : point_(&point), in_factor_(point.design().features(), false), scattered_(point.design().features(), 0.0) {}

  /// Whether some free columns were so nearly dependent that Real may not have been precise enough.
  [[nodiscard]] bool doubtful() const { return doubtful_; }

  /// Whether a column was taken as dependent while its penalty was too near the noise to tell that from nearly so.
  [[nodiscard]] bool blind() const { return blind_; }

  /// Minimises over the free slopes, fixing each that reaches a kink or a bound on the way. While the factor would
  /// cost more than conjugate gradients have so far, it takes one inexact step with those.
  void minimise() {
    // A step from rounded derivatives is itself off by the condition number, and further steps refine it.
    for (int refinements = 2; refinements >= 0;) {
      objective_ = point_->refresh();
      free_.clear();
      std::ranges::copy_if(point_->working_set(), std::back_inserter(free_),
                           [&](Index j) { return point_->is_free(j); });
      if (free_.empty()) return;
      const Index price = factor_price();
      if (free_.size() > largest_factor || price > steps_worth_skipping + steps_spent_) {
        advance(free_, iterate(free_, false), 1);
        return;
      }
      steps_spent_ = 0;
      if (!update_factor()) continue;
      const bool exact = factor_alpha_ == point_->alpha() || !has_l2();
      const std::span<const Index> members = factor_.members();
      if (!advance(members, exact ? solve(pulls(members)) : iterate(members, true), 1)) continue;
      refinements = doubtful_ ? refinements - 1 : -1;
    }
  }

 private:
  static constexpr std::size_t largest_factor = 8192;  // 256 MB of doubles.
  static constexpr Index steps_worth_skipping = 60;    // About what conjugate gradients take on easy columns.
  /// A column that the members explain to within this share of its square is dependent.
  static constexpr double dependent = is_doubled<Real> ? 1e-26 : 1e-12;

  [[nodiscard]] bool has_l2() const {
    return std::ranges::any_of(free_, [&](Index j) { return point_->l2(j) > 0; });
  }

  /// A factor made for a nearby alpha has the wrong ridge term, but still serves as a preconditioner.
  [[nodiscard]] bool factor_is_stale() const {
    return has_l2() && (point_->alpha() < factor_alpha_ / 2 || point_->alpha() > factor_alpha_ * 2);
  }

  /// What bringing the factor up to date would cost, in steps of conjugate gradients.
  [[nodiscard]] Index factor_price() const {
    const bool stale = factor_is_stale();
    const Index size = std::ssize(free_);
    Index step = 0;
    Index products = 0;
    Index missing = 0;
    for (const Index j : free_) {
      step += point_->design().move_cost(j) + point_->design().product_cost(j);
      products += point_->design().product_cost(j);
      missing += stale || !in_factor_[j] ? 1 : 0;
    }
    return missing * (products + size * size / 2) / (2 * step);
  }

  [[nodiscard]] Vector<double> pulls(std::span<const Index> columns) const {
    Vector<double> values(std::ssize(columns));
    point_->design().correlations(columns, values.data());
    std::ranges::transform(columns, std::span(values.data(), columns.size()), values.data(),
                           [&](Index j, double value) { return point_->pull(j, value); });
    return values;
  }

  [[nodiscard]] Vector<double> solve(Vector<double> right) const {
    Buffer<Real> work(right.size());
    std::transform(right.begin(), right.end(), work.data(), as<Real, double>);
    factor_.solve_lower(work.data());
    factor_.solve_upper(work.data());
    std::transform(work.begin(), work.end(), right.data(), as<double, Real>);
    return right;
  }

  /// The Newton step by conjugate gradients. It leaves the Design's residuals spoiled.
  Vector<double> iterate(std::span<const Index> columns, bool with_factor) {
    Vector<double> ridge(std::ssize(columns));
    Vector<double> weights(ridge.size());
    std::ranges::transform(columns, ridge.data(), [&](Index j) { return point_->l2(j); });
    std::ranges::transform(columns, weights.data(),
                           [&](Index j) { return 1 / (square(point_->deviation(j)) + point_->l2(j)); });
    const auto multiply = [&](const Vector<double>& v, Vector<double>& out) {
      Index k = 0;
      for (const Index j : columns) scattered_[j] = v(k++);
      point_->design().reset(columns, scattered_.data(), Design<Real>::no_target);
      point_->design().correlations(columns, out.data());
      out = ridge.cwiseProduct(v) - out;
    };
    const auto precondition = [&](Vector<double>& v) { v = with_factor ? solve(v) : v.cwiseProduct(weights).eval(); };
    // The signs may yet change, so six digits are enough for one step; but not less than rounding allows.
    const double floor = square(point_->noise(columns[0]) / point_->deviation(columns[0]) / 4);
    double goal = 0;
    const auto go_on = [&](Index step, const Vector<double>& residual) {
      const double size = residual.cwiseAbs2().cwiseProduct(weights).maxCoeff();
      if (step == 0) goal = std::max(size * 1e-12, floor);
      steps_spent_ += with_factor ? 0 : 1;
      return size > goal && step < 2 * steps_worth_skipping;
    };
    return conjugate_gradients(pulls(columns), multiply, precondition, go_on);
  }

  /// Makes the factor hold the free columns, but for dependent ones. Returns false if one of those moved the point.
  bool update_factor() {
    const bool stale = factor_is_stale();
    for (Index k = factor_.size() - 1; k >= 0; --k) {
      const Index j = factor_.members()[static_cast<std::size_t>(k)];
      if (!stale && point_->is_free(j)) continue;
      in_factor_[j] = false;
      factor_.remove(k);
    }
    if (factor_.size() == 0) factor_alpha_ = point_->alpha();
    return std::ranges::all_of(free_, [&](Index j) { return in_factor_[j] || admit(j); });
  }

  bool admit(Index j) {
    Buffer<Real> row(factor_.size() + 1);
    columns_.assign(factor_.members().begin(), factor_.members().end());
    columns_.push_back(j);
    point_->design().products(j, columns_, row.data());
    const Real own = row[factor_.size()] + as<Real>(point_->l2(j));
    const Real left = factor_.reduce(row.data(), own);
    const double share = as<double>(left) / as<double>(own);
    if (share > dependent) {
      doubtful_ = doubtful_ || share < 1e-5;
      factor_.append(j, row.data(), left);
      in_factor_[j] = true;
      return true;
    }

    // Along the dependency the fit stays as it is, so the penalty falls in a straight line until some slope stops.
    doubtful_ = doubtful_ || point_->l1(j) < 1e9 * point_->noise(j);
    blind_ = blind_ || point_->l1(j) < 1e6 * point_->noise(j);
    factor_.solve_upper(row.data());
    row[factor_.size()] = as<Real>(-1.0);
    Vector<double> direction(row.size());
    std::transform(row.begin(), row.end(), direction.data(), as<double, Real>);
    const double rate = direction.dot(pulls(columns_));
    double noise = 0;
    for (Index k = 0; k < row.size(); ++k)
      noise += std::abs(direction(k)) * point_->noise(columns_[static_cast<std::size_t>(k)]);
    if (std::abs(rate) <= noise) return true;
    const bool unblocked = advance(columns_, direction * rate, 1 / (dependent * as<double>(own)));
    point_->refresh();
    return unblocked;
  }

  /// Moves by up to `length` times a direction of descent. Returns whether no slope reached a kink or a bound.
  bool advance(std::span<const Index> columns, const Vector<double>& direction, double length) {
    Buffer<double> start(direction.size());
    Buffer<double> stops(direction.size());
    Buffer<double> reaches(direction.size());
    Index blocked = 0;
    double nearest = length;
    for (Index k = 0; k < direction.size(); ++k) {
      const Index j = columns[static_cast<std::size_t>(k)];
      start[k] = point_->slope(j);
      stops[k] = direction(k) > 0 ? point_->ceiling(j) : point_->floor(j);
      const bool reached = std::abs(direction(k)) * length > std::abs(stops[k] - start[k]);
      reaches[k] = reached ? (stops[k] - start[k]) / direction(k) : 2 * length;
      blocked += reached ? 1 : 0;
      nearest = std::min(nearest, reaches[k]);
    }
    const auto go = [&](double step) {
      for (Index k = 0; k < direction.size(); ++k) {
        point_->set(columns[static_cast<std::size_t>(k)],
                    reaches[k] <= step * (1 + 4 * epsilon<double>) ? stops[k] : start[k] + step * direction(k));
      }
    };
    // Stopping several slopes at once saves a solve for each, but need not descend.
    for (double step = 1; blocked > 1 && length == 1 && step > std::max(nearest, 0.01); step /= 4) {
      go(step);
      if (point_->refresh() < objective_) return false;
    }
    go(nearest);
    return blocked == 0;
  }

  NetPoint<Real>* point_;
  ActiveFactor<Real> factor_;
  Buffer<bool> in_factor_;
  Buffer<double> scattered_;
  std::vector<Index> free_;
  std::vector<Index> columns_;
  double factor_alpha_ = 0;
  double objective_ = 0;
  Index steps_spent_ = 0;
  bool doubtful_ = false;
  bool blind_ = false;
};

}  // namespace linreg::detail
