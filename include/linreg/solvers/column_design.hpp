#pragma once

// The Design for wide and sparse data. It keeps the residuals, and one weighted copy of X's entries.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "linreg/moments/row_subsets.hpp"
#include "linreg/moments/sparse_dataset.hpp"
#include "linreg/moments/write_features.hpp"
#include "linreg/solvers/coarse_columns.hpp"
#include "linreg/solvers/design.hpp"

namespace linreg::detail {

/// Only the rows that count are kept, each times the root of its share of the weight. A column with an entry in
/// every row is centred. Any other keeps its zeros, and its mean is allowed for in each product.
class ColumnDesign final : public Design<double> {
 public:
  template <class Scalar>
  ColumnDesign(const Dataset<Scalar>& data, bool centre) : ColumnDesign(data.targets_only(), data.features(), centre) {
    const Matrix<Scalar> expanded = data.expansion == nullptr ? Matrix<Scalar>() : stored_features(data);
    const View<Scalar> X = data.expansion == nullptr ? data.X : strided(expanded);
    for (Index j = 0; j <= columns(); ++j) starts_[j] = j * n_;
    values_ = allocate_matrix<double>(data.who, n_, columns());
    constexpr Index band = 32;  // Columns that are still in the cache after they are copied.
    for_column_ranges([&](Span range) {
      for (Index first = range.first; first < range.end; first += band) {
        const Index count = std::min(band, range.end - first);
        gather_rows(X.middle_columns(first, count), rows_, strided(values_).middle_columns(first, count));
        for (Index j = first; j < first + count; ++j) prepare(j, data);
      }
    });
    prepare_targets(data);
  }

  template <class Scalar>
  ColumnDesign(const SparseDataset<Scalar>& data, bool centre)
      : ColumnDesign(data.targets_only(), data.features(), centre) {
    std::vector<int> places(static_cast<std::size_t>(data.rows()), -1);
    for (Index k = 0; k < n_; ++k)
      places[static_cast<std::size_t>(rows_[static_cast<std::size_t>(k)])] = static_cast<int>(k);
    const int* place = places.data();
    for_column_ranges([&](Span range) {
      for (Index j = range.first; j < range.end; ++j) {
        const int* rows = data.X->innerIndexPtr();
        starts_[j + 1] = n_ == data.rows() ? data.first(j + 1) - data.first(j)
                                           : std::count_if(rows + data.first(j), rows + data.first(j + 1),
                                                           [&](int i) { return place[i] >= 0; });
      }
    });
    std::fill(starts_.data() + features() + 1, starts_.end(), n_);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    values_ = allocate_matrix<double>(data.who, starts_[columns()], 1);
    positions_ = allocate_matrix<int>(data.who, starts_[features()], 1);
    for_column_ranges([&](Span range) {
      for (Index j = range.first; j < range.end; ++j) {
        for (Index entry = data.first(j), next = starts_[j]; entry < data.first(j + 1); ++entry) {
          if (place[data.row(entry)] < 0) continue;
          positions_(next) = place[data.row(entry)];
          values_(next++) = data.value(entry);
        }
        prepare(j, data);
      }
    });
    prepare_targets(data);
  }

  /// The sum of the weights, in the caller's units.
  [[nodiscard]] double total_weight() const { return total_weight_; }

  double reset(std::span<const Index> support, const double* slopes, Index target) override {
    Index entries = 0;
    for (const Index j : support) entries += length(j);
    residuals_ = sum_columns(std::ssize(support), entries, [&](Index k, double* part) {
      const Index j = support[static_cast<std::size_t>(k)];
      if (slopes[j] != 0) add_column(j, -slopes[j], part);
    });
    double* residuals = residuals_.column(0);
    if (target != no_target) add_column(features() + target, 1, residuals);
    return Vector<double>::Map(residuals, n_).squaredNorm();
  }

  void move(Index j, double step) override { add_column(j, -step, residuals_.column(0)); }

  [[nodiscard]] double correlation(Index j) const override { return product(j, residuals_.column(0)); }

  void correlations(std::span<const Index> columns, double* out) const override {
    const Index tasks = task_count(std::ssize(columns) * (values_.size() / this->columns()), std::ssize(columns));
    parallel_for(tasks, [&](Index task) {
      const Span range = Span{0, std::ssize(columns)}.piece(task, tasks);
      for (Index k = range.first; k < range.end; ++k) out[k] = correlation(columns[static_cast<std::size_t>(k)]);
    });
  }

