#pragma once

// Means and deviations of columns, each on its own.

#include <algorithm>
#include <cmath>

#include "linreg/moments/frames.hpp"

namespace linreg::detail {

/// Weighted averages over one column, in units of 2^exponent.
struct ColumnSummary {
  int exponent = 0;
  double mean = 0;
  double mean_square = 0;     ///< About the mean, or about zero if the column was not centred.
  double mean_magnitude = 0;  ///< Meaningful only if the column was not centred.
  double weight = 0;          ///< In the units of the Dataset's weights.

  [[nodiscard]] double unscaled(double value) const { return times_power_of_two(value, exponent); }
  [[nodiscard]] double root_mean_square() const { return unscaled(std::sqrt(mean_square)); }
};

/// Some row must count. Throws if a value is not finite.
template <class Scalar>
Buffer<ColumnSummary> summarize_columns(const Dataset<Scalar>& data, bool centre) {
  const auto pass = [&](const Frames& frames) {
    Buffer<ColumnSums> sums(data.columns());
    for_each_band(data, [&](const Dataset<Scalar>& band, Index first) {
      const auto add = [&](TileReader<double, Scalar>& reader, Grid<ColumnSums>& found) {
        add_column_sums(reader.framed(frames.data() + first), found.column(0), reader.next());
      };
      const auto found =
          sum_over_tiles<double, Scalar, ColumnSums>(band, band_tiling<double>(band), band.columns(), 1, add);
      std::copy_n(found.column(0), band.columns(), sums.data() + first);
    });
    return sums;
  };
  Frames frames = guess_frames(data, centre);
  const auto sums = run_framed(data, centre, frames, pass, [](const auto& all, Index j) { return all[j]; });

  Buffer<ColumnSummary> summaries(data.columns());
  for (Index j = 0; j < data.columns(); ++j) {
    const double weight = sums[j].weight;
    const double offset = sums[j].sum / weight;
    const double mean_square = std::max(sums[j].squares / weight - (centre ? square(offset) : 0), 0.0);
    summaries[j] = {frames[j].exponent, frames[j].shift + offset, mean_square, sums[j].magnitudes / weight, weight};
  }
  return summaries;
}

}  // namespace linreg::detail
