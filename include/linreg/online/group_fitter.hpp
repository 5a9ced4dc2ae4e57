#pragma once

// Fits a run of groups: by the sweep where that applies and can be trusted, and otherwise by the estimator.

#include <algorithm>
#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "linreg/estimators/linear_regression.hpp"
#include "linreg/estimators/ridge.hpp"
#include "linreg/online/grouped_model.hpp"
#include "linreg/solvers/sweep_batch.hpp"

namespace linreg::detail {

/// The problem that the sweep may solve in an estimator's place.
template <class Estimator>
std::optional<LeastSquares> sweepable(const Estimator& estimator) {
  if constexpr (std::same_as<Estimator, LinearRegression>) return LeastSquares{0, estimator.fit_intercept};
  if constexpr (std::same_as<Estimator, Ridge>) {
    const bool plain = !estimator.standardize && is_finite(estimator.alpha) && estimator.alpha >= 0;
    if (plain) return LeastSquares{estimator.alpha, estimator.fit_intercept};
  }
  return std::nullopt;
}

/// Puts a group's sums, about its heaviest row, in a slot. Returns false if it is too long or its weights are faulty.
template <class Scalar>
bool load_group(const FewRows<Scalar>& rows, bool centre, SweepBatch<Scalar>& batch, Index slot) {
  // Beyond this, tiles repay what they cost to set up.
  constexpr Index most_parts = 8;
  const Index parts = divide_up(rows.rows(), most_few_rows<double>());
  if (parts > most_parts) return false;
  const FewWeights<Scalar> weights(rows);
  if (weights.status != Status::ok) return false;
  Buffer<ColumnFrame> frames(rows.columns());
  for (Index j = 0; j < frames.size(); ++j) {
    frames[j] = {0, centre ? rows.value(weights.heaviest, j) : 0};
    batch.shift(slot, j + 1) = frames[j].shift;
  }
  Buffer<double, packed(inline_columns)> sums(packed(rows.columns() + 1));
  // With up to five features the sums fit the registers, if their number is known.
  static constexpr std::array narrow{sum_few_rows<double, 2, Scalar>, sum_few_rows<double, 3, Scalar>,
                                     sum_few_rows<double, 4, Scalar>, sum_few_rows<double, 5, Scalar>,
                                     sum_few_rows<double, 6, Scalar>};
  const auto choice = static_cast<std::size_t>(rows.columns() - 2);
  const auto sum = choice < narrow.size() ? narrow[choice] : sum_few_rows<double, any_size, Scalar>;
  for (Index part = 0; part < parts; ++part) {
    const Span some = parts == 1 ? Span{0, rows.rows()} : Span{0, rows.rows()}.piece(part, parts);
    sum(rows.middle_rows(some.first, some.size()), frames.data(), 1, sums.data());
    for (Index k = 0; k < sums.size(); ++k) batch.cell(slot, k) = sums[k] + (part > 0 ? batch.cell(slot, k) : 0);
  }
  return true;
}

/// Fits some groups. It serves one thread.
template <class Key, class Scalar, class Model>
class GroupFitter {
 public:
  using Fit = Callback<Model(const FewRows<Scalar>&, Span)>;

  GroupFitter(const RowGroups<Key>& groups, const FewRows<Scalar>& rows, GroupFits<Model>& fits)
      : groups_(&groups), rows_(rows), fits_(&fits) {}

  void fit_each(Span some, Fit fit) {
    for (Index k = some.first; k < some.end; ++k) fit_one(k, take(groups_->places(k)), fit);
  }

