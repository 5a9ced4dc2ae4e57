#pragma once

// Dense columns at one byte a value. Checking that the columns outside a working set are at rest reads all of X at
// every alpha; this copy is an eighth of the size, and settles all but a few of them with a bound on its own error.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "linreg/core/buffer.hpp"
#include "linreg/core/memory.hpp"
#include "linreg/kernels/packs.hpp"
#include "linreg/kernels/threads.hpp"
#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

class CoarseColumns {
 public:
  CoarseColumns(std::string_view who, Index rows, Index columns)
      : rows_(rows),
        words_(whole_lines<float>(divide_up(rows, 4))),
        levels_(allocate_matrix<std::uint32_t>(who, words_, columns)),
        columns_(columns),
        vector_(4 * words_, 0.0F) {}

  void set_column(Index j, const double* values) {
    const Eigen::Map<const Eigen::ArrayXd> column(values, rows_);
    const double step = column.abs().maxCoeff() / 127;
    const double reciprocal = step > 0 ? 1 / step : 0;
    std::uint32_t* levels = levels_.col(j).data();
    std::fill_n(levels, words_, 0);
    for (unsigned byte = 0; byte < 4; ++byte) {
      const Index first = byte * words_;
      for (Index i = first; i < std::min(first + words_, rows_); ++i) {
        // Truncating a positive number rounds it down, so this is the nearest level, in two's complement.
        levels[i - first] |= (static_cast<std::uint32_t>(values[i] * reciprocal + 256.5) & 255U) << (8 * byte);
      }
    }
    // Each level is off by half a step at most, and summing in float by less than rows times its epsilon.
    const auto rows = static_cast<double>(rows_);
    columns_[j] = {step, step * std::sqrt(rows) * (0.5 + 127 * (rows + 2) * epsilon<float>)};
  }

  /// Sets the vector that products are taken with.
  void set_vector(const double* values) {
    norm_ = Eigen::Map<const Eigen::VectorXd>(values, rows_).norm();
    for (Index i = 0; i < rows_; ++i) vector_[i] = norm_ > 0 ? static_cast<float>(values[i] / norm_) : 0;
  }

  /// Estimates the products of some columns with the vector.
  void estimate(Span range, double* out) const {
    dispatch([&]<class Target>(Target) LINREG_INLINE {
      using Floats = Lanes<float, Target>;
      for (Index j = range.first; j < range.end; ++j) {
        const std::uint32_t* levels = levels_.data() + j * words_;
        std::array<Floats, 4> sums{};
        for (Index k = 0; k < words_; k += Floats::count) {
          LINREG_UNROLL
          for (unsigned byte = 0; byte < 4; ++byte) {
            const Floats factors = Floats::load(vector_.data() + byte * words_ + k);
            sums[byte] = multiply_add(load_byte<Target>(levels + k, byte), factors, sums[byte]);
          }
        }
        out[j] = Packs<float, Target>::sum((sums[0] + sums[1]) + (sums[2] + sums[3])) * columns_[j].step * norm_;
      }
    });
  }

  /// How far column j's estimate can be from its product.
  [[nodiscard]] double error(Index j) const { return columns_[j].error * norm_; }

 private:
  struct Column {
    double step;
    double error;
  };

  Index rows_;
  Index words_;
  Matrix<std::uint32_t> levels_;  ///< Byte b of word k holds row b words_ + k.
  Buffer<Column> columns_;
  Buffer<float> vector_;
  double norm_ = 0;
};

}  // namespace linreg::detail
