#pragma once

// Fits a run of windows: each by the sweep where that can be trusted, and otherwise from its Moments.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "linreg/inference/summarize.hpp"
#include "linreg/online/rolling_fit.hpp"
#include "linreg/online/window_rule.hpp"
#include "linreg/online/window_sums.hpp"
#include "linreg/solvers/from_moments.hpp"

namespace linreg::detail {

/// It serves one thread.
template <class Scalar>
class WindowFitter {
 public:
  /// A row that counts is finite.
  WindowFitter(const WindowRule& rule, const FewRows<Scalar>& rows, WindowResults<Scalar>& results)
      : rule_(&rule), rows_(rows), out_(&results) {
    if (features() > Batch::most_features) return;
    fast_.emplace(rows, rule.problem.fit_intercept);
    batch_.emplace(features(), rule.problem, wants_errors() || wants_r2());
  }

  /// Fits the windows that end at these rows. The one that ends at row i begins at first_of(i).
  void fit(Span lasts, Callback<Index(Index)> first_of) {
    Window window{first_of(lasts.first), first_of(lasts.first), 0};
    for (Index last = lasts.first; last < lasts.end; ++last) {
      for (; window.end <= last; ++window.end) window.counted += rows_.weight(window.end) > 0 ? 1 : 0;
      for (const Index first = first_of(last); window.first < first; ++window.first) {
        window.counted -= rows_.weight(window.first) > 0 ? 1 : 0;
      }
      if (!rule_->enough(window.counted, window.end, features())) {
        leave_out(last, Status::too_few_rows);
      } else if (fast_ && batch_) {
        fast_->load(window.first, window.end, *batch_, waiting_);
        windows_.data()[waiting_++] = window;
        if (waiting_ == Batch::slots) sweep(*batch_);
      } else {
        fit_exactly(window);
      }
    }
    if (batch_) sweep(*batch_);
  }

 private:
  using Batch = SweepBatch<Scalar>;
  struct Window {
    Index first = 0;
    Index end = 0;
    Index counted = 0;
  };

  [[nodiscard]] Index features() const { return rows_.X.columns; }
  [[nodiscard]] bool wants_errors() const { return out_->standard_errors.rows() > 0; }
  [[nodiscard]] bool wants_r2() const { return out_->r2.size() > 0; }

  void sweep(Batch& batch) {
    batch.solve();
    for (Index slot = 0; slot < waiting_; ++slot) {
      const Window& window = windows_.data()[slot];
      if (!batch.solved(slot)) {
        fit_exactly(window);
        continue;
      }
      const Index last = window.end - 1;
      write(last, [&](Index j) { return batch.parameter(slot, j); });
      if (wants_r2())
        out_->r2(last) = static_cast<Scalar>(1 - batch.residual_squares(slot) / batch.target_squares(slot));
      if (!wants_errors()) continue;
      const Index count = out_->standard_errors.cols();
      const double variance = batch.residual_squares(slot) / static_cast<double>(window.counted - count);
      for (Index k = 0; k < count; ++k) {
        out_->standard_errors(last, k) =
            static_cast<Scalar>(std::sqrt(variance * batch.variance(slot, features() + 1 - count + k)));
      }
    }
    waiting_ = 0;
  }

  void fit_exactly(const Window& window) {
    const Index last = window.end - 1;
    exact_.slide(rows_, 0, window.first, window.end);
    auto sums = exact_.total().sums;
    const Solution solution = solve_sums<Scalar>(sums, rule_->problem);
    const auto model = solution.try_model<LinearModel<Scalar>>();
    if (!model) return leave_out(last, model.status());
    write(last, [&](Index j) { return j == 0 ? solution.intercept(0) : solution.coefficient(j - 1, 0); });
    if (wants_errors()) {
      const Moments<Scalar> moments(Checked{}, sums, 0);
      out_->standard_errors.row(last) = summarize(*model, moments).standard_errors().template cast<Scalar>();
    }
    if (wants_r2()) out_->r2(last) = static_cast<Scalar>(r2_of(std::move(sums), solution));
  }

  [[nodiscard]] double r2_of(CentredSums<Wider<Scalar>> sums, const Solution& solution) const {
    if (!rule_->problem.fit_intercept) sums.uncentre();
    const Index p = features();
    std::vector<std::pair<Index, double>> residual{{p, -1.0}};
    for (Index j = 0; j < p; ++j) {
      residual.emplace_back(
          j, times_power_of_two(solution.coefficient(j, 0), sums.columns[j].exponent - sums.columns[p].exponent));
    }
    const auto total = as<double>(sums.products(p, p));
    return total > 0 ? 1 - std::max(as<double>(sums.squares_of(residual)), 0.0) / total : undefined;
  }

  /// parameter(0) is the intercept.
  void write(Index last, const auto& parameter) {
    out_->intercepts(last) = static_cast<Scalar>(parameter(0));
    for (Index j = 0; j < features(); ++j) out_->coefficients(last, j) = static_cast<Scalar>(parameter(j + 1));
    if (last + 1 >= out_->predictions.size()) return;
    double prediction = parameter(0);
    for (Index j = 0; j < features(); ++j) prediction += parameter(j + 1) * rows_.X(last + 1, j);
    out_->predictions(last + 1) = static_cast<Scalar>(prediction);
  }

  void leave_out(Index last, Status status) {
    out_->statuses[static_cast<std::size_t>(last)] = status;
    write(last, [](Index /*j*/) { return undefined; });
    if (wants_errors()) out_->standard_errors.row(last).setConstant(static_cast<Scalar>(undefined));
    if (wants_r2()) out_->r2(last) = static_cast<Scalar>(undefined);
  }

  const WindowRule* rule_;
  FewRows<Scalar> rows_;
  WindowResults<Scalar>* out_;
  std::optional<FastWindow<Scalar>> fast_;
  std::optional<Batch> batch_;
  ExactWindow<Scalar> exact_;
  std::array<Window, Batch::slots> windows_{};  ///< Those that wait in the batch.
  Index waiting_ = 0;
};

}  // namespace linreg::detail
