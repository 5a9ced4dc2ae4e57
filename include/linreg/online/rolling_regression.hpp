#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "linreg/online/live_window.hpp"
#include "linreg/online/window_fitter.hpp"

namespace linreg {

/// A vector, array, span or Eigen vector of time stamps.
template <class T>
concept TimeStamps = requires(const T& list) { std::size(list); } && TimeStamp<detail::ElementOf<T>>;

/// A least-squares or ridge fit for the window that ends at each row. Each is as accurate as a fresh fit of its rows,
/// whatever came before them. With neither `window` nor `duration`, windows expand from the first row.
struct RollingRegression {
  Index window = 0;     ///< The rows in a window, those that are skipped or of weight 0 included.
  Duration duration{};  ///< In place of `window`: a row at time t ends the window (t - duration, t].
  /// The rows of positive weight that a window needs. If not set, it needs one for each parameter, and with
  /// `window` its full length.
  std::optional<Index> min_rows{};
  double alpha = 0;  ///< The penalty, as in Ridge.
  bool fit_intercept = true;
  bool skip_nan = false;  ///< Gives weight 0 to a row with a NaN, which is otherwise an error.
  // Results that are computed only on request.
  bool standard_errors = false;
  bool r2 = false;
  bool predictions = false;

  template <Numbers XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] RollingFit<detail::ScalarOf<XType>> fit(const XType& X, const YType& y,
                                                        const WType& weights = {}) const {
    rule().check_stamped(false, "fit", "fit_by_time");
    return fit_windows(X, y, weights,
                       [this](Index last) { return window > 0 ? std::max(last + 1 - window, Index{0}) : 0; });
  }

  /// The stamps are sorted. A window holds no row after its last, even one with the same stamp.
  template <TimeStamps Times, Numbers XType = detail::Braced, Numbers YType = detail::Braced,
            RowWeights WType = Unweighted>
  [[nodiscard]] RollingFit<detail::ScalarOf<XType>> fit_by_time(const Times& times, const XType& X, const YType& y,
                                                                const WType& weights = {}) const {
    rule().check_stamped(true, "fit", "fit_by_time");
    const std::uint64_t span = duration.in(name, detail::ticks_of(detail::ElementOf<Times>{}).unit);
    detail::Buffer<Index> firsts(std::ssize(times));
    auto oldest = std::begin(times);
    Index first = 0;
    Index last = 0;
    for (std::int64_t before = INT64_MIN; const auto& time : times) {
      const std::int64_t now = detail::ticks_of(time).count;
      if (now < std::exchange(before, now)) detail::fail_out_of_order(detail::join({"times(", last, ")"}));
      for (; detail::age(detail::ticks_of(*oldest).count, now) >= span; ++oldest) ++first;
      firsts[last++] = first;
    }
    return fit_windows(X, y, weights, [&](Index row) { return firsts[row]; }, firsts.size());
  }

  /// The form for live data, which takes one row at a time.
  template <std::floating_point Scalar = double>
  [[nodiscard]] LiveWindow<Scalar> start(Index features) const {
    return {rule(), features};
  }

 private:
  static constexpr const char* name = detail::WindowRule::who;

  [[nodiscard]] detail::WindowRule rule() const {
    const detail::WindowRule checked{window, duration, min_rows, {alpha, fit_intercept}, skip_nan};
    checked.check();
    if (standard_errors && alpha > 0) {
      detail::fail<SettingError>(name,
                                 "the standard errors of least squares do not hold with a penalty; unset one of them");
    }
    return checked;
  }

  template <class XType, class YType, class WType>
  [[nodiscard]] auto fit_windows(const XType& X, const YType& y, const WType& weights,
                                 detail::Callback<Index(Index)> first_of, std::optional<Index> stamps = {}) const {
    using Scalar = detail::ScalarOf<XType>;
    const detail::Arguments<Scalar> arguments(name, X, y);
    const detail::Input<Scalar> given(name, weights);
    detail::Dataset<Scalar> data = arguments.data();
    detail::check_has_rows(name, "X", data.rows());
    detail::check_columns(name, "y", data.targets(), 1);
    detail::check_same_rows(name, "times", stamps.value_or(data.rows()), "X", data.rows());
    detail::View<Scalar> factors = given.column();
    if constexpr (Numbers<WType>) detail::check_weight_shape(name, factors, "X", data.rows());
    const Vector<Scalar> kept =
        skip_nan ? weights_of_complete_rows<Scalar>({data.X, data.Y, factors}) : Vector<Scalar>();
    if (skip_nan) factors = detail::strided(kept);
    if (factors.rows > 0) data.weights = detail::check_weights(name, factors, "X", data.rows());
    detail::column_ranges(data);  // Throws for a value that is not finite.
    return RollingFit<Scalar>(fit_rows<Scalar>({data.X, data.Y, factors}, first_of));
  }

  template <class Scalar>
  static Vector<Scalar> weights_of_complete_rows(const detail::FewRows<Scalar>& rows) {
    Vector<Scalar> weights(rows.rows());
    for (Index i = 0; i < rows.rows(); ++i) {
      bool missing = detail::is_nan(rows.weight(i));
      for (Index j = 0; j < rows.columns(); ++j) missing = missing || detail::is_nan(rows.value(i, j));
      weights(i) = static_cast<Scalar>(missing ? 0 : rows.weight(i));
    }
    return weights;
  }

  template <class Scalar>
  [[nodiscard]] detail::WindowResults<Scalar> fit_rows(const detail::FewRows<Scalar>& rows,
                                                       detail::Callback<Index(Index)> first_of) const {
    const detail::WindowRule checked = rule();
    const Index n = rows.rows();
    const Index p = rows.X.columns;
    checked.check_room(p);
    detail::check_gram_size(name, p + 1);
    detail::WindowResults<Scalar> results{
        detail::allocate_matrix<Scalar>(name, n, p),
        Vector<Scalar>(n),
        std::vector<Status>(static_cast<std::size_t>(n), Status::ok),
        detail::allocate_matrix<Scalar>(name, standard_errors ? n : 0, p + (fit_intercept ? 1 : 0)),
        Vector<Scalar>(r2 ? n : 0),
        Vector<Scalar>(predictions ? n : 0)};
    if (predictions) results.predictions(0) = static_cast<Scalar>(detail::undefined);
    // Each task sums its first window afresh. That costs less than its solves if it has as many windows as rows in one.
    const Index usual_length = std::max(n - first_of(n - 1), n / 2 + 1 - first_of(n / 2));
    const Index tasks = detail::task_count(n * (p + 2) * (p + 2), std::max(n / usual_length, Index{2}));
    detail::parallel_for(tasks, [&](Index task) {
      const detail::Span lasts = detail::Span{0, n}.piece(task, tasks);
      if (lasts.size() > 0) detail::WindowFitter<Scalar>(checked, rows, results).fit(lasts, first_of);
    });
    return results;
  }
};

}  // namespace linreg
