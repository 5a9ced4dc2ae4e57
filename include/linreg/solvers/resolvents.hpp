#pragma once

// (M + alpha)⁻¹ for many alphas, in the form that the leverage kernels take.

#include <algorithm>
#include <vector>

#include "linreg/core/list.hpp"
#include "linreg/kernels/cholesky.hpp"
#include "linreg/kernels/tridiagonal.hpp"

namespace linreg::detail {

/// (M + alpha)⁻¹ = B L⁻ᵀ D⁻¹ L⁻¹ Bᵀ for some alphas that share B. Each has a column of `lower` and `reciprocals`.
struct Resolvents {
  std::vector<Index> positions;  ///< Of these alphas among all.
  Grid<double> basis;
  Grid<double> lower;
  Grid<double> reciprocals;

  /// The inverse for alpha number `a` of these, times a vector.
  template <std::same_as<double> Word>
  void apply(Index a, Word* vector) const {
    const Index size = basis.columns();
    Buffer<Word> z(size + 1, 0.0);
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index k = 0; k < size; ++k)
        z[k] = dot<Target>(basis.rows(), basis.column(k), vector) - (k > 0 ? lower(k, a) * z[k - 1] : 0);
      std::fill_n(vector, basis.rows(), 0.0);
      for (Index k = size - 1; k >= 0; --k) {
        z[k] = z[k] * reciprocals(k, a) - (k + 1 < size ? lower(k + 1, a) * z[k + 1] : 0);
        add_multiple<Target>(basis.rows(), z[k], basis.column(k), vector);
      }
    });
  }
};

/// Factors T + shift into column a of the resolvents. Returns whether it is positive definite.
inline bool factor_shifted(const Tridiagonal<double>& reduced, double shift, Index a, Resolvents& out) {
  double reciprocal = 0;
  for (Index k = 0; k < reduced.diagonal.size(); ++k) {
    out.lower(k, a) = reduced.below[k] * reciprocal;
    const double pivot = reduced.diagonal[k] + shift - out.lower(k, a) * reduced.below[k];
    if (!(pivot > 0)) return false;
    out.reciprocals(k, a) = reciprocal = 1 / pivot;
  }
  return true;
}

/// The resolvent for one alpha, from a factorisation of M + alpha.
template <class Real>
Resolvents resolvent_of(const Cholesky<Real>& factor, Index position) {
  const Index rank = factor.rank();
  Resolvents result{{position}, Grid<double>(factor.size(), rank), Grid<double>(rank, 1), Grid<double>(rank, 1)};
  const auto fill = [&](Index k) {
    Buffer<Real> column(rank, Real{});
    column[k] = as<Real>(1.0);
    factor.solve_upper(column.data());
    for (Index i = 0; i <= k; ++i) result.basis(factor.order(i), k) = as<double>(column[i]);
    result.reciprocals(k, 0) = 1;
  };
  parallel_for(rank, fill, rank > 64);
  return result;
}

/// Calls visit(resolvents) until every alpha has been in one. A single rotation serves those for which M + alpha is
/// well-conditioned as it stands, since the rotation mixes columns of any units. The rest get exact(position).
/// Row j of the rotation's basis is multiplied by scales[j].
template <std::same_as<double> Word>
void for_each_resolvent(Grid<Word> matrix, const Buffer<double>& scales, const List& alphas,
                        Callback<Resolvents(Index)> exact, Callback<void(const Resolvents&)> visit) {
  Tridiagonal<Word> reduced(std::move(matrix));
  const Index size = reduced.diagonal.size();
  double norm = 0;
  for (Index k = 0; k < size; ++k)
    norm = std::max(norm, std::abs(reduced.diagonal[k]) + 2 * std::abs(reduced.below[k]));
  const double least_eigenvalue = 1e-6 * norm;  // Leaves leverages about ten digits.

  Resolvents shared{{}, std::move(reduced.basis), Grid<double>(size, 1), Grid<double>(size, 1)};
  for (Index k = 0; k < std::ssize(alphas); ++k) {
    if (factor_shifted(reduced, alphas(k) - least_eigenvalue, 0, shared)) {
      shared.positions.push_back(k);
    } else {
      visit(exact(k));
    }
  }
  if (shared.positions.empty()) return;
  shared.lower = shared.reciprocals = Grid<double>(size, std::ssize(shared.positions));
  Index a = 0;
  for (const Index k : shared.positions) factor_shifted(reduced, alphas(k), a++, shared);
  for (Index k = 0; k < size; ++k) {
    for (Index j = 0; j < size; ++j) shared.basis(j, k) *= scales[j];
  }
  visit(shared);
}

}  // namespace linreg::detail
