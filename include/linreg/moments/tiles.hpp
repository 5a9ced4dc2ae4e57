#pragma once

// Passes over dense data, a cache-sized tile of rows at a time.

#include <algorithm>
#include <array>
#include <memory>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/copy.hpp"
#include "linreg/kernels/frame.hpp"
#include "linreg/kernels/threads.hpp"
#include "linreg/moments/dataset.hpp"

namespace linreg::detail {

/// How a pass cuts its rows into tiles, and its tiles into tasks. Both follow from sizes alone.
struct Tiling {
  Index height = 0;
  Index tiles = 0;
  Index tasks = 1;
  bool parallel_tasks = true;  ///< If false, tasks take turns and threads share each tile. The sums are the same.

  /// For `elements` numbers' worth of work, in tiles of `height` rows.
  static Tiling of(Index rows, Index height, Index elements) {
    const Index tiles = divide_up(rows, height);
    return {std::min(height, rows), tiles, task_count(elements, tiles)};
  }

  /// For a pass that does little with each value, and so runs at the speed of memory.
  template <class Real>
  static Tiling streaming(Index rows, Index columns) {
    constexpr Index tile_bytes = 32 << 10;  // Most of a first-level cache.
    const Index lines = tile_bytes / (cache_line * (columns + 1) * (is_doubled<Real> ? 2 : 1));
    // Shorter runs of a column waste the memory bus, and at doubled precision do not repay summing their lanes.
    Index least = is_doubled<Real> && columns < 128 ? 32 : 8;
    if (columns >= 4096) least = 1;
    return of(rows, std::clamp(lines / 8 * 8, least, Index{64}) * rows_per_line<Real>, rows * columns);
  }
};

/// Reads the tiles of a Dataset at the precision Real. It serves one thread.
template <class Real, class Scalar>
class TileReader {
 public:
  using Word = WordOf<Real>;

  TileReader(const Dataset<Scalar>& data, const Tiling& tiling)
      : data_(data), height_(tiling.height), storage_(height_, data.columns() + 3 + expansion_columns(data)) {
    const Tile<Real> ones = part(storage_.tile(height_), roots_column());
    fill_column(ones, as<Real>(1.0));
  }

  /// Moves to a tile. Tiles are read in increasing order.
  void seek(Index tile) {
    first_ = tile * height_;
    rows_ = std::min(height_, data_.rows() - first_);
    tile_ = storage_.tile(rows_);
    for (Index i = rows_; i < tile_.rows; ++i) tile_.set(i, roots_column(), Real{});
  }

  [[nodiscard]] Index first_row() const { return first_; }
  [[nodiscard]] Index rows() const { return rows_; }

  /// The values as they are. Rows past the end hold anything.
  [[nodiscard]] Tile<Word> features()
    requires(!is_doubled<Real>)
  {
    return data_.expansion == nullptr ? borrow_tile(data_.X, first_, feature_part()) : expanded();
  }
  [[nodiscard]] Tile<Word> targets() { return borrow_tile(data_.Y, first_, target_part().high()); }

  /// The weights as they are, or ones; zero past the end.
  [[nodiscard]] Tile<Word> weights() {
    const Tile<Word> own = part(tile_, roots_column()).high();
    return data_.weights.given() ? borrow_tile(data_.weights.values, first_, own) : own;
  }

  /// All columns, framed and times the root of the weight; then that root, which stands for the intercept.
  [[nodiscard]] Tile<Real> framed(const ColumnFrame* frames, const Lookahead& next = {}) {
    frame_into(tile_, frames, next);
    return tile_.middle_columns(0, data_.columns() + 1);
  }

  /// The same, rounded to float once it is framed.
  [[nodiscard]] Tile<float> narrowed(const ColumnFrame* frames, const Lookahead& next) {
    if (!narrow_) narrow_ = std::make_unique<TileBuffer<float>>(height_, data_.columns() + 1);
    const Tile<float> tile = narrow_->tile(rows_);
    frame_into(tile, frames, next);
    std::transform(tile_.column(roots_column()), tile_.column(roots_column()) + tile_.rows, tile.column(roots_column()),
                   as<float, Real>);
    for (Index j = 0; j < tile.columns; ++j) std::fill(tile.column(j) + tile_.rows, tile.column(j) + tile.rows, 0.0F);
    return tile;
  }

  /// A column for the caller's own use.
  [[nodiscard]] Tile<Real> spare() const { return part(tile_, roots_column() + 1); }

  [[nodiscard]] Tile<Doubled> doubled_spare() const
    requires std::same_as<Real, double>
  {
    return {spare().data, tile_.rows, 1, tile_.stride, tile_.stride};
  }

  /// Where the next tile lies in memory, if fetching it early would pay.
  [[nodiscard]] Lookahead next() {
    // Data that fits a second-level cache or two needs no help, and a tile that does not would be gone when wanted.
    constexpr Index cache_bytes = 1 << 20;
    constexpr auto scalar_bytes = static_cast<Index>(sizeof(Scalar));
    const Index row_bytes = (data_.X.columns + data_.Y.columns) * scalar_bytes;
    if (data_.rows() * row_bytes < 2 * cache_bytes || height_ * row_bytes > cache_bytes) return {};
    if (first_ + 2 * height_ > data_.rows()) return {};
    if (streams_.size() == 0) streams_ = Buffer<const void*>(2 * (data_.X.columns + data_.Y.columns + 1));
    Index count = 0;
    for (const View<Scalar>& view : std::array{data_.X, data_.Y, data_.weights.values}) {
      const bool packed_rows = view.row_step > 1 && view.row_step <= 2 * view.columns;
      if (view.columns == 0 || (view.row_step != 1 && !packed_rows)) continue;
      const Scalar* start = &view(first_ + height_, 0);
      for (Index k = 0; k < (packed_rows ? view.row_step : view.columns); ++k) {
        streams_[count++] = start + k * (packed_rows ? height_ : view.column_step);
      }
    }
    return {streams_.data(), count, scalar_bytes};
  }

