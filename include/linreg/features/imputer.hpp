#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "linreg/features/map_values.hpp"
#include "linreg/features/transformer.hpp"
#include "linreg/features/units.hpp"
#include "linreg/kernels/order_statistics.hpp"
#include "linreg/moments/column_summary.hpp"

namespace linreg {

/// Replaces each NaN with a value for its column.
class FittedImputer {
 public:
  template <Sample Values = detail::Braced>
  explicit FittedImputer(const Values& fill_values) : values_(detail::finite_list(name, "fill_values", fill_values)) {}

  [[nodiscard]] const Vector<double>& fill_values() const& { return values_; }
  [[nodiscard]] Vector<double> fill_values() && { return std::move(values_); }

  template <Numbers XType = detail::Braced>
  [[nodiscard]] auto transform(const XType& X) const {
    const detail::Input<detail::ScalarOf<XType>> input(name, X);
    detail::check_columns(name, "X", input.view().columns, values_.size());
    return detail::map_values(name, input.view(), [fills = values_.data()](double value, Index i, Index j) {
      return is_missing(value, i, j) ? fills[j] : value;
    });
  }

  [[nodiscard]] Names names(const Names& inputs) const {
    detail::check_names(name, inputs, values_.size());
    return inputs;
  }

  // For Pipeline. Means and medians move with a shift or a scale.
  static constexpr bool columnwise = true;
  [[nodiscard]] static detail::Units trace(const detail::Units& units) { return units; }

 private:
  friend struct Imputer;
  static constexpr const char* name = "Imputer";

  static bool is_missing(double value, Index i, Index j) {
    const std::uint64_t bits = detail::magnitude_bits(value);
    if (bits == detail::infinity_bits) detail::fail_on_value(name, value, i, j, "only NaN stands for a missing value");
    return bits > detail::infinity_bits;
  }

  Vector<double> values_;
};

/// Fills each column's NaNs with the weighted mean or median of its other values.
struct Imputer {
  enum class Strategy : std::uint8_t { mean, median };
  Strategy strategy = Strategy::mean;

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] FittedImputer fit(const XType& X, const WType& weights = {}) const {
    const detail::Arguments<detail::ScalarOf<XType>> arguments(FittedImputer::name, X, detail::NoTargets{}, weights);
    const auto& data = arguments.data();
    data.check_not_empty();
    Vector<double> values(data.features());
    const Index tasks = detail::task_count(data.rows() * values.size(), values.size());
    detail::parallel_for(tasks, [&](Index task) {
      detail::Buffer<detail::WeightedValue> present(data.rows());
      const detail::Span columns = detail::Span{0, values.size()}.piece(task, tasks);
      for (Index j = columns.first; j < columns.end; ++j) values(j) = centre_of(data, j, present.data());
    });
    return FittedImputer(values);
  }

  template <Numbers XType = detail::Braced, RowWeights WType = Unweighted>
  [[nodiscard]] auto fit_transform(const XType& X, const WType& weights = {}) const {
    return fit(X, weights).transform(X);
  }

 private:
  template <class Scalar>
  double centre_of(const detail::Dataset<Scalar>& data, Index j, detail::WeightedValue* present) const {
    Index count = 0;
    for (Index i = 0; i < data.rows(); ++i) {
      present[count] = {data.X(i, j), data.weights.scaled(i)};
      count += data.weights.counts(i) && !FittedImputer::is_missing(data.X(i, j), i, j) ? 1 : 0;
    }
    if (count == 0) detail::fail<DataError>(data.who, "column ", j, " has only NaN; drop it, as nothing can fill it");
    if (strategy == Strategy::median) return detail::weighted_median({present, static_cast<std::size_t>(count)});

    const detail::View<double> pairs{&present->value, count, 2, 2, 1};
    detail::Dataset<double> column{data.who, pairs.middle_columns(0, 1)};
    if (data.weights.given()) column.weights = {pairs.middle_columns(1, 1), count};
    const detail::ColumnSummary summary = detail::summarize_columns(column, true)[0];
    return summary.unscaled(summary.mean);
  }
};

}  // namespace linreg
