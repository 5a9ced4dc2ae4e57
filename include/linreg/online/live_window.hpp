#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "linreg/online/window_rule.hpp"
#include "linreg/online/window_sums.hpp"
#include "linreg/solvers/from_moments.hpp"

namespace linreg {

/// A rolling regression that takes one row at a time, as `RollingRegression::start` makes it. It keeps the rows of
/// its window, or none if that expands. A push that throws changes nothing.
template <std::floating_point Scalar = double>
class LiveWindow {
 public:
  LiveWindow(const detail::WindowRule& rule, Index features)
      : rule_(rule), features_(Moments<Scalar>(features).features()) {
    rule.check();
    rule.check_room(features);
  }

  /// x is a row, column or list of the features, or a plain number if there is only one.
  template <Sample XType = detail::Braced>
  void push(const XType& x, double y, double weight = 1) {
    rule_.check_stamped(false, "push", "push_at");
    store(x, y, weight);
    slide(rule_.window > 0 ? std::max(end_ - rule_.window, Index{0}) : 0);
  }

  /// Stamps may repeat but not go back.
  template <Sample XType = detail::Braced>
  void push_at(const TimeStamp auto& time, const XType& x, double y, double weight = 1) {
    rule_.check_stamped(true, "push", "push_at");
    const detail::Ticks now = detail::ticks_of(time);
    const std::uint64_t span = rule_.duration.in(who, now.unit);
    if (end_ > 0 && now.unit != unit_) detail::fail<DataError>(who, "time is in other units than the stamps before it");
    if (end_ > 0 && now.count < stamps_.back()) detail::fail_out_of_order("time");
    store(x, y, weight);
    unit_ = now.unit;
    stamps_.push_back(now.count);
    while (detail::age(stamps_.front(), now.count) >= span) stamps_.pop_front();
    slide(end_ - std::ssize(stamps_));
  }

  /// The rows of positive weight in the window.
  [[nodiscard]] std::int64_t rows() const { return end_ == 0 ? 0 : window_.rows(); }

  /// Whether they are enough for a model.
  [[nodiscard]] bool ready() const { return rule_.enough(rows(), end_, features_); }

  /// The window's Moments, for `summarize` or another estimator.
  [[nodiscard]] Moments<Scalar> moments() const {
    if (end_ == 0) return Moments<Scalar>(features_);
    auto total = window_.total();
    return {detail::Checked{}, std::move(total.sums), total.log_weights};
  }

  /// The fit of the window. Throws unless it is ready.
  [[nodiscard]] LinearModel<Scalar> model() const {
    if (!ready())
      detail::fail<ShapeError>(who, "the window has ", rows(), " rows, which are too few; wait until ready()");
    return detail::solve_sums<Scalar>(window_.total().sums, rule_.problem).template model<LinearModel<Scalar>>(who);
  }

  [[nodiscard]] Result<LinearModel<Scalar>> try_model() const {
    if (!ready()) return Status::too_few_rows;
    return detail::solve_sums<Scalar>(window_.total().sums, rule_.problem).template try_model<LinearModel<Scalar>>();
  }

 private:
  static constexpr const char* who = detail::WindowRule::who;

  [[nodiscard]] Index width() const { return features_ + 2; }

  template <class XType>
  void store(const XType& x, double y, double weight) {
    detail::check_sample_size(who, "x", detail::sample_size(x), features_, "feature");
    const auto sample = detail::sample_of<Scalar>(x);
    bool missing = detail::is_nan(y) || detail::is_nan(weight);
    for (Index j = 0; j < features_; ++j) missing = missing || detail::is_nan(sample(j));
    const auto kept_weight = static_cast<Scalar>(rule_.skip_nan && missing ? 0 : weight);
    detail::check_sample<Scalar>(who, x, y, kept_weight, features_);
    for (Index j = 0; j < features_; ++j) cells_.push_back(sample(j));
    cells_.insert(cells_.end(), {static_cast<Scalar>(y), kept_weight});
    ++end_;
  }

  void slide(Index first) {
    const detail::View<Scalar> all{cells_.data(), end_ - offset_, width(), width(), 1};
    window_.slide(
        {all.middle_columns(0, features_), all.middle_columns(features_, 1), all.middle_columns(features_ + 1, 1)},
        offset_, first, end_);
    // Rows that are never read again are dropped once they are the majority.
    const Index spent = (rule_.expands() ? end_ : first) - offset_;
    if (2 * spent < all.rows) return;
    cells_.erase(cells_.begin(), cells_.begin() + spent * width());
    offset_ += spent;
  }

  detail::WindowRule rule_;
  Index features_;
  std::vector<Scalar> cells_;  ///< The features, y and weight of each row from `offset_` on.
  Index offset_ = 0;
  Index end_ = 0;
  std::deque<std::int64_t> stamps_;  ///< Of the window's rows.
  detail::TimeUnit unit_;
  detail::ExactWindow<Scalar> window_;
};

}  // namespace linreg