 private:
  static Index expansion_columns(const Dataset<Scalar>& data) {
    return data.expansion == nullptr ? 0 : data.X.columns + data.expansion->scratch_columns();
  }

  template <class To>
  void frame_into(Tile<To> out, const ColumnFrame* frames, const Lookahead& next) {
    const Tile<Real> roots = part(tile_, roots_column());
    if (data_.weights.given()) take_roots(weights(), data_.weights.exponent, roots);
    const Index plain_rows = data_.weights.given() ? 0 : rows_ - rows_ % rows_per_line<Real>;
    const auto frame = [&](View<Scalar> view, Index first_column, const Lookahead& ahead) {
      const Tile<Word> from = borrow_tile(view, first_, tile_.middle_columns(first_column, view.columns).high());
      frame_tile(from, frames + first_column, roots, plain_rows, out.middle_columns(first_column, view.columns), ahead);
    };
    if (data_.expansion != nullptr) frame_tile(expanded(), frames, roots, plain_rows, out, next);
    const Index stored = data_.expansion == nullptr ? data_.features() : 0;
    const Index slices = divide_up(stored, data_.columns() < shared_tile_columns ? shared_tile_columns : 64);
    parallel_for(slices, [&](Index slice) {
      const Span span = Span{0, data_.features()}.piece(slice, slices);
      frame(data_.X.middle_columns(span.first, span.size()), span.first, slice == 0 ? next : Lookahead{});
    });
    if (data_.targets() > 0) frame(data_.Y, data_.features(), {});
  }

  /// Derived columns would soon overflow a float, so no pass reads them as floats.
  Tile<Real> expanded() {
    if constexpr (std::same_as<Word, double>) {
      const Tile<Real> inputs = tile_.middle_columns(roots_column() + 3, data_.X.columns);
      const Tile<Real> scratch = inputs.middle_columns(inputs.columns, data_.expansion->scratch_columns());
      data_.expansion->expand(borrow_tile(data_.X, first_, inputs.high()), data_.window, scratch, feature_part());
    }
    return feature_part();
  }

  static Tile<Real> part(const Tile<Real>& tile, Index column) { return tile.middle_columns(column, 1); }
  [[nodiscard]] Index roots_column() const { return data_.columns(); }
  [[nodiscard]] Tile<Real> feature_part() const { return tile_.middle_columns(0, data_.features()); }
  [[nodiscard]] Tile<Real> target_part() const { return tile_.middle_columns(data_.features(), data_.targets()); }

  const Dataset<Scalar>& data_;  // NOLINT(*-ref-data-members): a reader lives within one pass.
  Index height_;
  TileBuffer<Real> storage_;
  std::unique_ptr<TileBuffer<float>> narrow_;
  Buffer<const void*> streams_;
  Tile<Real> tile_;
  Index first_ = 0;
  Index rows_ = 0;
};

/// Calls visit(reader) at every tile.
template <class Real, class Scalar>
void for_each_tile(const Dataset<Scalar>& data, const Tiling& tiling, Callback<void(TileReader<Real, Scalar>&)> visit) {
  parallel_for(tiling.tasks, [&](Index task) {
    TileReader<Real, Scalar> reader(data, tiling);
    const Span tiles = Span{0, tiling.tiles}.piece(task, tiling.tasks);
    for (Index tile = tiles.first; tile < tiles.end; ++tile) {
      reader.seek(tile);
      visit(reader);
    }
  });
}

/// Adds up a rows x columns grid over all tiles, by calling add(reader, grid) at each.
template <class Real, class Scalar, class Total>
Grid<Total> sum_over_tiles(const Dataset<Scalar>& data, const Tiling& tiling, Index rows, Index columns,
                           Callback<void(TileReader<Real, Scalar>&, Grid<Total>&)> add) {
  // A run this short adds less error than the sums within a tile do.
  constexpr Index tiles_in_sequence = 32;
  return parallel_sum<Grid<Total>>(
      {0, tiling.tiles}, tiling.tasks,
      [&](Span task) {
        TileReader<Real, Scalar> reader(data, tiling);
        return pairwise_sum<Grid<Total>>(task, tiles_in_sequence, [&](Span tiles) {
          Grid<Total> sums(rows, columns);
          for (Index tile = tiles.first; tile < tiles.end; ++tile) {
            reader.seek(tile);
            add(reader, sums);
          }
          return sums;
        });
      },
      tiling.parallel_tasks);
}

template <class Real, class Scalar>
Tiling band_tiling(const Dataset<Scalar>& band) {
  constexpr Index lines = 32;  // Enough to spread the cost of combining each column's lanes.
  return Tiling::of(band.rows(), lines * rows_per_line<Real>, band.rows() * band.columns());
}

/// Calls visit(band, first_column) for bands of columns, so that column statistics keep tall tiles on wide data.
template <class Scalar, class Visit>
void for_each_band(const Dataset<Scalar>& data, const Visit& visit) {
  constexpr Index band_size = 64;
  const Index bands = divide_up(data.columns(), band_size);
  // Threads take whole bands only where there are too few rows for them to share one.
  const Index tasks = data.rows() < 4096 ? task_count(data.rows() * data.columns(), bands) : 1;
  parallel_for(tasks, [&](Index task) {
    const Span share = Span{0, bands}.piece(task, tasks);
    for (Index first = share.first * band_size; first < share.end * band_size; first += band_size) {
      visit(data.band({first, std::min(first + band_size, data.columns())}), first);
    }
  });
}

}  // namespace linreg::detail
