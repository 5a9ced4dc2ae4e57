#pragma once

// A fit's findings, for people and for scripts.

#include <algorithm>
#include <ostream>
#include <string>

#include "findings.hpp"
#include "linreg/io/json_values.hpp"

namespace cli {

/// The summary, or failing that the coefficients. A lasso's zeros are counted and not listed.
inline void print_table(std::ostream& out, const Findings& findings) {
  if (findings.summary) {
    out << *findings.summary;
    return;
  }
  const LinearModel<double>& model = findings.fit.model;
  detail::TextTable table{{"", "Estimate", ""}};
  if (findings.options->intercept) table.push_back({"(Intercept)", detail::cell(model.intercept(), 6), ""});
  Index zeros = 0;
  for (Index j = 0; const std::string& name : findings.names) {
    const double value = model.coefficients()(j++);
    const bool listed = value != 0 || !findings.fit.alpha;
    if (listed) table.push_back({printable(name), detail::cell(value, 6), ""});
    zeros += listed ? 0 : 1;
  }
  out << "Coefficients:\n" << detail::aligned(table);
  if (zeros > 0) out << "and " << count_of(zeros, "term") << " at 0\n";
}

inline void print_text(std::ostream& out, const Findings& findings) {
  out << printable(findings.title()) << '\n';
  for (const std::string& line : findings.account()) out << "  " << printable(line) << '\n';
  print_table(out << '\n', findings);
  out << '\n';
  for (const std::string& line : findings.scores()) out << line << '\n';
  for (const std::string& note : findings.notes) out << "Note: " << printable(note) << '\n';
}

/// What is undefined is null.
inline void print_json(std::ostream& out, const Findings& findings) {
  using Json = detail::JsonOut;
  const auto by_name = [](const Names& names, const Eigen::VectorXd& values) {
    Json::object_t named;  // Appended, since a search for each name would take quadratic time.
    for (Index j = 0; const std::string& name : names) named.emplace_back(name, values(j++));
    return Json(std::move(named));
  };
  const RowCounts& counts = findings.data->counts;
  const Estimate& fit = findings.fit;
  Json all{{"model", findings.options->model},
           {"target", to_string(findings.data->roles.target)},
           {"rows", counts.fitted},
           {"rows_read", counts.read},
           {"dropped", counts.dropped},
           {"imputed", counts.imputed},
           {"left_out", findings.data->roles.left_out},
           {"intercept", fit.model.intercept()},
           {"coefficients", by_name(findings.names, fit.model.coefficients())},
           {"r2", findings.score.r2},
           {"rmse", findings.score.rmse}};
  if (fit.alpha) all["alpha"] = *fit.alpha;
  if (fit.curve) all["cv_rmse"] = std::sqrt(fit.curve->mse(fit.curve->best));
  if (findings.test)
    all["test"] = {{"rows", counts.held_out}, {"r2", findings.test->r2}, {"rmse", findings.test->rmse}};
  if (const auto& summary = findings.summary) {
    all.update({{"covariance", findings.options->se},
                {"standard_errors", by_name(summary->names(), summary->standard_errors())},
                {"t_values", by_name(summary->names(), summary->t_values())},
                {"p_values", by_name(summary->names(), summary->p_values())},
                {"sigma", summary->sigma()},
                {"degrees_of_freedom", summary->degrees_of_freedom()},
                {"adjusted_r2", summary->adjusted_r2()},
                {"f_statistic", summary->f_statistic().statistic},
                {"f_p_value", summary->f_statistic().p_value},
                {"log_likelihood", summary->log_likelihood()},
                {"aic", summary->aic()},
                {"bic", summary->bic()}});
  }
  all.update({{"perfect_fit", findings.perfect()}, {"notes", findings.notes}});
  out << all.dump(2, ' ', true) << '\n';
}

}  // namespace cli
