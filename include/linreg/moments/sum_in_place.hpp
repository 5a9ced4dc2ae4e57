#pragma once

// Rows to CentredSums without tiles, threads or exceptions, and for a fixed size without the heap.

#include "linreg/core/status.hpp"
#include "linreg/kernels/few_rows.hpp"
#include "linreg/moments/centred_sums.hpp"
#include "linreg/moments/frames.hpp"

namespace linreg::detail {

inline Status weight_status(double weight) {
  if (!is_finite(weight)) return Status::not_finite;
  return weight < 0 ? Status::negative_weight : Status::ok;
}

/// Adds a row whose column j is value(j), unless it is faulty. A row of weight 0 may hold anything.
template <class Real, Index Room>
Status add_row(CentredSums<Real, Room>& sums, const auto& value, double weight) {
  if (weight_status(weight) != Status::ok || weight == 0) return weight_status(weight);
  BufferFor<double, Room> values(sums.size());
  for (Index j = 0; j < sums.size(); ++j) {
    values[j] = value(j);
    if (!is_finite(values[j])) return Status::not_finite;
  }
  dispatch([&](auto /*target*/) LINREG_INLINE { sums.add_row(values.data(), weight); });
  return Status::ok;
}

/// Finds the rows that count and the heaviest of them.
template <class Scalar>
struct FewWeights {
  Status status = Status::ok;
  Index positive = 0;
  Index heaviest = 0;

  explicit FewWeights(const FewRows<Scalar>& rows) : positive(rows.rows() - rows.weights.rows) {
    for (Index i = 0; i < rows.weights.rows && status == Status::ok; ++i) {
      status = weight_status(rows.weights(i));
      positive += rows.weights(i) > 0 ? 1 : 0;
      heaviest = rows.weights(i) > rows.weights(heaviest) ? i : heaviest;
    }
  }
};

/// Sums a few rows in the frame of one of them. Returns false if the sums show that this frame would not do.
template <class Real, Index Room, class Scalar>
bool sum_framed(const FewRows<Scalar>& rows, Index reference, CentredSums<Real, Room>& sums) {
  BufferFor<ColumnFrame, Room> frames(sums.size());
  for (Index j = 0; j < sums.size(); ++j) {
    const double value = rows.value(reference, j);
    const int exponent = value == 0 ? 0 : exponent_of(value);
    frames[j] = {exponent, value * power_of_two(-exponent)};
  }
  sums.weight_exponent = exponent_of(rows.weight(reference)) / 2 * 2;
  BufferFor<Real, packed_room<Room>> cells(packed(sums.size() + 1));
  sum_few_rows<Real, Room>(rows, frames.data(), power_of_two(-sums.weight_exponent), cells.data());
  return dispatch([&](auto /*target*/) LINREG_INLINE {
    sums.weight = cells[0];
    const Real reciprocal = as<Real>(1.0) / sums.weight;
    bool usable = true;
    repeat<Room>(0, sums.size(), [&](Index i) LINREG_INLINE {
      const Real* row = &cells[packed(i + 1)];
      const ColumnSums column{as<double>(sums.weight), as<double>(row[0]), as<double>(row[i + 1])};
      usable = usable && in_range(column, frames[i].shift) && !off_centre(column);
      const Real offset = row[0] * reciprocal;
      sums.columns[i] = {frames[i].exponent, as<Doubled>(frames[i].shift) + as<Doubled>(offset), 0, column.squares};
      for (Index j = 0; j <= i; ++j) sums.products(i, j) = row[j + 1] - offset * cells[packed(j + 1)];
    });
    return usable;
  });
}

/// Halves are summed apart and merged, so that error does not grow with the rows. A fault is left in `status`.
template <class Real, Index Room, class Scalar>
CentredSums<Real, Room> sum_in_place(const FewRows<Scalar>& rows, Status& status) {
  const Index half = rows.rows() / 2;
  const bool few = rows.rows() <= most_few_rows<Real>();
  auto sums = few ? CentredSums<Real, Room>::none(rows.X.columns, rows.Y.columns)
                  : sum_in_place<Real, Room>(rows.middle_rows(0, half), status);
  if (status != Status::ok) return sums;
  if (!few) {
    sums += sum_in_place<Real, Room>(rows.middle_rows(half, rows.rows() - half), status);
    return sums;
  }

  const FewWeights<Scalar> weights(rows);
  status = weights.status;
  sums.rows = weights.positive;
  if (status == Status::ok && weights.positive > 2 && sum_framed(rows, weights.heaviest, sums)) return sums;
  sums = CentredSums<Real, Room>::none(rows.X.columns, rows.Y.columns);
  for (Index i = 0; i < rows.rows() && status == Status::ok; ++i) {
    status = add_row(sums, [&](Index j) { return rows.value(i, j); }, rows.weight(i));
  }
  return sums;
}

}  // namespace linreg::detail
