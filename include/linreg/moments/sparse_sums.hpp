#pragma once

// Sums of products of sparse columns, in time that grows with the pairs of entries in each row.
// They are taken about zero and centred afterwards, which doubled precision can afford.

#include <algorithm>
#include <cmath>

#include "linreg/moments/sparse_dataset.hpp"
#include "linreg/moments/sum_products.hpp"

namespace linreg::detail {

/// The lower triangle of the sum of weight(k) v vᵀ over the outer vectors v of a compressed matrix. Each has the
/// entries value(entry, position), and then the `extras` entries extra(k, 0), extra(k, 1) ...
template <class Storage, class Weight, class Value, class Extra>
Grid<Doubled> sum_outer_products(const Storage& matrix, Index extras, const Weight& weight, const Value& value,
                                 const Extra& extra) {
  const Index size = matrix.innerSize() + extras;
  const auto add = [&](Span vectors) {
    Grid<Doubled> sums(size, size);
    Buffer<Index> positions(size);
    Buffer<Doubled> values(size);
    for (Index k = vectors.first; k < vectors.end; ++k) {
      const auto factor = as<Doubled>(weight(k));
      if (factor.high == 0) continue;
      Index count = 0;
      for (typename Storage::InnerIterator entry(matrix, k); entry; ++entry, ++count) {
        positions[count] = entry.index();
        values[count] = value(entry.value(), entry.index());
      }
      for (Index more = 0; more < extras; ++more, ++count) {
        positions[count] = matrix.innerSize() + more;
        values[count] = extra(k, more);
      }
      dispatch([&]<class Target>(Target) LINREG_INLINE {
        for (Index b = 0; b < count; ++b) {
          const Doubled scaled = factor * values[b];
          Doubled* column = sums.column(positions[b]);
          for (Index a = b; a < count; ++a) column[positions[a]] = column[positions[a]] + scaled * values[a];
        }
      });
    }
    return sums;
  };
  // Each part has sums of its own, so there are few unless those are small beside the data.
  const Index parts = std::min(task_count(16 * matrix.nonZeros(), matrix.outerSize()),
                               power_of_two_below(std::max(4 * matrix.nonZeros() / (size * size), Index{1})));
  return parallel_sum<Grid<Doubled>>({0, matrix.outerSize()}, parts, add);
}

/// A column with a zero in it cancels no more than log2 n bits when centred, and is left unshifted to stay sparse.
template <class Scalar>
Frames sparse_frames(const SparseDataset<Scalar>& data, bool centre) {
  const Dataset<Scalar> rest = data.targets_only();
  const Frames targets = safe_frames(rest, column_ranges(rest), centre);
  Frames frames(data.features() + data.targets());
  std::copy(targets.begin(), targets.end(), frames.data() + data.features());
  for (Index j = 0; j < data.features(); ++j) {
    Index counted = 0;
    double magnitude = 0;
    double last = 0;
    for (Index entry = data.first(j); entry < data.first(j + 1); ++entry) {
      if (!data.weights.counts(data.row(entry))) continue;
      last = data.value(entry);
      if (!is_finite(last)) data.check_values();
      magnitude = std::max(magnitude, std::abs(last));
      ++counted;
    }
    const int exponent = exponent_of(magnitude);
    frames[j] = {exponent, centre && counted == data.weights.positive ? last * power_of_two(-exponent) : 0};
  }
  return frames;
}

template <class Scalar>
CentredSums<Doubled> sparse_sums(const SparseDataset<Scalar>& data, bool centre) {
  const Index p = data.features();
  const Index ones = p + data.targets();
  check_gram_size(data.who, ones);
  const Frames frames = sparse_frames(data, centre);
  const auto framed = [&](double value, Index j) {
    return exact_sum(value * power_of_two(-frames[j].exponent), -frames[j].shift);
  };
  const auto extra = [&](Index i, Index t) { return t < data.targets() ? framed(data.Y(i, t), p + t) : Doubled{1, 0}; };
  const Eigen::SparseMatrix<double, Eigen::RowMajor> rows = *data.X;
  Grid<Doubled> products =
      sum_outer_products(rows, data.targets() + 1, [&](Index i) { return data.weights.scaled(i); }, framed, extra);
  // The terms are added one after another, so rounding grows with their number.
  const double roundoff = kernel_roundoff<Doubled> * std::max(std::sqrt(static_cast<double>(data.rows())) / 8, 1.0);
  return centred_sums(std::move(products), frames, p, data.weights, centre, roundoff);
}

/// The products of the rows with one another, with X in units of 2^exponent, which this sets.
template <class Scalar>
Grid<Doubled> sparse_row_products(const SparseDataset<Scalar>& data, int& exponent) {
  const Frames frames = sparse_frames(data, false);
  exponent = std::max_element(frames.data(), frames.data() + data.features(), [](auto a, auto b) {
               return a.exponent < b.exponent;
             })->exponent;
  const auto scaled = [&](double value, Index i) {
    return as<Doubled>(data.weights.counts(i) ? value * power_of_two(-exponent) : 0);
  };
  return sum_outer_products(
      *data.X, 0, [](Index /*j*/) { return 1.0; }, scaled, [](Index, Index) { return Doubled{}; });
}

/// Shows the rows as dense Datasets of a few megabytes each.
template <class Scalar>
void for_each_dense_batch(const SparseDataset<Scalar>& data, Callback<void(const Dataset<Scalar>&)> visit) {
  const Eigen::SparseMatrix<Scalar, Eigen::RowMajor> rows = data.X->template cast<Scalar>();
  const Index height = std::max((Index{1} << 19) / (data.features() + 1), Index{256});
  for (Index first = 0; first < data.rows(); first += height) {
    const Index count = std::min(height, data.rows() - first);
    const Matrix<Scalar> X = rows.middleRows(first, count);
    Dataset<Scalar> batch{data.who, strided(X), data.Y.middle_rows(first, count), data.weights};
    if (data.weights.given()) batch.weights.values = data.weights.values.middle_rows(first, count);
    visit(batch);
  }
}

}  // namespace linreg::detail
