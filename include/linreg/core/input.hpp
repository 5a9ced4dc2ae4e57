#pragma once

// The door: whatever the caller holds becomes a View here, borrowed where it can be and evaluated once where not.

#include <Eigen/Core>
#include <concepts>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "linreg/core/checks.hpp"
#include "linreg/core/view.hpp"

#ifdef EIGEN_DEFAULT_TO_ROW_MAJOR
#error "linreg needs Eigen's default storage order; declare row-major matrices with Eigen::RowMajor"
#endif

namespace linreg {

template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

namespace detail {

template <class Derived>
void is_dense(const Eigen::DenseBase<Derived>&);

template <class T>
concept EigenDense = requires(const T& value) { is_dense(value); };

template <class Derived>
void is_sparse(const Eigen::SparseMatrixBase<Derived>&);

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, char>;

template <class T>
using ElementOf = std::remove_cvref_t<decltype(*std::begin(std::declval<const T&>()))>;

template <class T>
concept NumberList = !EigenDense<T> && requires(const T& list) { std::size(list); } && Number<ElementOf<T>>;

template <class T>
concept RowList = !EigenDense<T> && requires(const T& list) { std::size(list); } && NumberList<ElementOf<T>>;

/// The scalar type and compile-time shape of an argument.
template <class T>
struct InputTraits {
  using Element = T;
};

/// Each public concept is one test with a long name, which is then all that a compiler prints of a wrong argument.
template <class T, bool OrElse = false>
inline constexpr bool is_an_eigen_matrix_or_a_list_of_numbers = OrElse || EigenDense<T> || NumberList<T> || RowList<T>;

template <class T>
concept Lazy = InputTraits<T>::lazy;

}  // namespace detail

/// The default for a `weights` argument: every row counts once.
struct Unweighted {};

/// A table of numbers: a dense Eigen matrix, array, block, map or expression; a std::vector, array or span of
/// numbers, which is one column; or a list of such lists, which are rows.
template <class T>
concept Numbers = detail::is_an_eigen_matrix_or_a_list_of_numbers<T>;

/// Numbers, or what a Pipeline passes to the library's own steps in their place.
template <class T>
concept FeatureTable = detail::is_an_eigen_matrix_or_a_list_of_numbers<T, detail::Lazy<T>>;

/// An Eigen sparse matrix, map or expression, in either storage order.
template <class T>
concept Sparse = requires(const T& value) { detail::is_sparse(value); };

/// What the estimators that take sparse X accept.
template <class T>
concept DenseOrSparse = detail::is_an_eigen_matrix_or_a_list_of_numbers<T, detail::Lazy<T> || Sparse<T>>;

/// Numbers, or a single one.
template <class T>
concept Sample = detail::is_an_eigen_matrix_or_a_list_of_numbers<T, detail::Number<T>>;

/// One weight for each row, or none.
template <class T>
concept RowWeights = detail::is_an_eigen_matrix_or_a_list_of_numbers<T, std::same_as<T, Unweighted>>;

namespace detail {

/// What a braced list of numbers is taken to be.
using Braced = std::initializer_list<double>;

template <EigenDense T>
struct InputTraits<T> {
  using Element = typename T::Scalar;
  static constexpr int targets = T::IsVectorAtCompileTime ? 1 : int{T::ColsAtCompileTime};
};

template <Sparse T>
struct InputTraits<T> {
  using Element = typename T::Scalar;
};

template <NumberList T>
struct InputTraits<T> {
  using Element = ElementOf<T>;
  static constexpr int targets = 1;
};

template <RowList T>
struct InputTraits<T> {
  using Element = ElementOf<ElementOf<T>>;
  static constexpr int targets = Eigen::Dynamic;
};

/// Float input is fitted in float, and everything else in double.
template <class T>
using ScalarOf = std::conditional_t<std::same_as<typename InputTraits<T>::Element, float>, float, double>;

template <class T>
inline constexpr int targets_of = InputTraits<T>::targets;

/// Whether this is X(rows, columns), or a view of that. Such a slice claims direct access, but in Eigen 3.4 it has no
/// address, and in Eigen 5 its strides can be wrong.
template <class T>
constexpr bool is_slice() {
  if constexpr (requires(const T& x) { x.rowIndices(); }) {
    return true;
  } else if constexpr (requires(const T& x) { x.nestedExpression(); }) {
    return is_slice<std::remove_cvref_t<decltype(std::declval<const T&>().nestedExpression())>>();
  } else {
    return false;
  }
}

template <class T>
concept HasAddress = (static_cast<unsigned>(T::Flags) & Eigen::DirectAccessBit) != 0 && !is_slice<T>();

template <class T, class Scalar>
concept StoredEigen = EigenDense<T> && std::same_as<typename T::Scalar, Scalar> && HasAddress<T>;

template <class T, class Scalar>
concept StoredList = NumberList<T> && requires(const T& list) {
  { *std::data(list) } -> std::convertible_to<const Scalar&>;
} && std::same_as<ElementOf<T>, Scalar>;

/// The memory of an Eigen object or a contiguous list, writable if the argument is.
template <class T>
auto strided(T& stored) {
  if constexpr (EigenDense<T>) {
    using Element = std::remove_pointer_t<decltype(stored.data())>;
    return Strided<Element>{stored.data(), stored.rows(), stored.cols(), stored.rowStride(), stored.colStride()};
  } else {
    using Element = std::remove_pointer_t<decltype(std::data(stored))>;
    return Strided<Element>{std::data(stored), std::ssize(stored), 1, 1, std::ssize(stored)};
  }
}

/// Memory of the caller's that results can be written to.
template <class T, class Scalar>
concept Writable =
    (StoredEigen<std::remove_cvref_t<T>, Scalar> || StoredList<std::remove_cvref_t<T>, Scalar>) && requires(T& out) {
      { strided(out) } -> std::same_as<Strided<Scalar>>;
    };

/// A view as an Eigen expression.
template <class Scalar, int Columns = Eigen::Dynamic>
auto mapped(View<Scalar> view) {
  using Steps = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Eigen::Matrix<Scalar, Eigen::Dynamic, Columns>, 0, Steps>(
      view.data, view.rows, view.columns, Steps(view.column_step, view.row_step));
}

/// Marks a constructor whose arguments have been checked already.
struct Checked {};

/// The number of values in one sample, or -1 for a matrix.
template <class T>
Index sample_size(const T& x) {
  if constexpr (Number<T>) {
    return 1;
  } else if constexpr (EigenDense<T>) {
    return x.rows() == 1 || x.cols() == 1 ? x.size() : -1;
  } else {
    return std::ssize(x);
  }
}

inline void check_sample_size(std::string_view who, std::string_view name, Index size, Index expected,
                              std::string_view each) {
  if (size < 0) fail<ShapeError>(who, name, " is a matrix; it must be one row or column");
  check_count(who, name, size, expected, each);
}

/// One sample, as a function from position to value. Only an expression is stored.
template <class Scalar, class T>
auto sample_of(const T& x) {
  if constexpr (Number<T>) {
    return [&x](Index /*j*/) { return static_cast<Scalar>(x); };
  } else if constexpr (!EigenDense<T>) {
    return [&x](Index j) { return static_cast<Scalar>(*std::next(std::begin(x), j)); };
  } else if constexpr (HasAddress<T>) {
    const auto stored = strided(x);
    return [list = stored.rows == 1 ? stored.transposed() : stored](Index j) { return static_cast<Scalar>(list(j)); };
  } else {
    return [list = x.eval()](Index j) { return static_cast<Scalar>(list.data()[j]); };
  }
}

/// Whether this is a list of rows of unequal lengths.
template <class T>
bool is_ragged([[maybe_unused]] const T& table) {
  if constexpr (RowList<T>) {
    for (const auto& row : table) {
      if (std::size(row) != std::size(*std::begin(table))) return true;
    }
  }
  return false;
}

/// One argument as a View, with the storage for it if it had to be evaluated or converted.
template <class Scalar>
class Input {
 public:
  template <class T>
  Input(std::string_view who, const T& argument) {
    if constexpr (StoredEigen<T, Scalar> || StoredList<T, Scalar>) {
      view_ = strided(argument);
    } else if constexpr (Sample<T>) {
      view_ = strided(storage_.emplace(evaluate(who, argument)));
    }
  }

