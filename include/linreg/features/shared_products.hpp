#pragma once

// Products of monomials repeat: a² times b² is ab times ab. The 41,000 pairs of a cubic in ten variables have only
// 8,008 different products, and each needs summing once.

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "linreg/core/column_plan.hpp"
#include "linreg/kernels/gram.hpp"
#include "linreg/moments/sum_products.hpp"

namespace linreg::detail {

/// Which products of a tile's columns to sum, and how they give the rest. The columns are a plan's, then the targets,
/// then ones. Only those that neither the plan nor a frame shifts are monomials; the others share nothing.
template <std::same_as<double> Word = double>
class SharedProducts {
 public:
  SharedProducts(const ColumnPlan& plan, const Frames& frames)
      : plan_(&plan), size_(frames.size() + 1), exponents_(size_, 0), monomial_(size_, true), sources_(size_, size_) {
    find_monomials(frames);
    Grid<bool> needed(size_, size_);
    Buffer<Index> factors(2 * degree_);
    for (Index j = 0; j < size_; ++j) {
      for (Index i = j; i < size_; ++i) {
        const Source source = sources_(i, j) = source_of(i, j, factors.data());
        needed(source.row, source.column) = true;
      }
    }
    make_rectangles(needed);
  }

  /// How many sums there are.
  [[nodiscard]] Index count() const { return count_; }

  void add(Tile<Word> tile, Word* sums) const {
    const auto add_rectangle = [&](Index k) {
      const Rectangle& part = rectangles_[static_cast<std::size_t>(k)];
      dispatch([&]<class Target>(Target) LINREG_INLINE {
        const Triangle<Word> place{sums + part.first, std::ssize(part.rows)};
        GramKernel<Word, Target, Word>(tile, {}, place).add(part.rows, part.columns);
      });
    };
    parallel_for(std::ssize(rectangles_), add_rectangle, size_ >= shared_tile_columns);
  }

  /// The lower triangle of the products of all columns.
  [[nodiscard]] Grid<Word> unfold(const Word* sums) const {
    Grid<Word> summed(Unwritten{}, size_, size_);
    for (const Rectangle& part : rectangles_) {
      for (const Index column : part.columns) {
        for (const Index row : part.rows) summed(row, column) = *sums++;
      }
    }
    return lower_triangle<Word>(size_, [&](Index i, Index j) {
      const auto [row, column] = sources_(i, j);
      return times_power_of_two(summed(row, column),
                                exponents_[row] + exponents_[column] - exponents_[i] - exponents_[j]);
    });
  }

 private:
  struct Source {
    int row = 0;
    int column = 0;
  };

  /// The products of some columns with others, whose sums lie together from `first` on.
  struct Rectangle {
    std::vector<Index> rows;
    std::vector<Index> columns;
    Index first = 0;
  };

  [[nodiscard]] Index ones() const { return size_ - 1; }
  [[nodiscard]] std::span<const Index> factors_of(Index j) const {
    return j == ones() ? std::span<const Index>() : plan_->factors(j);
  }

  void find_monomials(const Frames& frames) {
    // Between units no farther out than this, a sum that matters in one cannot underflow in another.
    constexpr int widest_exponent = 100;
    successors_ = Grid<Index>(plan_->inputs(), size_);
    for (Index j = 0; j < ones(); ++j) {
      exponents_[j] = frames[j].exponent;
      monomial_[j] = false;
      if (j >= plan_->outputs() || plan_->column(j).shift != 0 || plan_->column(j).scale != 1) continue;
      const std::span<const Index> factors = plan_->factors(j);
      if (factors.empty() || !std::ranges::is_sorted(factors)) continue;
      const Index shorter = find(factors.first(factors.size() - 1));
      if (shorter >= 0) successors_(factors.back(), shorter) = j + 1;
      monomial_[j] = frames[j].shift == 0 && std::abs(frames[j].exponent) <= widest_exponent;
      degree_ = std::max(degree_, std::ssize(factors));
    }
  }