  /// Groups that the sweep cannot vouch for are fitted as any others.
  void sweep_each(Span some, const LeastSquares& problem, Fit fit) {
    using Batch = SweepBatch<Scalar>;
    const Index p = rows_.X.columns;
    Batch batch(p, problem, false);
    for (Index first = some.first; first < some.end; first += Batch::slots) {
      const Index count = std::min(Batch::slots, some.end - first);
      const Span places{groups_->places(first).first, groups_->places(first + count - 1).end};
      const FewRows<Scalar> taken = take(places);
      const auto group = [&](Index slot) {
        const Span own = groups_->places(first + slot);
        return taken.middle_rows(own.first - places.first, own.size());
      };
      std::array<bool, Batch::slots> loaded{};
      for (Index slot = 0; slot < count; ++slot)
        loaded.data()[slot] = load_group(group(slot), problem.fit_intercept, batch, slot);
      batch.solve();
      for (Index slot = 0; slot < count; ++slot) {
        if (!loaded.data()[slot] || !batch.solved(slot)) fit_one(first + slot, group(slot), fit);
        double* column = fits_->swept.col(first + slot).data();
        for (Index j = 0; j <= p; ++j) column[j] = batch.parameter(slot, j);
        column[p + 1] = batch.inflation(slot);
      }
    }
  }

 private:
  FewRows<Scalar> take(Span places) {
    return {groups_->take(rows_.X, places, X_), groups_->take(rows_.Y, places, Y_),
            groups_->take(rows_.weights, places, weights_)};
  }

  void fit_one(Index k, const FewRows<Scalar>& rows, Fit fit) {
    const auto outcome = std::make_shared<typename GroupFits<Model>::Outcome>();
    fits_->outcomes[static_cast<std::size_t>(k)] = outcome;
#ifdef __cpp_exceptions
    try {
      outcome->model.emplace(fit(rows, groups_->places(k)));
    } catch (const Cancelled&) {
      throw;
    } catch (const SettingError& error) {
      outcome->status = Status::bad_setting;
      outcome->message = error.what();
    } catch (const Error& error) {
      outcome->status = fault_of(rows);
      outcome->message = error.what();
    }
#else
    outcome->model.emplace(fit(rows, groups_->places(k)));
#endif
  }

  static Status fault_of(const FewRows<Scalar>& rows) {
    const FewWeights<Scalar> weights(rows);
    if (weights.status != Status::ok) return weights.status;
    for (Index i = 0; i < rows.rows(); ++i) {
      for (Index j = 0; rows.weight(i) > 0 && j < rows.columns(); ++j) {
        if (!is_finite(rows.value(i, j))) return Status::not_finite;
      }
    }
    return weights.positive == 0 ? Status::too_few_rows : Status::failed;
  }

  const RowGroups<Key>* groups_;
  FewRows<Scalar> rows_;
  GroupFits<Model>* fits_;
  Matrix<Scalar> X_;
  Matrix<Scalar> Y_;
  Matrix<Scalar> weights_;
};

template <class Key, class Scalar, class Model>
GroupFits<Model> fit_groups(const RowGroups<Key>& groups, const FewRows<Scalar>& rows,
                            std::optional<LeastSquares> problem, typename GroupFitter<Key, Scalar, Model>::Fit fit) {
  GroupFits<Model> fits{rows.X.columns, rows.Y.columns};
  fits.outcomes.resize(static_cast<std::size_t>(groups.size()));
  // With more columns the Gram kernel's blocks of registers are faster than the few rows' sums.
  constexpr Index most_features = 24;
  if (rows.Y.columns > 1 || rows.X.columns > most_features) problem.reset();
  if (problem) {
    fits.swept = allocate_matrix<double>("Grouped", rows.X.columns + 2, groups.size());
    fits.alpha = problem->alpha;
    fits.fit_intercept = problem->fit_intercept;
  }
  const Index tasks = task_count(rows.rows() * rows.columns() * (problem ? 1 : 64), groups.size());
  parallel_for(tasks, [&](Index task) {
    GroupFitter<Key, Scalar, Model> fitter(groups, rows, fits);
    const Span some = Span{0, groups.size()}.piece(task, tasks);
    problem ? fitter.sweep_each(some, *problem, fit) : fitter.fit_each(some, fit);
  });
  return fits;
}

}  // namespace linreg::detail
