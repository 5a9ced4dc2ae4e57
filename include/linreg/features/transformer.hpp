#pragma once

// What a transformer is, and how one is called.

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/features/plan_chain.hpp"

namespace linreg {

/// Column names, in order.
using Names = std::vector<std::string>;

/// Turns a matrix into another with the same rows. It may also have `Names names(const Names& inputs) const`.
template <class T, class Scalar = double>
concept FittedTransformer = requires(const T& step, const Matrix<Scalar>& X) {
  { step.transform(X) } -> Numbers;
};

/// A step of a Pipeline. Its `fit(X)` returns a FittedTransformer, and it gets the rows' weights if it also has
/// `fit(X, weights)`. A step with nothing to learn may be a FittedTransformer itself.
template <class T, class Scalar = double>
concept Transformer = FittedTransformer<T, Scalar> || requires(const T& step, const Matrix<Scalar>& X) {
  { step.fit(X) } -> FittedTransformer<Scalar>;
};

namespace detail {

/// A step or estimator of the library's that takes an expansion in place of X.
template <class T>
concept ReadsPlans = T::reads_plans;

/// A fitted step that tiles can follow.
template <class T>
concept HasPlan = requires(const T& step) {
  { step.plan() } -> std::same_as<const ColumnPlan&>;
};

/// A fitted step whose outputs are its inputs, each changed in its place.
template <class T>
concept Columnwise = T::columnwise;

template <class T>
concept HasNames = requires(const T& step, const Names& inputs) { step.names(inputs); };

inline void check_names(std::string_view who, const Names& names, Index columns) {
  check_count(who, "names", std::ssize(names), columns, "column");
}

/// x1, x2 ...
inline Names default_names(Index columns) {
  Names names;
  for (Index j = 1; j <= columns; ++j) names.push_back(join({"x", j}));
  return names;
}

inline const std::string& name_at(const Names& names, Index j) { return names[static_cast<std::size_t>(j)]; }

inline void check_column_choice(std::string_view who, const std::vector<Index>& chosen, Index columns) {
  if (chosen.empty()) fail<SettingError>(who, "columns is empty; name at least one");
  for (const Index j : chosen) {
    if (j < 0 || j >= columns) {
      fail<SettingError>(who, "columns has ", j, " but X has ", columns, " columns, which are counted from 0");
    }
  }
}

/// An argument as anyone can take it: an Eigen object.
template <class Scalar, class T>
decltype(auto) as_eigen(const T& argument) {
  if constexpr (EigenDense<T> && std::same_as<typename InputTraits<T>::Element, Scalar>) {
    return (argument);
  } else if constexpr (Numbers<T>) {
    return Matrix<Scalar>(mapped(Input<Scalar>("Pipeline", argument).view()));
  } else {
    return stored_features(Arguments<Scalar>("Pipeline", argument).data());
  }
}

/// The features of a Dataset that was made from an XType, borrowed: an expansion again, or an Eigen map.
template <class XType, class Scalar>
auto as_given(const Dataset<Scalar>& data) {
  if constexpr (Numbers<XType>) {
    return mapped(data.X);
  } else {
    return Expanded<Scalar>{data.X, data.expansion};
  }
}

/// X in a form that the reader takes.
template <class Reader, class XType>
decltype(auto) readable_by(const XType& X) {
  if constexpr (ReadsPlans<Reader>) {
    return (X);
  } else {
    return as_eigen<ScalarOf<XType>>(X);
  }
}

template <class Step, class XType, class WType>
auto fit_step(const Step& step, const XType& X, const WType& weights) {
  using Scalar = ScalarOf<XType>;
  static_assert(Transformer<Step, Scalar>, "a step needs transform(X), or fit(X) returning something that has it");
  constexpr bool weighted = !std::same_as<WType, Unweighted>;
  if constexpr (weighted && requires(const Matrix<Scalar>& A, const Vector<Scalar>& w) { step.fit(A, w); }) {
    const Vector<Scalar> column = as_eigen<Scalar>(weights).reshaped();
    return step.fit(readable_by<Step>(X), column);
  } else if constexpr (requires(const Matrix<Scalar>& A) { step.fit(A); }) {
    return step.fit(readable_by<Step>(X));
  } else {
    return step;
  }
}

/// The stored result of a fitted step, with the check that a user's own step may lack.
template <class Fitted, class XType>
auto transform_step(const Fitted& step, const XType& X) {
  const auto& input = as_eigen<ScalarOf<XType>>(X);
  Matrix<ScalarOf<XType>> output;
  if constexpr (std::same_as<decltype(step.transform(input)), decltype(output)>) {
    output = step.transform(input);
  } else {
    output = as_eigen<ScalarOf<XType>>(step.transform(input));
  }
  check_same_rows("Pipeline", "a step's result", output.rows(), "X", input.rows());
  return output;
}

/// Calls use(table) with a fitted step's output: an expansion if it has a plan, or else a matrix.
template <class Fitted, class XType, class WType, class Use>
auto with_output(const Fitted& step, const XType& X, const WType& weights, const Use& use) {
  using Scalar = ScalarOf<XType>;
  if constexpr (HasPlan<Fitted>) {
    return with_plan("Pipeline", step.plan(), X, use);
  } else {
    if constexpr (!std::same_as<WType, Unweighted>) {
      // A row of weight 0 may hold anything, so the step is shown another row in its place.
      const Arguments<Scalar> arguments("Pipeline", X, NoTargets{}, weights);
      const Weights<Scalar>& checked = arguments.data().weights;
      if (checked.positive < arguments.data().rows()) {
        Matrix<Scalar> rows = stored_features(arguments.data());
        const Index stand_in = checked.heaviest_row();
        for (Index i = 0; i < rows.rows(); ++i) {
          if (!checked.counts(i)) rows.row(i) = rows.row(stand_in);
        }
        return use(transform_step(step, rows));
      }
    }
    return use(transform_step(step, X));
  }
}

template <class Fitted>
Names step_names(const Fitted& step, const Names& inputs) {
  static_assert(HasNames<Fitted>, "for names, every step needs Names names(const Names&) const");
  return step.names(inputs);
}

}  // namespace detail
}  // namespace linreg
