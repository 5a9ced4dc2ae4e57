#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "linreg/core/memory.hpp"
#include "linreg/io/table.hpp"
#include "linreg/io/terms.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg {

/// Terms, bound to the columns and levels of one table, which must outlive this.
class TermValues {
 public:
  TermValues(const Table& table, const Terms& terms) : table_(&table) {
    const ColumnNames names(table.names());
    std::unordered_map<Index, std::unordered_map<std::string_view, double>> codes;
    for (const Term& term : terms) {
      for (const Factor& factor : term) {
        const Index j = names.index_of(factor.column);
        check_kind(factor, table.column(j));
        factors_.push_back({j, factor.function, factor.level.has_value()});
        if (!factor.level) continue;
        auto& known = codes[j];
        for (auto level = table.column(j).levels.begin() + std::ssize(known); level < table.column(j).levels.end();
             ++level) {
          known.emplace(*level, static_cast<double>(known.size()));
        }
        if (const auto found = known.find(*factor.level); found != known.end()) factors_.back().code = found->second;
      }
      ends_.push_back(factors_.size());
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(ends_); }

  /// A row for each of `rows` and a column for each term. A value outside a function's domain is not finite.
  [[nodiscard]] Matrix<double> of(std::span<const Index> rows) const {
    Matrix<double> out;
    write(rows, out);
    return out;
  }

  /// The same into a matrix that may be reused.
  void write(std::span<const Index> rows, Matrix<double>& matrix) const {
    if (matrix.rows() != std::ssize(rows) || matrix.cols() != size()) {
      matrix.resize(0, 0);
      matrix = detail::allocate_matrix<double>("terms", std::ssize(rows), size());
    }
    const detail::Strided<double> out = detail::strided(matrix);
    // The table's rows stay in the first-level cache while their terms are taken in turn.
    constexpr Index block = 64;
    const Index tasks = detail::task_count(out.rows * out.columns, std::max(out.rows / block, Index{1}));
    detail::parallel_for(tasks, [&](Index task) {
      const detail::Span share = detail::Span{0, out.rows}.piece(task, tasks);
      for (Index first = share.first; first < share.end; first += block) {
        const auto some =
            rows.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(std::min(block, share.end - first)));
        std::size_t k = 0;
        for (Index t = 0; const std::size_t end : ends_) {
          double* column = &out(first, t++);
          if (k == end) std::fill_n(column, some.size(), 1.0);
          if (k < end) apply(factors_[k++], some, [&](std::size_t i, double value) { column[i] = value; });
          for (; k < end; ++k) apply(factors_[k], some, [&](std::size_t i, double value) { column[i] *= value; });
        }
      }
    });
  }

 private:
  struct Bound {
    Index column = 0;
    Function function = Function::none;
    bool is_level = false;
    double code = -1;  ///< No row has a level that the table lacks.
  };

  static void check_kind(const Factor& factor, const Column& column) {
    if (!factor.level && (column.kind == ColumnKind::number || column.kind == ColumnKind::date)) return;
    const std::string name = detail::in_quotes(column.name);
    if (column.kind == ColumnKind::free_text)
      detail::fail<LimitError>("terms", "column ", name, " has too many different texts to be a category");
    if (factor.level && column.kind != ColumnKind::category)
      detail::fail<DataError>("terms", "column ", name, " must be read as categorical");
    if (column.kind == ColumnKind::category && (!factor.level || factor.function != Function::none)) {
      detail::fail<DataError>("terms", "column ", name, " holds text",
                              column.levels.empty() ? "" : ", such as " + detail::in_quotes(column.levels[0]),
                              ", where numbers are needed");
    }
  }

  void apply(const Bound& factor, std::span<const Index> rows, const auto& use) const {
    const auto each = [&, values = table_->values.data() + factor.column,
                       step = table_->values.cols()](const auto& change) {
      for (std::size_t i = 0; i < rows.size(); ++i) use(i, change(values[rows[i] * step]));
    };
    if (factor.is_level)
      return each([code = factor.code](double value) { return value == code ? 1.0 : value - value; });
    if (factor.function == Function::log) return each([](double value) { return std::log(value); });
    if (factor.function == Function::sqrt) return each([](double value) { return std::sqrt(value); });
    each([](double value) { return value; });
  }

  const Table* table_;
  std::vector<Bound> factors_;
  std::vector<std::size_t> ends_;  ///< Of each term's factors.
};

}  // namespace linreg
