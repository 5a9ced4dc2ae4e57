#pragma once

#include <Eigen/SparseCore>
#include <span>

#include "linreg/moments/sparse_dataset.hpp"
#include "linreg/selection/splitters.hpp"

namespace linreg {
namespace detail {

inline void check_rows(std::span<const Index> rows, Index available) {
  for (const Index i : rows) {
    if (i < 0 || i >= available) fail<ShapeError>("take_rows", "row ", i, " is asked for, but there are ", available);
  }
}

}  // namespace detail

/// A copy of some rows: a vector if the argument is one by its type, and else a matrix.
template <Numbers T>
[[nodiscard]] auto take_rows(const T& table, std::span<const Index> rows) {
  using Scalar = detail::ScalarOf<T>;
  constexpr bool is_vector = detail::targets_of<T> == 1;
  const detail::Input<Scalar> input("take_rows", table);
  const detail::View<Scalar> view = is_vector ? input.column() : input.view();
  detail::check_rows(rows, view.rows);
  Eigen::Matrix<Scalar, Eigen::Dynamic, detail::targets_of<T>> taken(std::ssize(rows), view.columns);
  detail::ask_for_huge_pages(taken.data(), taken.size());
  detail::gather_rows(view, rows, detail::strided(taken));
  return taken;
}

template <Sparse T>
[[nodiscard]] auto take_rows(const T& table, std::span<const Index> rows) {
  using Scalar = typename T::Scalar;
  detail::check_rows(rows, table.rows());
  const Eigen::SparseMatrix<Scalar, Eigen::RowMajor> by_rows = table;
  Eigen::SparseMatrix<Scalar, Eigen::RowMajor> taken(std::ssize(rows), table.cols());
  Index k = 0;
  for (const Index i : rows) {
    taken.startVec(k);
    for (typename decltype(by_rows)::InnerIterator entry(by_rows, i); entry; ++entry)
      taken.insertBack(k, entry.col()) = entry.value();
    ++k;
  }
  taken.finalize();
  return Eigen::SparseMatrix<Scalar>(taken);
}

template <class XPart, class YPart>
struct TrainTest {
  XPart X_train;
  XPart X_test;
  YPart y_train;
  YPart y_test;
};

/// Copies the rows into a training and a test set. For weights or other columns, pass the rows of `hold_out.split(n)`
/// to `take_rows`.
template <class XType, Numbers YType>
  requires Numbers<XType> || Sparse<XType>
[[nodiscard]] auto train_test_split(const XType& X, const YType& y, const HoldOut& hold_out = {}) {
  const Index n = detail::ArgumentsFor<XType>("train_test_split", X, y, Unweighted{}).data().rows();
  const Folds folds = hold_out.split(n);
  const Rows train = folds.training_rows(0);
  return TrainTest<decltype(take_rows(X, train)), decltype(take_rows(y, train))>{
      take_rows(X, train), take_rows(X, folds.test_rows(0)), take_rows(y, train), take_rows(y, folds.test_rows(0))};
}

}  // namespace linreg
