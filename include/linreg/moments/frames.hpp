#pragma once

// Choosing each column's shift and scale. A few rows nearly always tell enough; the sums show when they did not.

#include <algorithm>
#include <cmath>

#include "linreg/core/buffer.hpp"
#include "linreg/kernels/column_statistics.hpp"
#include "linreg/moments/centred_sums.hpp"
#include "linreg/moments/tiles.hpp"

namespace linreg::detail {

using Frames = Buffer<ColumnFrame>;

inline constexpr Index most_samples = 24;  // Their mean is within 0.2 deviations of the column's.
using SampleRows = Buffer<Index, most_samples>;

/// Frames that centre each column, but for the low part of its mean.
inline Frames frames_at_means(const Buffer<ColumnMoments>& columns) {
  Frames frames(columns.size());
  for (Index j = 0; j < frames.size(); ++j) frames[j] = {columns[j].exponent, columns[j].mean.high};
  return frames;
}

/// A few evenly spread rows that count.
template <class Scalar>
SampleRows sample_rows(const Dataset<Scalar>& data) {
  const Index stripes = std::min(std::clamp(data.rows() / 128, Index{3}, most_samples), data.rows());
  SampleRows rows(stripes);
  Index count = 0;
  for (Index stripe = 0; stripe < stripes; ++stripe) {
    Span candidates = Span{0, data.rows()}.piece(stripe, stripes);
    while (candidates.size() > 0 && !data.weights.counts(candidates.first)) ++candidates.first;
    if (candidates.size() > 0) rows[count++] = candidates.first;
  }
  rows.shrink(count);
  return rows;
}

/// Frames from the sample rows. The shift is the sampled value nearest their mean: as a data value, it makes a
/// constant column exactly 0 and keeps integers exact.
template <class Scalar>
Frames guess_frames(const Dataset<Scalar>& data, bool centre) {
  const SampleRows rows = sample_rows(data);
  const Index count = rows.size();
  const double share = 1 / static_cast<double>(count);
  Frames frames(data.columns());
  Buffer<double, most_samples> values(count);
  for (Index j = 0; j < data.columns(); ++j) {
    double mean = 0;
    double magnitude = 0;
    for (Index k = 0; k < count; ++k) {
      values[k] = data.value(rows[k], j);
      mean += values[k] * share;
      magnitude = std::max(magnitude, std::abs(values[k]));
    }
    double nearest = values[0];
    for (const double value : values) nearest = std::abs(value - mean) < std::abs(nearest - mean) ? value : nearest;
    const int exponent = magnitude > 0 ? exponent_of<Scalar>(magnitude) : 0;
    frames[j] = {exponent, centre ? nearest * power_of_two(-exponent) : 0};
  }
  return frames;
}

/// Whether centring these sums would cancel more than so many bits.
inline bool cancels(const ColumnSums& sums, int bits) {
  return square(sums.sum) > sums.squares * sums.weight * (1 - power_of_two(-bits));
}

/// Drops the shift of each of the first `count` columns if centring its sums will then cancel no more than `bits`.
template <class Scalar>
void drop_small_shifts(const Dataset<Scalar>& data, Frames& frames, Index count, int bits) {
  const SampleRows rows = sample_rows(data);
  for (Index j = 0; j < count && 2 * rows.size() >= most_samples; ++j) {
    ColumnSums sums;
    for (const Index i : rows) {
      const double value = data.value(i, j) * power_of_two(-frames[j].exponent);
      sums = sums + ColumnSums{1, value, square(value)};
    }
    if (!cancels(sums, bits)) frames[j].shift = 0;
  }
}

template <class Word, class Scalar>
void find_ranges(const Dataset<Scalar>& band, Range* ranges) {
  const auto add = [&](TileReader<Word, Scalar>& reader, Grid<Range>& found) {
    const Tile<Word> weights = reader.weights();
    add_ranges(reader.features(), weights, found.column(0), reader.next());
    add_ranges(reader.targets(), weights, found.column(0) + band.features());
  };
  const Grid<Range> found = sum_over_tiles<Word, Scalar, Range>(band, band_tiling<Word>(band), band.columns(), 1, add);
  std::copy_n(found.column(0), band.columns(), ranges);
}

/// The range of each column over the rows that count. Throws if a value is not finite.
template <class Scalar>
Buffer<Range> column_ranges(const Dataset<Scalar>& data) {
  Buffer<Range> ranges(data.columns());
  const auto find = data.expansion == nullptr ? find_ranges<Scalar, Scalar> : find_ranges<double, Scalar>;
  for_each_band(data, [&](const Dataset<Scalar>& band, Index first) { find(band, ranges.data() + first); });
  if (!std::all_of(ranges.begin(), ranges.end(), [](const Range& range) { return range.finite; })) data.check_values();
  return ranges;
}

/// Frames that hold any finite data, from its ranges. The shift is the heaviest row, which lies within sqrt(n)
/// deviations of the mean.
template <class Scalar>
Frames safe_frames(const Dataset<Scalar>& data, const Buffer<Range>& ranges, bool centre) {
  const Index heaviest = data.weights.heaviest_row();
  Frames frames(data.columns());
  for (Index j = 0; j < data.columns(); ++j) {
    const int exponent = exponent_of<Scalar>(ranges[j].magnitude());
    frames[j] = {exponent, centre ? data.value(heaviest, j) * power_of_two(-exponent) : 0};
  }
  return frames;
}

/// Whether no square of a framed column overflowed, and none that matters can have underflowed even in float.
inline bool in_range(const ColumnSums& sums, double shift) {
  const double unshifted_squares = sums.squares + shift * (2 * sums.sum + shift * sums.weight);
  return is_finite(sums.squares) && sums.squares < 0x1p200 && unshifted_squares > 0x1p-40;
}

/// Whether the shift is too far from the mean to keep.
inline bool off_centre(const ColumnSums& sums) { return cancels(sums, 6); }

/// Runs pass(frames), and again with better frames if read(result, column) shows the need. The frames of columns
/// that are all zero end with the lowest exponent. Throws if a value is not finite.
template <class Scalar, class Pass, class Read>
auto run_framed(const Dataset<Scalar>& data, bool centre, Frames& frames, const Pass& pass, const Read& read) {
  auto result = pass(frames);
  const auto any_column = [&](const auto& test) {
    for (Index j = 0; j < frames.size(); ++j) {
      if (test(read(result, j), j)) return true;
    }
    return false;
  };

  if (any_column([&](const ColumnSums& sums, Index j) { return !in_range(sums, frames[j].shift); })) {
    const Buffer<Range> ranges = column_ranges(data);
    const Frames safe = safe_frames(data, ranges, centre);
    for (Index j = 0; j < frames.size(); ++j) frames[j] = ranges[j].magnitude() > 0 ? frames[j] : safe[j];
    if (any_column([&](const ColumnSums& sums, Index j) {
          return ranges[j].magnitude() > 0 && !in_range(sums, frames[j].shift);
        })) {
      frames = safe;
      result = pass(frames);
    }
  }

  // A shift that is off centre is moved to the mean. Each round gains as many digits as the pass has, so only weights
  // of wildly different sizes need a second.
  constexpr int most_rounds = 2;
  const auto misplaced = [](const ColumnSums& sums, Index /*j*/) { return off_centre(sums); };
  for (int round = 0; centre && round < most_rounds && any_column(misplaced); ++round) {
    for (Index j = 0; j < frames.size(); ++j) {
      const ColumnSums sums = read(result, j);
      const double mean = frames[j].shift + sums.sum / sums.weight;
      frames[j].shift = data.expansion == nullptr ? static_cast<Scalar>(mean) : mean;
    }
    result = pass(frames);
  }
  return result;
}

}  // namespace linreg::detail
