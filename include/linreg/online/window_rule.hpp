#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "linreg/core/checks.hpp"
#include "linreg/online/duration.hpp"
#include "linreg/solvers/ladder.hpp"

namespace linreg::detail {

/// Which rows a window holds, and when they are enough: what the batch and the live form share.
struct WindowRule {
  static constexpr const char* who = "RollingRegression";

  Index window = 0;
  Duration duration{};
  std::optional<Index> min_rows{};
  LeastSquares problem{};
  bool skip_nan = false;

  void check() const {
    check_non_negative(who, "window", static_cast<double>(window));
    check_non_negative(who, "duration", static_cast<double>(duration.count()));
    check_non_negative(who, "alpha", problem.alpha);
    if (window > 0 && duration.count() > 0) fail<SettingError>(who, "window and duration are both set; choose one");
    const Index least = min_rows.value_or(1);
    check_setting(least >= 1 && (window == 0 || least <= window), who, "min_rows", static_cast<double>(least),
                  window == 0 ? "at least 1" : "from 1 to window");
  }

  /// Stamps go with a duration, and only with one.
  void check_stamped(bool stamped, std::string_view plain_call, std::string_view stamped_call) const {
    if (stamped == (duration.count() > 0)) return;
    if (stamped) fail<SettingError>(who, "there are time stamps but no duration; set it, or call ", plain_call);
    fail<SettingError>(who, "duration is set, so each row needs a time stamp; call ", stamped_call);
  }

  [[nodiscard]] bool expands() const { return window == 0 && duration.count() == 0; }

  /// Whether a window that ends before row `end`, and has `counted` rows of positive weight, is fitted.
  [[nodiscard]] bool enough(std::int64_t counted, std::int64_t end, Index features) const {
    if (min_rows) return counted >= *min_rows;
    const Index parameters = std::max(features + (problem.fit_intercept ? 1 : 0), Index{1});
    return end >= window && counted >= (problem.alpha > 0 && window > 0 ? std::min(parameters, window) : parameters);
  }

  /// Without a penalty, a window that is shorter than the parameters would never be fitted.
  void check_room(Index features) const {
    if (window == 0 || enough(window, window, features)) return;
    fail<SettingError>(who, "window is ", window, ", too few rows for ", features,
                       " features; lengthen it, set alpha, or set min_rows for fits of least norm");
  }
};

[[noreturn]] inline void fail_out_of_order(const std::string& place) {
  fail<DataError>(WindowRule::who, place, " is earlier than the stamp before it; sort the rows by time");
}

}  // namespace linreg::detail