  Input(const Input&) = delete;
  Input(Input&&) = delete;
  Input& operator=(const Input&) = delete;
  Input& operator=(Input&&) = delete;
  ~Input() = default;

  [[nodiscard]] View<Scalar> view() const { return view_; }

  /// The view of an argument that is meant as a list of values, whichever way it lies.
  [[nodiscard]] View<Scalar> column() const { return view_.rows == 1 ? view_.transposed() : view_; }

 private:
  static Matrix<Scalar> evaluate(std::string_view /*who*/, const EigenDense auto& expression) {
    return expression.template cast<Scalar>().matrix();
  }

  static Matrix<Scalar> evaluate(std::string_view /*who*/, Number auto value) {
    return Matrix<Scalar>::Constant(1, 1, static_cast<Scalar>(value));
  }

  static Matrix<Scalar> evaluate(std::string_view /*who*/, const NumberList auto& list) {
    Matrix<Scalar> column(std::ssize(list), 1);
    for (Index i = 0; const auto value : list) column(i++, 0) = static_cast<Scalar>(value);
    return column;
  }

  static Matrix<Scalar> evaluate(std::string_view who, const RowList auto& rows) {
    Matrix<Scalar> table(std::ssize(rows), std::size(rows) == 0 ? 0 : std::ssize(*std::begin(rows)));
    for (Index i = 0; const auto& row : rows) {
      if (std::ssize(row) != table.cols()) {
        fail<ShapeError>(who, "row ", i, " has ", std::ssize(row), " values but row 0 has ", table.cols(),
                         "; every row needs the same number");
      }
      for (Index j = 0; const auto value : row) table(i, j++) = static_cast<Scalar>(value);
      ++i;
    }
    return table;
  }

  std::optional<Matrix<Scalar>> storage_;  ///< Even an empty matrix would cost a call to free.
  View<Scalar> view_;
};

/// Calls an estimator's fit, which need not take weights unless there are some.
template <class WType>
auto fit_with(const auto& estimator, const auto& X, const auto& y, const WType& weights) {
  if constexpr (std::same_as<WType, Unweighted>) {
    return estimator.fit(X, y);
  } else {
    return estimator.fit(X, y, weights);
  }
}

/// A short list of settings or statistics, copied and checked.
template <class T>
Vector<double> finite_list(std::string_view who, std::string_view name, const T& list) {
  const Input<double> input(who, list);
  if (input.view().rows == 0) return {};
  check_columns(who, name, input.column().columns, 1);
  check_finite(who, name, input.column());
  return mapped(input.column());
}

}  // namespace detail
}  // namespace linreg
