#pragma once

// A Summary as the table that R prints.

#include <algorithm>
#include <array>
#include <ostream>
#include <string>
#include <vector>

#include "linreg/inference/summary.hpp"

namespace linreg {
namespace detail {

inline std::string cell(double value, int digits) { return is_nan(value) ? "NA" : Text(value, digits).string(); }

inline const char* stars(double p) {
  constexpr std::array marks{"", " .", " *", " **", " ***"};
  return is_nan(p) ? ""
                   : marks.at(static_cast<std::size_t>(std::ranges::count_if(std::array{0.1, 0.05, 0.01, 0.001},
                                                                             [&](double level) { return p < level; })));
}

using TextTable = std::vector<std::vector<std::string>>;

/// The first column goes to the left and the others to the right, except the last, which is a remark.
inline std::string aligned(const TextTable& rows) {
  // UTF-8 continuation bytes take no room.
  const auto width = [](const std::string& text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](unsigned char c) { return c >> 6U != 2; }));
  };
  std::vector<std::size_t> widths(rows[0].size() - 1);
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < widths.size(); ++j)
      widths[j] = std::max(widths[j], std::min(width(row[j]), std::size_t{80}));
  }
  std::string table;
  for (const auto& row : rows) {
    table.append(row[0]).append(widths[0] - std::min(width(row[0]), widths[0]), ' ');
    for (std::size_t j = 1; j < widths.size(); ++j) table.append(2 + widths[j] - width(row[j]), ' ').append(row[j]);
    table.append(row.back()).append("\n");
  }
  return table;
}

inline std::string coefficient_table(const Summary& summary) {
  const Vector<double> estimates = summary.coefficients();
  const Vector<double> errors = summary.standard_errors();
  const Vector<double> ps = summary.p_values();
  TextTable rows{{"", "Estimate", "Std. Error", "t value", "Pr(>|t|)", ""}};
  for (Index k = 0; k < estimates.size(); ++k) {
    rows.push_back({printable(name_at(summary.names(), k)), cell(estimates(k), 6), cell(errors(k), 6),
                    cell(estimates(k) / errors(k), 4), cell(ps(k), 3),
                    summary.identified(k) ? stars(ps(k)) : " not identified"});
  }
  return aligned(rows);
}

}  // namespace detail

inline std::ostream& operator<<(std::ostream& out, const Summary& summary) {
  using detail::cell;
  const TestResult f = summary.f_statistic();
  const std::string df = cell(summary.degrees_of_freedom(), 15);
  out << "Coefficients, with " << to_string(summary.covariance_kind()) << " standard errors:\n"
      << detail::coefficient_table(summary) << "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1\n\n"
      << "Residual standard error: " << cell(summary.sigma(), 4) << " on " << df << " degrees of freedom\n";
  if (summary.degrees_of_freedom() <= 0)
    out << "There are no more observations than parameters, so nothing is left to estimate the error from.\n";
  return out << (summary.has_intercept() ? "Multiple R-squared: " : "Uncentred R-squared (no intercept): ")
             << cell(summary.r2(), 4) << ",  Adjusted R-squared: " << cell(summary.adjusted_r2(), 4) << '\n'
             << "F-statistic: " << cell(f.statistic, 4) << " on " << cell(f.df, 15) << " and " << df
             << " DF,  p-value: " << cell(f.p_value, 3) << '\n'
             << "Log-likelihood: " << cell(summary.log_likelihood(), 6) << ",  AIC: " << cell(summary.aic(), 6)
             << ",  BIC: " << cell(summary.bic(), 6) << '\n';
}

}  // namespace linreg