  void screen(const double* limits, double* out) override {
    // The coarse copy costs about five passes to make, and gains nothing on columns that stay in the cache.
    constexpr Index least_entries = 1 << 19;
    if (++screenings_ == 5 && starts_[features()] == n_ * features() && values_.size() > least_entries)
      make_coarse_copy();
    if (coarse_) coarse_->set_vector(residuals_.column(0));
    for_column_ranges([&](Span range) {
      if (coarse_) coarse_->estimate(range, out);
      for (Index j = range.first; j < range.end; ++j) {
        if (!coarse_ || std::abs(out[j]) + coarse_->error(j) >= limits[j]) out[j] = correlation(j);
      }
    });
  }

  [[nodiscard]] Index rows() const { return n_; }

  /// Whether some column's mean is so far beyond its spread that allowing for it cancels half of the digits.
  [[nodiscard]] bool cancels() const {
    for (Index j = 0; j < features(); ++j) {
      if (square(offsets_[j]) > 1e6 * column(j).variance) return true;
    }
    return false;
  }

  /// Centres a weighted value for each row, if the fit has an intercept.
  void centre(Vector<double>& values) const {
    const auto roots = Vector<double>::Map(roots_.data(), n_);
    if (centre_) values -= roots.dot(values) * roots;
  }

  /// The centred target.
  [[nodiscard]] Vector<double> target_values(Index t) const {
    return Vector<double>::Map(&values_(starts_[features() + t]), n_);
  }

  /// The sum over the columns of step(j, column j's product with `values`) times column j, in one pass.
  template <class Step>
  [[nodiscard]] Vector<double> combine(Vector<double> values, const Step& step) const {
    values.conservativeResize(n_ + 1);
    values(n_) = 0;
    const Grid<double> sum = sum_columns(features(), starts_[features()], [&](Index j, double* part) {
      add_column(j, step(j, product(j, values.data())), part);
    });
    return Vector<double>::Map(sum.column(0), n_);
  }

  void products(Index j, std::span<const Index> others, double* out) override {
    add_column(j, 1, spare_.data());
    for (const Index k : others) *out++ = product(k, spare_.data());
    add_column(j, -1, spare_.data());
  }

  /// A scattered entry costs as much as a vector of contiguous ones.
  [[nodiscard]] Index move_cost(Index j) const override { return length(j) == n_ ? n_ : 8 * length(j); }
  [[nodiscard]] Index product_cost(Index j) const override { return move_cost(j); }

 private:
  template <class Scalar>
  ColumnDesign(const Dataset<Scalar>& rest, Index features, bool centre)
      : Design(features, rest.targets()),
        who_(rest.who),
        n_(rest.weights.positive),
        centre_(centre),
        roots_(n_),
        shares_(n_),
        starts_(columns() + 1, 0),
        offsets_(columns(), 0.0),
        spare_(n_ + 1, 0.0) {
    rest.check_not_empty();
    auto [rows, weights] = counted_rows(rest);
    rows_ = std::move(rows);
    std::ranges::copy(weights, shares_.begin());
    const double total = std::accumulate(shares_.begin(), shares_.end(), 0.0);
    total_weight_ = times_power_of_two(total, rest.weights.exponent);
    heaviest_ = std::max_element(shares_.begin(), shares_.end()) - shares_.begin();
    for (Index k = 0; k < n_; ++k) {
      shares_[k] /= total;
      roots_[k] = std::sqrt(shares_[k]);
    }
  }

  [[nodiscard]] Index columns() const { return features() + targets(); }
  [[nodiscard]] Index length(Index j) const { return starts_[j + 1] - starts_[j]; }

  void for_column_ranges(Callback<void(Span)> visit) const {
    const Index tasks = task_count(std::max(values_.size(), features()), features());
    parallel_for(tasks, [&](Index task) { visit(Span{0, features()}.piece(task, tasks)); });
  }

  void make_coarse_copy() {
    coarse_ = std::make_unique<CoarseColumns>(who_, n_, features());
    for_column_ranges([&](Span range) {
      for (Index j = range.first; j < range.end; ++j) coarse_->set_column(j, &values_(starts_[j]));
    });
  }

