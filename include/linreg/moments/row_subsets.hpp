#pragma once

// Copies of some rows of a Dataset.

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "linreg/core/memory.hpp"
#include "linreg/moments/sum_products.hpp"

namespace linreg {

/// Row numbers, counted from 0.
using Rows = std::vector<Index>;

namespace detail {

/// The rows that count, and their weights in the Dataset's units.
template <class Scalar>
std::pair<Rows, Vector<double>> counted_rows(const Dataset<Scalar>& data) {
  std::pair result(Rows(), Vector<double>(data.weights.positive));
  result.first.reserve(static_cast<std::size_t>(data.weights.positive));
  for (Index i = 0; i < data.rows(); ++i) {
    if (!data.weights.counts(i)) continue;
    result.second(std::ssize(result.first)) = data.weights.scaled(i);
    result.first.push_back(i);
  }
  return result;
}

template <class From, class To>
void gather_rows(Strided<From> from, std::span<const Index> rows, Strided<To> to) {
  if (from.column_step == 1 && from.columns > 1) {
    // A few rows at a time stay in the cache while their columns are taken in turn.
    constexpr std::size_t block = 16;
    if (rows.size() > block) {
      for (std::size_t first = 0; first < rows.size(); first += block) {
        const auto some = rows.subspan(first, std::min(block, rows.size() - first));
        gather_rows(from, some, to.middle_rows(static_cast<Index>(first), std::ssize(some)));
      }
      return;
    }
  }
  for (Index j = 0; j < from.columns; ++j) {
    Index k = 0;
    for (const Index i : rows) to(k++, j) = static_cast<To>(from(i, j));
  }
}

/// The sums over some rows that count, which are copied a batch at a time.
template <class Real, class Scalar>
CentredSums<Real> sum_products_of_rows(const Dataset<Scalar>& data, std::span<const Index> rows, bool centre) {
  // Enough rows that merging costs little beside summing; at 200 columns they take 3 MB.
  const Index batch = std::min(std::max(Index{2048}, 4 * data.columns()), std::ssize(rows));
  const Index p = data.X.columns;
  Matrix<Scalar> storage(batch, p + data.targets() + 1);
  return pairwise_sum<CentredSums<Real>>({0, std::ssize(rows)}, batch, [&](Span span) {
    if (span.size() == 0) return CentredSums<Real>{};
    const auto some = rows.subspan(static_cast<std::size_t>(span.first), static_cast<std::size_t>(span.size()));
    const auto copy = [&](View<Scalar> from, Index first_column) -> View<Scalar> {
      const Strided<Scalar> to =
          strided(storage).middle_rows(0, span.size()).middle_columns(first_column, from.columns);
      gather_rows(from, some, to);
      return to;
    };
    Dataset<Scalar> part = data;
    part.origin = &data;
    part.X = copy(data.X, 0);
    part.Y = copy(data.Y, p);
    part.weights.positive = span.size();
    if (data.weights.given()) part.weights.values = copy(data.weights.values, p + data.targets());
    Frames frames = guess_frames(part, centre);
    return sum_products<Real>(part, centre, frames);
  });
}

}  // namespace detail
}  // namespace linreg
