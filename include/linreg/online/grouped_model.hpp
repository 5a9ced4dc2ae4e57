#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/model/linear_model.hpp"
#include "linreg/online/row_groups.hpp"
#include "linreg/solvers/sweep.hpp"

namespace linreg {
namespace detail {

/// What came of each group. Most least-squares groups have only a column of `swept`: as models, they would take
/// longer to allocate than to fit.
template <class Model>
struct GroupFits {
  struct Outcome {
    std::optional<Model> model;
    Status status = Status::ok;
    std::string message{};
  };

  Index features = 0;
  Index targets = 0;
  std::vector<std::shared_ptr<const Outcome>> outcomes{};
  Matrix<double> swept{};  ///< The intercept, the coefficients and the largest variance inflation.
  double alpha = 0;
  bool fit_intercept = true;
};

}  // namespace detail

/// A model for each group that could be fitted, and a status for each.
template <class Key, class Model>
class GroupedModel {
  using Id = detail::KeyView<Key>;

 public:
  GroupedModel(std::vector<Key> ids, detail::GroupFits<Model> fits) : ids_(std::move(ids)), fits_(std::move(fits)) {}

  /// The groups' ids, in increasing order.
  [[nodiscard]] const std::vector<Key>& ids() const& { return ids_; }
  [[nodiscard]] std::vector<Key> ids() && { return std::move(ids_); }
  [[nodiscard]] Index size() const { return std::ssize(ids_); }
  [[nodiscard]] bool contains(Id id) const { return std::ranges::binary_search(ids_, id); }

  /// These three throw for an id that the fit did not see.
  [[nodiscard]] Status status(Id id) const { return outcome(id) == nullptr ? Status::ok : outcome(id)->status; }

  /// Why a group has no model, with its rows counted within the group; otherwise empty.
  [[nodiscard]] std::string message(Id id) const { return outcome(id) == nullptr ? "" : outcome(id)->message; }

  /// A copy of a group's model. Throws if it has none.
  [[nodiscard]] Model model(Id id) const {
    const auto* found = outcome(id);
    if constexpr (std::constructible_from<Model, detail::Checked, detail::View<double>, detail::View<double>,
                                          FitReport>) {
      if (found == nullptr) {
        const auto column = detail::strided(fits_.swept).middle_columns(position(id), 1);
        const Index p = column.rows - 2;
        return {detail::Checked{}, column.middle_rows(1, p), column.middle_rows(0, 1),
                detail::sweep_report(p, column(p + 1), fits_.alpha, fits_.fit_intercept)};
      }
    }
    if (found != nullptr && found->model) return *found->model;
    detail::fail<DataError>(name, "group ", spell(id), " has no model: ", message(id));
  }

  /// Each row's prediction by its group's model: NaN if the group has none, or was not seen.
  template <GroupIds Ids, Numbers XType = detail::Braced>
  [[nodiscard]] auto predict(const Ids& groups, const XType& X) const {
    using Scalar = detail::ScalarOf<XType>;
    const detail::Input<Scalar> input(name, X);
    const Index n = input.view().rows;
    detail::check_same_rows(name, "groups", std::ssize(groups), "X", n);
    if (n > 0) detail::check_columns(name, "X", input.view().columns, fits_.features);
    const detail::RowGroups<Key> rows(name, groups);
    decltype(std::declval<const Model&>().predict(Matrix<Scalar>())) all(n, fits_.targets);
    const Index tasks = detail::task_count(n * input.view().columns, rows.size());
    const auto predict_some = [&](Index task) {
      Matrix<Scalar> storage;
      const detail::Span some = detail::Span{0, rows.size()}.piece(task, tasks);
      for (Index k = some.first; k < some.end; ++k) {
        const detail::Span places = rows.places(k);
        predict_group(rows.keys()[static_cast<std::size_t>(k)], rows.take(input.view(), places, storage),
                      [&](Index i) { return all.row(rows.row(places.first + i)); });
      }
    };
    if (const auto failure = detail::failure_of([&] { detail::parallel_for(tasks, predict_some); })) {
      detail::check_finite(name, "X", input.view());  // The model would count rows within its group.
      std::rethrow_exception(failure);
    }
    return all;
  }

  /// For a RollingRegression, the results of all groups in the order of the fit's rows, given the same ids. Pass
  /// `[](const auto& fit) { return fit.coefficients(); }` or the like. A group with no model gives NaN.
  template <GroupIds Ids, class Select>
  [[nodiscard]] auto by_row(const Ids& groups, const Select& select) const {
    const detail::RowGroups<Key> rows(name, groups);
    using Values = std::remove_cvref_t<decltype(select(std::declval<const Model&>()))>;
    const auto none = static_cast<typename Values::Scalar>(detail::undefined);
    Values all = Values::Constant(std::ssize(groups), 1, none);
    for (Index k = 0; const Key& id : rows.keys()) {
      const detail::Span places = rows.places(k++);
      if (status(id) != Status::ok) continue;
      const Values part = select(model(id));
      detail::check_same_rows(name, "a group's result", part.rows(), "the group", places.size());
      if (part.cols() != all.cols()) all.setConstant(all.rows(), part.cols(), none);
      for (Index i = 0; i < part.rows(); ++i) all.row(rows.row(places.first + i)) = part.row(i);
    }
    return all;
  }

 private:
  static constexpr const char* name = "Grouped";

  static std::string spell(Id id) { return printable(detail::Text(id).string()); }

  [[nodiscard]] Index position(Id id) const {
    const auto found = std::ranges::lower_bound(ids_, id);
    if (found == ids_.end() || *found != id) detail::fail<DataError>(name, "the fit saw no group ", spell(id));
    return found - ids_.begin();
  }

  [[nodiscard]] const auto* outcome(Id id) const {
    return fits_.outcomes[static_cast<std::size_t>(position(id))].get();
  }

  /// out(i) is the row of the result for row i of the group.
  template <class Scalar>
  void predict_group(Id id, detail::View<Scalar> X, const auto& out) const {
    using Output = typename decltype(out(0))::Scalar;
    const Index k = std::ranges::lower_bound(ids_, id) - ids_.begin();
    const bool seen = k < size() && ids_[static_cast<std::size_t>(k)] == id;
    const auto* own = seen ? fits_.outcomes[static_cast<std::size_t>(k)].get() : nullptr;
    if (own != nullptr && own->model) {
      const auto predictions = own->model->predict(detail::mapped(X));
      for (Index i = 0; i < X.rows; ++i) out(i) = predictions.row(i);
    } else if (own != nullptr || !seen) {
      for (Index i = 0; i < X.rows; ++i) out(i).setConstant(static_cast<Output>(detail::undefined));
    } else {
      const double* parameters = fits_.swept.col(k).data();
      for (Index i = 0; i < X.rows; ++i) {
        double sum = 0;
        for (Index j = 0; j < X.columns; ++j) sum += X(i, j) * parameters[j + 1];
        const Output value = out(i)(0) = static_cast<Output>(sum + parameters[0]);
        if (!detail::is_finite(value)) detail::fail_prediction(detail::Dataset<Scalar>{name, X});
      }
    }
  }

  std::vector<Key> ids_;
  detail::GroupFits<Model> fits_;
};

}  // namespace linreg
