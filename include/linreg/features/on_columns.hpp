#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "linreg/features/transformer.hpp"
#include "linreg/features/units.hpp"

namespace linreg {
namespace detail {

inline constexpr const char* on_columns_name = "OnColumns";

template <class Scalar>
Matrix<Scalar> gather_columns(View<Scalar> X, const std::vector<Index>& columns) {
  Matrix<Scalar> chosen = allocate_matrix<Scalar>(on_columns_name, X.rows, std::ssize(columns));
  Index k = 0;
  for (const Index j : columns) copy_values(X.middle_columns(j, 1), strided(chosen).middle_columns(k++, 1));
  return chosen;
}

/// A step sees only the chosen columns, so its errors are told how it counts them.
template <class Call>
auto within_columns(const std::vector<Index>& columns, const Call& call) {
#ifdef __cpp_exceptions
  try {
    return call();
  } catch (const DataError& error) {
    std::string list;
    for (const Index j : columns) list += join({list.empty() ? "" : ", ", j});
    fail<DataError>(join({on_columns_name, " {", list, "}"}), error.what(), " (columns are counted within the choice)");
  }
#else
  return call();
#endif
}

}  // namespace detail

template <class Fitted>
class FittedOnColumns {
 public:
  FittedOnColumns(Index inputs, std::vector<Index> columns, Fitted step)
      : inputs_(inputs), chosen_(std::move(columns)), step_(std::move(step)), plan_(inputs) {
    std::vector<bool> taken(static_cast<std::size_t>(inputs));
    for (const Index j : chosen_) {
      if (taken[static_cast<std::size_t>(j)]) detail::fail<SettingError>(name, "columns has ", j, " twice");
      taken[static_cast<std::size_t>(j)] = true;
    }
    for (Index j = 0; j < inputs; ++j) {
      if (!taken[static_cast<std::size_t>(j)]) others_.push_back(j);
    }
    if constexpr (detail::HasPlan<Fitted>) widen(step_.plan());
  }

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] std::vector<Index> columns() const { return chosen_; }
  [[nodiscard]] const Fitted& step() const& { return step_; }
  [[nodiscard]] Fitted step() && { return std::move(step_); }

  template <Numbers XType>
  [[nodiscard]] auto transform(const XType& X) const {
    using Scalar = detail::ScalarOf<XType>;
    const detail::Input<Scalar> input(name, X);
    const detail::View<Scalar> view = input.view();
    detail::check_columns(name, "X", view.columns, inputs_);
    const Matrix<Scalar> made = detail::within_columns(
        chosen_, [&] { return detail::transform_step(step_, detail::gather_columns(view, chosen_)); });
    Matrix<Scalar> out = detail::allocate_matrix<Scalar>(name, view.rows, std::ssize(others_) + made.cols());
    const auto place = [&](detail::View<Scalar> from, Index j, Index to) {
      detail::copy_values(from.middle_columns(j, 1), detail::strided(out).middle_columns(to, 1));
    };
    for (Index k = 0; k < std::ssize(others_); ++k) place(view, other(k), place_of_other(k));
    for (Index k = 0; k < made.cols(); ++k) place(detail::strided(made), k, place_of_made(k));
    return out;
  }

  [[nodiscard]] Names names(const Names& inputs) const
    requires detail::HasNames<Fitted>
  {
    detail::check_names(name, inputs, inputs_);
    Names made;
    for (const Index j : chosen_) made.push_back(detail::name_at(inputs, j));
    made = detail::step_names(step_, made);
    Names all(others_.size() + made.size());
    const auto at = [&](Index j) -> std::string& { return all[static_cast<std::size_t>(j)]; };
    for (Index k = 0; k < std::ssize(others_); ++k) at(place_of_other(k)) = detail::name_at(inputs, other(k));
    for (Index k = 0; k < std::ssize(made); ++k) at(place_of_made(k)) = detail::name_at(made, k);
    return all;
  }

  // For Pipeline.
  static constexpr bool columnwise = detail::Columnwise<Fitted>;

  [[nodiscard]] const detail::ColumnPlan& plan() const
    requires detail::HasPlan<Fitted>
  {
    return plan_;
  }

  [[nodiscard]] detail::Units trace(const detail::Units& inputs) const {
    const auto moved = [&](Index from, Index to) {
      detail::Mixture mixture = inputs.affine(from);
      mixture.terms[0].first = to;
      return mixture;
    };
    detail::Units made;
    for (Index k = 0; k < std::ssize(chosen_); ++k) made.set(k, moved(chosen(k), k));
    made = detail::trace_units(step_, made);
    detail::Units units;
    for (Index k = 0; k < std::ssize(others_); ++k) units.set(place_of_other(k), moved(other(k), place_of_other(k)));
    for (Index k = 0; k < made.size(); ++k) {
      detail::Mixture mixture = made[k];
      for (auto& term : mixture.terms) term.first = place_of_made(term.first);
      units.set(place_of_made(k), std::move(mixture));
    }
    return units;
  }

 private:
  static constexpr const char* name = detail::on_columns_name;

  [[nodiscard]] Index chosen(Index k) const { return chosen_[static_cast<std::size_t>(k)]; }
  [[nodiscard]] Index other(Index k) const { return others_[static_cast<std::size_t>(k)]; }
  [[nodiscard]] Index place_of_other(Index k) const { return columnwise ? other(k) : k; }
  [[nodiscard]] Index place_of_made(Index k) const { return columnwise ? chosen(k) : std::ssize(others_) + k; }

  /// Makes the plan over all columns from the step's plan over the chosen ones.
  void widen(const detail::ColumnPlan& inner) {
    detail::check_columns(name, "the step's input", inner.inputs(), std::ssize(chosen_));
    detail::Buffer<Index> sources(std::ssize(others_) + inner.outputs());  // k for a made column, ~j for input j.
    for (Index k = 0; k < std::ssize(others_); ++k) sources[place_of_other(k)] = ~other(k);
    for (Index k = 0; k < inner.outputs(); ++k) sources[place_of_made(k)] = k;
    for (const Index source : sources) {
      if (source < 0) {
        plan_.add(~source);
        continue;
      }
      std::vector<Index> factors;
      for (const Index k : inner.factors(source)) factors.push_back(chosen(k));
      plan_.add(factors, inner.column(source).shift, inner.column(source).scale);
    }
  }

  Index inputs_;
  std::vector<Index> chosen_;
  std::vector<Index> others_;
  Fitted step_;
  detail::ColumnPlan plan_;
};

/// Applies a step to chosen columns, and passes the others through. A step that changes each column on its own
/// (a scaler, Imputer, Log, Sqrt, MapValues) leaves it in its place; what any other step makes goes last.
template <class Step>
struct OnColumns {
  std::vector<Index> columns{};
  Step step{};

  template <Numbers XType, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit(const XType& X, const WType& weights = {}) const {
    const detail::Arguments<detail::ScalarOf<XType>> arguments(detail::on_columns_name, X, detail::NoTargets{},
                                                               weights);
    const auto view = arguments.data().X;
    detail::check_column_choice(detail::on_columns_name, columns, view.columns);
    const auto fit_chosen = [&] { return detail::fit_step(step, detail::gather_columns(view, columns), weights); };
    return FittedOnColumns(view.columns, columns, detail::within_columns(columns, fit_chosen));
  }

  template <Numbers XType, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_transform(const XType& X, const WType& weights = {}) const {
    return fit(X, weights).transform(X);
  }
};

template <class Step>
OnColumns(std::vector<Index>, Step) -> OnColumns<Step>;

}  // namespace linreg
