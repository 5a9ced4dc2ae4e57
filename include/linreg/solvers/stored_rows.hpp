#pragma once

// The kernels' products, for a matrix that a solver has stored.

#include <cmath>
#include <concepts>

#include "linreg/kernels/cholesky.hpp"
#include "linreg/kernels/products.hpp"
#include "linreg/moments/sum_products.hpp"

namespace linreg::detail {

/// A x.
template <std::same_as<double> Word>
Vector<Word> times(const Matrix<Word>& A, const Vector<Word>& x) {
  Vector<Word> out(A.rows());
  for_each_tile<Word, Word>({"", strided(A)}, Tiling::streaming<Word>(A.rows(), A.cols()),
                            [&](TileReader<Word, Word>& reader) {
                              combine_columns<Word>(reader.features(), x.data(), 0, reader.spare());
                              store_tile(reader.spare(), strided(out).middle_rows(reader.first_row(), reader.rows()));
                            });
  return out;
}

/// Aᵀ x.
template <std::same_as<double> Word>
Vector<Word> transposed_times(const Matrix<Word>& A, const Vector<Word>& x) {
  Vector<Word> out(A.cols());
  const auto column = [&](Index j) {
    out(j) =
        dispatch([&]<class Target>(Target) LINREG_INLINE { return dot<Target>(A.rows(), A.col(j).data(), x.data()); });
  };
  parallel_for(A.cols(), column, task_count(A.size(), 2) > 1);
  return out;
}

/// Aᵀ diag(weights) A, for values that need no scaling. No weights means ones.
template <std::same_as<double> Word>
Matrix<Word> gram_of(const Matrix<Word>& A, const Vector<Word>& weights = {}) {
  const Index size = A.cols();
  const Frames frames(size, ColumnFrame{});
  const auto add = [&](TileReader<Word, Word>& reader, Grid<Word>& sums) {
    add_gram(reader.framed(frames.data()).middle_columns(0, size), {sums.column(0), size}, reader.next());
  };
  const Dataset<Word> data{"", strided(A), {}, {strided(weights), A.rows()}};
  const Grid<Word> sums =
      sum_over_tiles<Word, Word, Word>(data, gram_tiling<Word>(A.rows(), size + 1), size, size, add);
  return Matrix<Word>::NullaryExpr(size, size, [&](Index i, Index j) { return sums.symmetric(i, j); });
}

/// Replaces independent equations A x = b with equivalent ones whose rows are orthonormal.
template <std::same_as<double> Word>
void orthonormalise_rows(Matrix<Word>& A, Vector<Word>& b) {
  for (Index i = 0; i < A.rows(); ++i) {
    for (Index step = 0; step < 2 * i; ++step) {  // Twice is enough (Kahan and Parlett).
      const Word share = A.row(i).dot(A.row(step % i));
      A.row(i) -= share * A.row(step % i);
      b(i) -= share * b(step % i);
    }
    const Word norm = A.row(i).stableNorm();
    A.row(i) /= norm;
    b(i) /= norm;
  }
}

/// Solves with a small positive semi-definite matrix. Directions that are lost in its rounding are left at 0.
template <std::same_as<double> Word = double>
class SmallSystem {
 public:
  explicit SmallSystem(const Matrix<Word>& matrix) : factor_(factor(matrix)) {}

  [[nodiscard]] bool singular() const { return factor_.rank() < factor_.size(); }

  [[nodiscard]] Vector<Word> solve(Vector<Word> right) const {
    factor_.solve_by_column(right.data());
    return right;
  }

 private:
  static Cholesky<Word> factor(const Matrix<Word>& matrix) {
    Grid<Word> cells(matrix.rows(), matrix.rows());
    std::copy_n(matrix.data(), matrix.size(), cells.column(0));
    Buffer<PivotRule> rules(matrix.rows());
    for (Index j = 0; j < matrix.rows(); ++j) rules[j] = {0, std::sqrt(epsilon<Word> * std::abs(matrix(j, j)))};
    return {std::move(cells), rules};
  }

  Cholesky<Word> factor_;
};

}  // namespace linreg::detail
