#pragma once

#include <algorithm>
#include <vector>

#include "linreg/online/group_fitter.hpp"
#include "linreg/online/rolling_regression.hpp"

namespace linreg {

/// Fits an estimator to each group of rows, in parallel. The rows need not be sorted by group, and keep their order
/// within one. A group that cannot be fitted gets a status; settings that fail in every group throw.
/// Any function of yours that the estimator holds is called from several threads at once.
template <class Estimator = LinearRegression>
struct Grouped {
  Estimator estimator{};

  template <GroupIds Ids, Numbers XType = detail::Braced, Numbers YType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit(const Ids& groups, const XType& X, const YType& y, const WType& weights = {}) const {
    return fit_groups(groups, X, y, weights, [&](const auto& /*rows*/, detail::Span /*places*/, const auto&... data) {
      return detail::fit_with(estimator, data...);
    });
  }

  /// For a RollingRegression with a duration. The stamps are sorted within each group.
  template <GroupIds Ids, TimeStamps Times, Numbers XType = detail::Braced, Numbers YType = detail::Braced,
            RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_by_time(const Ids& groups, const Times& times, const XType& X, const YType& y,
                                 const WType& weights = {}) const {
    detail::check_same_rows(name, "times", std::ssize(times), "groups", std::ssize(groups));
    return fit_groups(groups, X, y, weights, [&](const auto& rows, detail::Span places, const auto&... data) {
      std::vector<detail::ElementOf<Times>> stamps;
      for (Index place = places.first; place < places.end; ++place)
        stamps.push_back(std::begin(times)[rows.row(place)]);
      return estimator.fit_by_time(stamps, data...);
    });
  }

 private:
  static constexpr const char* name = "Grouped";

  /// fit(row groups, a group's places, X, y, weights) fits one group.
  template <class Ids, class XType, class YType, class WType, class Fit>
  [[nodiscard]] auto fit_groups(const Ids& ids, const XType& X, const YType& y, const WType& weights,
                                const Fit& fit) const {
    using Scalar = detail::ScalarOf<XType>;
    using Key = detail::KeyOf<detail::ElementOf<Ids>>;
    const detail::Arguments<Scalar> arguments(name, X, y);
    const detail::Input<Scalar> factors(name, weights);
    const detail::FewRows<Scalar> rows{arguments.data().X, arguments.data().Y, factors.column()};
    detail::check_has_rows(name, "X", rows.rows());
    detail::check_same_rows(name, "groups", std::ssize(ids), "X", rows.rows());
    if constexpr (Numbers<WType>) detail::check_weight_shape(name, rows.weights, "X", rows.rows());
    const detail::RowGroups<Key> groups(name, ids);

    const auto fit_one = [&](const detail::FewRows<Scalar>& own, detail::Span places) {
      const auto targets = detail::mapped<Scalar, detail::targets_of<YType>>(own.Y);
      if constexpr (Numbers<WType>) {
        return fit(groups, places, detail::mapped(own.X), targets, detail::mapped<Scalar, 1>(own.weights));
      } else {
        return fit(groups, places, detail::mapped(own.X), targets, Unweighted{});
      }
    };
    using Model = decltype(fit_one(rows, {}));
    detail::GroupFits<Model> fits =
        detail::fit_groups<Key, Scalar, Model>(groups, rows, detail::sweepable(estimator), fit_one);
    const auto refused = [](const auto& outcome) { return outcome && outcome->status == Status::bad_setting; };
    if (std::ranges::all_of(fits.outcomes, refused)) detail::raise(SettingError(fits.outcomes[0]->message));
    return GroupedModel<Key, Model>(groups.keys(), std::move(fits));
  }
};

template <class Estimator>
Grouped(Estimator) -> Grouped<Estimator>;

}  // namespace linreg
