#pragma once

#include <span>
#include <vector>

#include "linreg/core/compiler.hpp"

namespace linreg::detail {

/// Columns made from other columns: each is (the product of its factors - shift) / scale. Transformers write plans
/// and tiles follow them, so the columns themselves need never be stored.
class ColumnPlan {
 public:
  struct Column {
    std::size_t first_factor = 0;
    std::size_t factor_count = 0;  ///< The product of no factors is 1.
    double shift = 0;
    double scale = 1;
  };

  explicit ColumnPlan(Index inputs = 0) : inputs_(inputs) {}

  void add(std::span<const Index> factors, double shift = 0, double scale = 1) {
    elementwise_ = elementwise_ && factors.size() == 1 && factors[0] == outputs();
    columns_.push_back({factors_.size(), factors.size(), shift, scale});
    factors_.insert(factors_.end(), factors.begin(), factors.end());
  }
  void add(Index input, double shift = 0, double scale = 1) { add({&input, 1}, shift, scale); }

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return std::ssize(columns_); }
  [[nodiscard]] const Column& column(Index j) const { return columns_[static_cast<std::size_t>(j)]; }
  [[nodiscard]] std::span<const Index> factors(Index j) const {
    return {factors_.data() + column(j).first_factor, column(j).factor_count};
  }

  /// Whether each output comes from the input in its own position, so that the plan can run in place.
  [[nodiscard]] bool elementwise() const { return elementwise_ && outputs() == inputs_; }

 private:
  Index inputs_;
  std::vector<Column> columns_;
  std::vector<Index> factors_;
  bool elementwise_ = true;
};

}  // namespace linreg::detail
