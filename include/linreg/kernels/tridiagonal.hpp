#pragma once

// Householder's reduction M = Q T Qᵀ. It turns M + alpha, for every alpha at once, into a tridiagonal system: all
// that ridge wants of an eigendecomposition, for a fraction of the work.

#include <cmath>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/vectors.hpp"

namespace linreg::detail {

template <class Real>
struct Tridiagonal {
  Grid<Real> basis;       ///< Q.
  Buffer<Real> diagonal;  ///< T(k, k).
  Buffer<Real> below;     ///< T(k, k - 1); entry 0 is 0.

  /// Reads the lower triangle.
  explicit Tridiagonal(Grid<Real> matrix)
      : basis(matrix.rows(), matrix.rows()), diagonal(matrix.rows()), below(matrix.rows(), Real{}) {
    const Index size = matrix.rows();
    for (Index k = 0; k < size; ++k) {
      diagonal[k] = matrix(k, k);
      basis(k, k) = 1;
      if (k + 1 < size) below[k + 1] = reflect(matrix, k);
    }
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index j = 1; j < size; ++j) {
        for (Index k = j - 1; k >= 0; --k) {
          const Real* normal = &matrix(k + 1, k);
          Real* column = &basis(k + 1, j);
          add_multiple<Target>(size - k - 1, -dot<Target>(size - k - 1, normal, column), normal, column);
        }
      }
    });
  }

 private:
  /// Applies I - v vᵀ on both sides to clear column k below its first subdiagonal entry, which it returns.
  /// The column is left holding v.
  static Real reflect(Grid<Real>& matrix, Index k) {
    const Index size = matrix.rows() - k - 1;
    Real* v = &matrix(k + 1, k);
    Buffer<Real> product(size, Real{});
    return dispatch([&]<class Target>(Target) LINREG_INLINE {
      const Real norm = std::copysign(std::sqrt(dot<Target>(size, v, v)), v[0]);
      v[0] += norm;
      const Real scale = std::abs(norm) < 0x1p-400 ? 0 : 1 / std::sqrt(norm * v[0]);
      for (Index i = 0; i < size; ++i) v[i] *= scale;
      for (Index j = 0; j < size; ++j) {
        const Real* column = &matrix(k + 1 + j, k + 1 + j);
        product[j] += dot<Target>(size - j, column, v + j);
        add_multiple<Target>(size - j - 1, v[j], column + 1, product.data() + j + 1);
      }
      add_multiple<Target>(size, -dot<Target>(size, v, product.data()) / 2, v, product.data());
      for (Index j = 0; j < size; ++j) {
        Real* column = &matrix(k + 1 + j, k + 1 + j);
        add_multiple<Target>(size - j, -product[j], v + j, column);
        add_multiple<Target>(size - j, -v[j], product.data() + j, column);
      }
      return -norm;
    });
  }
};

}  // namespace linreg::detail
