#pragma once

// A triangular factor that follows a changing set of columns, at k² a change where factoring afresh costs k³.

#include <algorithm>
#include <span>
#include <vector>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/vectors.hpp"

namespace linreg::detail {

/// L with L Lᵀ equal to the members' Gram matrix. Its rows lie one after another.
template <class Real>
class ActiveFactor {
 public:
  [[nodiscard]] Index size() const { return std::ssize(members_); }
  [[nodiscard]] std::span<const Index> members() const { return members_; }

  /// Turns a column's products with the members into its row of L. Returns what they leave of its square.
  Real reduce(Real* products, Real square) const {
    solve_lower(products);
    return square -
           dispatch([&]<class Target>(Target) LINREG_INLINE { return dot<Target>(size(), products, products); });
  }

  /// Adds a column, given what `reduce` made of it.
  void append(Index column, const Real* reduced, const Real& left) {
    cells_.resize(static_cast<std::size_t>(packed(size() + 1)));
    std::copy_n(reduced, size(), row(size()));
    row(size())[size()] = square_root(left);
    members_.push_back(column);
  }

  /// Removes the member at a position. Each later row then has one entry too many, which rotations fold away.
  void remove(Index position) {
    members_.erase(members_.begin() + position);
    Buffer<Rotation> rotations(size());
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index i = position; i < size(); ++i) {
        const Real* old = row(i + 1);
        Real* fresh = row(i);
        std::copy_n(old, position, fresh);
        Real carried = old[position];
        for (Index k = position; k < i; ++k) {
          const auto [cosine, sine] = rotations[k];
          fresh[k] = cosine * carried + sine * old[k + 1];
          carried = cosine * old[k + 1] - sine * carried;
        }
        const Real last = old[i + 1];
        fresh[i] = square_root(square(carried) + square(last));
        rotations[i] = {carried / fresh[i], last / fresh[i]};
      }
    });
  }

  void solve_lower(Real* x) const {
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index i = 0; i < size(); ++i) x[i] = (x[i] - dot<Target>(i, row(i), x)) / row(i)[i];
    });
  }

  void solve_upper(Real* x) const {
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      for (Index i = size() - 1; i >= 0; --i) {
        x[i] = x[i] / row(i)[i];
        add_multiple<Target>(i, -x[i], row(i), x);
      }
    });
  }

 private:
  struct Rotation {
    Real cosine;
    Real sine;
  };

  [[nodiscard]] Real* row(Index i) { return cells_.data() + packed(i); }
  [[nodiscard]] const Real* row(Index i) const { return cells_.data() + packed(i); }

  std::vector<Index> members_;
  std::vector<Real> cells_;
};

}  // namespace linreg::detail
