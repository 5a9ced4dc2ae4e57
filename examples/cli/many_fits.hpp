#pragma once

// Fits by group or by window, whose coefficients are written as CSV.

#include <iostream>
#include <map>
#include <ostream>
#include <string>

#include "estimate.hpp"
#include "linreg/online/grouped.hpp"

namespace cli {

/// The model that the options name, as an estimator for Grouped.
struct Chosen {
  const FitOptions* options;

  [[nodiscard]] LinearModel<double> fit(const auto& X, const auto& y, const auto& weights) const {
    TermRows sample{Eigen::MatrixXd(X.rows(), X.cols() + 2)};
    sample.values << X, y, weights;
    return estimate(*options, sample).model;
  }
};

inline void write_csv_row(std::ostream& out, const std::string& start, const Eigen::RowVectorXd& parameters) {
  out << start;
  for (const double value : parameters) out << ',' << csv_cell(value);
  out << '\n';
}

/// The intercept and coefficients, or NaN. Whatever is amiss with the group goes to stderr.
inline Eigen::RowVectorXd group_parameters(const GroupedModel<double, LinearModel<double>>& fits, double id,
                                           const std::string& label, Index width) {
  if (fits.status(id) != Status::ok) {
    std::cerr << "linreg: group " << printable(label) << " has no fit: " << fits.message(id) << '\n';
    return Eigen::RowVectorXd::Constant(width, detail::undefined);
  }
  const LinearModel<double> model = fits.model(id);
  if (model.report().least_squares && model.report().rank < model.features()) {
    std::cerr << "linreg: group " << printable(label)
              << " has terms that are constant or follow from others; its coefficients are the smallest that fit\n";
  }
  return (Eigen::RowVectorXd(width) << model.intercept(), model.coefficients().transpose()).finished();
}

inline void write_many_fits(std::ostream& out, const FitOptions& options, const Training& data) {
  const TermRows& sample = data.fitted;
  const bool grouped = !options.by.empty();
  const Eigen::VectorXd ids = grouped ? data.labels() : Eigen::VectorXd::Zero(sample.rows());
  const auto label = [&](Index i) { return grouped ? csv_cell(data.label(i)) + "," : ""; };
  std::map<double, std::pair<std::string, Index>> groups;  // With each one's label and rows.
  for (Index i = 0; i < sample.rows(); ++i) {
    if (++groups[ids(i)].second == 1) groups[ids(i)].first = label(i);
  }
  std::string header = (grouped ? csv_cell(data.roles.labels) + "," : "") +
                       (options.model == "rolling" ? "line" : "rows") + ",(Intercept)";
  for (const std::string& name : data.names()) header += "," + csv_cell(name);
  const Index width = sample.X().cols() + 1;

  if (options.model == "rolling") {
    const auto fits = Grouped{RollingRegression{.window = options.window, .fit_intercept = options.intercept}}.fit(
        ids, sample.X(), sample.y(), sample.weights());
    const Eigen::MatrixXd all = fits.by_row(ids, [&](const RollingFit<double>& fit) {
      return (Eigen::MatrixXd(fit.rows(), width) << fit.intercepts(), fit.coefficients()).finished();
    });
    out << header << '\n';
    for (Index i = 0; i < sample.rows(); ++i)
      write_csv_row(out, groups[ids(i)].first + std::to_string(data.line(i)), all.row(i));
  } else {
    const auto fits = Grouped{Chosen{&options}}.fit(ids, sample.X(), sample.y(), sample.weights());
    out << header << '\n';
    for (const auto& [id, group] : groups) {
      const Eigen::RowVectorXd parameters = group_parameters(fits, id, group.first, width);
      write_csv_row(out, group.first + std::to_string(group.second), parameters);
    }
  }
  if (data.counts.fitted < data.counts.read)
    std::cerr << "linreg: " << count_of(data.counts.read - data.counts.fitted, "row")
              << " dropped for a missing value or weight 0\n";
  for (const auto& [column, reason] : data.roles.left_out)
    std::cerr << "linreg: " << in_quotes(column) << " is left out: " << reason << '\n';
}

}  // namespace cli
