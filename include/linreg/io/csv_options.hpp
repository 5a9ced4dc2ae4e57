#pragma once

#include <cstdint>
#include <optional>

#include "linreg/features/transformer.hpp"
#include "linreg/io/dates.hpp"

namespace linreg {

/// What to do with a last row that is labelled as a total.
enum class Totals : std::uint8_t { refuse, skip, keep };

/// What a file cannot settle by itself. Messages name each field as the linreg command's flag: `--decimal`.
struct CsvOptions {
  char separator = 0;                    ///< A space stands for any run of blanks.
  char decimal = 0;                      ///< '.' or ','.
  std::optional<bool> header{};          ///< Whether the table's first line names its columns.
  std::optional<Index> skip{};           ///< The lines above the table.
  Index skip_last = 0;                   ///< The lines below it, not counting blank ones.
  Names na{};                            ///< More words or numbers that stand for a missing value, in any column.
  Names categorical{};                   ///< Columns that are categories, whatever they hold.
  DateOrder dates = DateOrder::unknown;  ///< For columns whose dates do not show it.
  Totals totals = Totals::refuse;
  Names columns{};               ///< If not empty, only these are read and checked.
  bool comma_likely = false;     ///< Refuses 1.234 unless the file shows which its decimal mark is.
  bool keep_empty_rows = false;  ///< Takes an empty row within the table as missing values, if it has the full width.
};

/// Past these a file is refused.
struct CsvLimits {
  static constexpr Index columns = 1'000'000;
  static constexpr Index cell_bytes = 1 << 20;
  static constexpr Index row_bytes = 64 << 20;
  static constexpr Index levels = 10'000;  ///< A text column with more is free text, and cannot be a feature.
};

}  // namespace linreg