  /// The centred vector that add(k, vector) builds up over `count` columns with `entries` entries in all.
  template <class Add>
  [[nodiscard]] Grid<double> sum_columns(Index count, Index entries, const Add& add) const {
    // Each part has a vector of its own to clear and add, so it must have several times as many entries.
    const Index parts = task_count(entries, std::min({count, entries / (4 * n_), Index{8}}));
    auto sum = parallel_sum<Grid<double>>({0, count}, parts, [&](Span range) {
      Grid<double> part(n_ + 1, 1);
      for (Index k = range.first; k < range.end; ++k) add(k, part.column(0));
      return part;
    });
    Vector<double>::Map(sum.column(0), n_) += std::exchange(sum(n_, 0), 0.0) * Vector<double>::Map(roots_.data(), n_);
    return sum;
  }

  template <class Data>
  void prepare_targets(const Data& data) {
    for (Index j = features(); j < columns(); ++j) {
      gather_rows(data.Y.middle_columns(j - features(), 1), rows_, Strided<double>{&values_(starts_[j]), n_, 1});
      prepare(j, data);
    }
  }

  /// Scales, centres and weights the raw entries of column j.
  template <template <class> class Data, class Scalar>
  void prepare(Index j, const Data<Scalar>& data) {
    Eigen::Map<Eigen::ArrayXd> values(values_.data() + starts_[j], length(j));
    std::uint64_t largest = 0;
    for (const double value : values) largest = std::max(largest, magnitude_bits(value));
    if (largest >= infinity_bits) data.check_values();
    DesignColumn column{exponent_of(std::bit_cast<double>(largest))};
    const double scale = power_of_two(-column.exponent);
    if (length(j) == n_) {
      // The mean of differences from a data value is exact for a constant column, and keeps an offset's digits.
      const double shift = centre_ ? values(heaviest_) * scale : 0;
      values = values * scale - shift;
      const double offset = centre_ ? (values * Eigen::Map<Eigen::ArrayXd>(shares_.data(), n_)).sum() : 0;
      values = (values - offset) * Eigen::Map<Eigen::ArrayXd>(roots_.data(), n_);
      column.mean = exact_sum(shift, offset);
      column.variance = values.square().sum();
    } else {
      const int* positions = positions_.data() + starts_[j];
      double sum = 0;
      double squares = 0;
      for (Index k = 0; k < values.size(); ++k) {
        const double root = roots_[positions[k]];
        const double value = values(k) = values(k) * scale * root;
        sum += value * root;
        squares += square(value);
      }
      offsets_[j] = centre_ ? sum : 0;
      column.mean = as<Doubled>(offsets_[j]);
      column.variance = std::max(squares - square(offsets_[j]), 0.0);
    }
    describe<Scalar>(j, column);
  }

  // A centred vector is kept as n values and a last one, the multiple of the roots that is still to be added to them.

  void add_column(Index j, double factor, double* vector) const {
    const double* values = values_.data() + starts_[j];
    if (length(j) == n_) {
      dispatch([&]<class Target>(Target) LINREG_INLINE { add_multiple<Target>(n_, factor, values, vector); });
      return;
    }
    const int* positions = positions_.data() + starts_[j];
    for (Index k = 0, count = length(j); k < count; ++k) vector[positions[k]] += factor * values[k];
    vector[n_] -= factor * offsets_[j];
  }

  [[nodiscard]] double product(Index j, const double* vector) const {
    const double* values = values_.data() + starts_[j];
    if (length(j) == n_)
      return dispatch([&]<class Target>(Target) LINREG_INLINE { return dot<Target>(n_, values, vector); });
    const int* positions = positions_.data() + starts_[j];
    // Amid the scattered reads, the processor does not see that these two are streams. Most columns are this short.
    constexpr std::uintptr_t ahead = 256;
    LINREG_UNROLL
    for (std::uintptr_t k = 0; k < 32; k += 8) {
      prefetch_ahead(values, (ahead + k) * sizeof(double));
      if (k % 16 == 0) prefetch_ahead(positions, (ahead + k) * sizeof(int));
    }
    double sum = vector[n_] * offsets_[j];
    for (Index k = 0, count = length(j); k < count; ++k) sum += values[k] * vector[positions[k]];
    return sum;
  }

  std::string_view who_;
  Index n_;
  bool centre_;
  Rows rows_;
  Buffer<double> roots_;
  Buffer<double> shares_;
  Index heaviest_ = 0;
  double total_weight_ = 0;
  Buffer<Index> starts_;
  Matrix<double> values_;
  Matrix<int> positions_;
  Buffer<double> offsets_;  ///< The means that were not subtracted.
  Grid<double> residuals_;
  std::unique_ptr<CoarseColumns> coarse_;
  Index screenings_ = 0;
  Buffer<double> spare_;  ///< Zeros.
};

}  // namespace linreg::detail