  /// The column with these factors, or -1.
  [[nodiscard]] Index find(std::span<const Index> factors) const {
    Index column = ones();
    for (std::size_t k = 0; k < factors.size() && column >= 0; ++k) column = successors_(factors[k], column) - 1;
    return column;
  }

  /// Of all the pairs with one product, the one that is summed splits its sorted factors after the first few. Pairs
  /// like that lie in large rectangles. `room` holds the factors of any two columns.
  [[nodiscard]] Source source_of(Index i, Index j, Index* room) const {
    const auto pair = [](Index row, Index column) { return Source{static_cast<int>(row), static_cast<int>(column)}; };
    if (!monomial_[j]) return pair(i, j);
    if (!monomial_[i]) return pair(j, i);
    Index* end = std::ranges::merge(factors_of(i), factors_of(j), room).out;
    Index* split = end - std::min(degree_, end - room);
    const Index row = find({split, end});
    const Index column = find({room, split});
    return row >= 0 && column >= 0 && monomial_[row] && monomial_[column] ? pair(row, column) : pair(i, j);
  }

  /// Columns that need as many rows mostly need the same ones. They are taken a block's side at a time.
  void make_rectangles(const Grid<bool>& needed) {
    std::vector<std::pair<Index, Index>> demands;
    for (Index j = 0; j < size_; ++j) {
      const Index rows = std::count(needed.column(j), needed.column(j + 1), true);
      if (rows > 0) demands.emplace_back(-rows, j);
    }
    std::ranges::sort(demands);
    const auto side = dispatch([]<class Target>(Target) { return std::size_t{block_side<Word, Target>}; });
    for (std::size_t k = 0; k < demands.size(); ++k) {
      if (k % side == 0) rectangles_.emplace_back();
      rectangles_.back().columns.push_back(demands[k].second);
    }
    for (Rectangle& part : rectangles_) {
      for (Index i = 0; i < size_; ++i) {
        if (std::ranges::any_of(part.columns, [&](Index j) { return needed(i, j); })) part.rows.push_back(i);
      }
      part.first = count_;
      count_ += std::ssize(part.rows) * std::ssize(part.columns);
    }
  }

  const ColumnPlan* plan_;
  Index size_;
  Index degree_ = 0;
  Buffer<int> exponents_;
  Buffer<bool> monomial_;
  Grid<Index> successors_;  ///< (k, j): 1 more than the column that is column j times input k, or 0 if there is none.
  Grid<Source> sources_;
  std::vector<Rectangle> rectangles_;
  Index count_ = 0;
};

/// What `sum_products` gives in double for data whose features are this plan's, or nothing if sharing would not pay.
template <class Scalar>
std::optional<CentredSums<double>> sum_shared_products(const Dataset<Scalar>& data, const ColumnPlan& plan,
                                                       bool centre) {
  constexpr Index least_rows = 8192;  // Finding a pair's source takes as long as summing it over a few thousand.
  if (data.rows() < least_rows || plan.outputs() < std::max(4 * plan.inputs(), Index{32})) return std::nullopt;
  Frames frames = guess_frames(data, centre);
  drop_small_shifts(data, frames, data.features(), 4);
  SharedProducts shared(plan, frames);
  if (4 * shared.count() > 3 * packed(data.columns() + 1)) return std::nullopt;

  bool planned = true;
  return sum_with<double>(data, centre, frames, [&](const Frames& trial) {
    if (!std::exchange(planned, false)) shared = SharedProducts(plan, trial);
    const auto add = [&](TileReader<double, Scalar>& reader, Grid<double>& sums) {
      shared.add(reader.framed(trial.data(), reader.next()), sums.column(0));
    };
    const Tiling tiling = gram_tiling<double>(data.rows(), data.columns() + 1);
    return shared.unfold(sum_over_tiles<double, Scalar, double>(data, tiling, shared.count(), 1, add).column(0));
  });
}

}  // namespace linreg::detail
