#pragma once

// One HTML page with a fit's table and plots. It has no script, and loads nothing.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ostream>
#include <set>
#include <sstream>
#include <string>

#include "../plot.hpp"
#include "linreg/inference/diagnostics.hpp"
#include "print.hpp"

namespace cli {

class Report {
 public:
  Report(std::ostream& out, const Findings& findings)
      : out_(&out),
        findings_(&findings),
        sample_(&findings.data->fitted),
        target_(short_name(to_string(findings.data->roles.target))),
        fitted_(findings.fit.model.predict(sample_->X())),
        residuals_(sample_->y() - fitted_) {}

  void write() {
    write_head();
    *out_ << "<div class=plots>\n";
    const Estimate& fit = findings_->fit;
    if (findings_->summary && findings_->summary->degrees_of_freedom() > 0) {
      const auto checks = diagnose(fit.model, sample_->X(), sample_->y(), sample_->weights());
      plot_residuals(checks.standardized_residuals());
      plot_influence(checks.leverage(), checks.standardized_residuals(), checks.cooks_distance());
    } else {
      const plot::Values weighted = residuals_.cwiseProduct(sample_->weights().cwiseSqrt());
      plot_residuals(weighted / (weighted.stableNorm() / std::sqrt(static_cast<double>(weighted.size()))));
    }
    if (findings_->options->has_path()) plot_path();
    if (fit.curve) plot_curve(*fit.curve);
    *out_ << "</div>\n</html>\n";
  }

 private:
  static constexpr Index most_points = 2000;

  static std::string html(const std::string& text) { return plot::escaped(printable(text)); }

  static std::string short_name(const std::string& name) {
    const std::string quoted = in_quotes(name);
    return quoted.substr(1, quoted.size() - 2);
  }

  /// The positions of the largest values, largest first. NaN counts as least.
  static Rows largest(const plot::Values& values, Index count) {
    Rows rows = RowSet(values.size()).kept;
    const auto end = rows.begin() + std::min(count, values.size());
    std::ranges::partial_sort(rows, end, {},
                              [&](Index i) { return std::pair(detail::is_nan(values(i)) ? HUGE_VAL : -values(i), i); });
    return {rows.begin(), end};
  }

  /// A random sample of the rows, and those that stand out in some measures.
  [[nodiscard]] Rows shown(std::initializer_list<plot::Values> measures) const {
    const Index n = sample_->rows();
    std::set<Index> rows;
    for (Index k = 0, runs = std::min(n, most_points); k < runs; ++k) {
      const detail::Span run = detail::Span{0, n}.piece(k, runs);
      rows.insert(run.first + static_cast<Index>(detail::scrambled(static_cast<std::uint64_t>(k))) % run.size());
    }
    for (const plot::Values& measure : measures) {
      for (const Index i : largest(measure, 50)) rows.insert(i);
    }
    return {rows.begin(), rows.end()};
  }

  void figure(const plot::Plot& picture, const std::string& caption) const {
    *out_ << "<figure>" << picture.svg() << "<figcaption>" << caption << "</figcaption></figure>\n";
  }

  void list(const Names& lines, const char* style) const {
    *out_ << "<ul class=" << style << '>';
    for (const std::string& line : lines) *out_ << "<li>" << html(line);
    *out_ << "</ul>\n";
  }

  void write_head() const {
    *out_
        << R"(<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width,initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<style>body{font:15px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:1200px;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}
pre{background:#f5f6f8;padding:1em;max-height:42em;overflow:auto}ul{padding-left:1.2em}.notes{color:#8a4b00}
.plots{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,520px),1fr));gap:1.5em}figure{margin:0}
figcaption{color:#555;font-size:13px}td,th{padding:.1em .8em;text-align:right}</style>
<title>)"
        << html(findings_->title()) << "</title>\n<h1>" << html(findings_->title()) << "</h1>\n";
    list(findings_->account(), "account");
    std::ostringstream table;
    print_table(table, *findings_);
    *out_ << "<pre>" << plot::escaped(table.str()) << "</pre>\n";
    list(findings_->scores(), "scores");
    list(findings_->notes, "notes");
    if (sample_->rows() > most_points)
      *out_ << "<p>Scatter plots show about " << count_of(most_points, "row")
            << " at random, and the most extreme ones.</p>\n";
  }

  void plot_fit(const Rows& rows) const {
    const std::vector<Variable>& variables = findings_->data->variables;
    if (variables.size() != 1 || variables[0].column.kind == ColumnKind::category) {
      const Eigen::Vector2d ends(fitted_.minCoeff(), fitted_.maxCoeff());
      figure(plot::Plot("The fit", {"fitted"}, {target_}).points(fitted_(rows), sample_->y()(rows)).line(ends, ends),
             "A perfect fit would put every point on the line.");
      return;
    }
    const Table& table = findings_->data->table;
    const plot::Values x = table.values.col(table.index_of(variables[0].column.name))(findings_->data->rows);
    Rows along = rows;
    std::ranges::sort(along, {}, [&](Index i) { return x(i); });
    figure(plot::Plot("The fit", {short_name(variables[0].column.name)}, {target_})
               .points(x(rows), sample_->y()(rows))
               .line(x(along), fitted_(along)),
           "The rows, and the model's curve.");
  }

  void plot_residuals(const plot::Values& standardized) const {
    const Rows rows = shown({residuals_.cwiseAbs(), fitted_, -fitted_});
    plot_fit(rows);
    const Eigen::Vector2d ends(fitted_.minCoeff(), fitted_.maxCoeff());
    figure(plot::Plot("Residuals", {"fitted"}, {"residual"})
               .points(fitted_(rows), residuals_(rows))
               .line(ends, Eigen::Vector2d::Zero()),
           "A curve suggests a missing term. A funnel suggests a log of the target, or robust standard errors.");

    std::vector<double> sorted;
    std::copy_if(standardized.begin(), standardized.end(), std::back_inserter(sorted), detail::is_finite);
    std::ranges::sort(sorted);
    std::vector<double> normal;
    std::vector<double> seen;
    for (std::size_t i = 0; i < sorted.size();
         i += 1 + std::min(i, sorted.size() - i) / 50) {  // Closer towards the tails.
      normal.push_back(Eigen::numext::ndtri((static_cast<double>(i) + 0.5) / static_cast<double>(sorted.size())));
      seen.push_back(sorted[i]);
    }
    const Eigen::Vector2d reach = Eigen::Vector2d(1, -1) * (normal.empty() ? 1 : normal[0]);
    figure(plot::Plot("Normal Q-Q", {"normal quantile"}, {"standardised residual"})
               .points(plot::values(normal), plot::values(seen))
               .line(reach, reach),
           "Normal errors follow the line. Ends that bend away from it are heavy tails.");
  }

  void plot_influence(const plot::Values& leverage, const plot::Values& standardized, const plot::Values& cooks) const {
    const Rows rows = shown({leverage, standardized.cwiseAbs(), cooks});
    const Rows worst = largest(cooks, 5);
    std::string table =
        "Rows that move the fit most:<table><tr><th>line<th>Cook's distance<th>leverage<th>standardised residual";
    for (const Index i : worst) {
      table += join({"<tr><td>",
                     findings_->data->line(i),
                     "<td>",
                     {cooks(i), 3},
                     "<td>",
                     {leverage(i), 3},
                     "<td>",
                     {standardized(i), 3}});
    }
    figure(plot::Plot("Influence", {"leverage"}, {"standardised residual"})
               .points(leverage(rows), standardized(rows))
               .points(leverage(worst), standardized(worst), "most influential"),
           table + "</table>");
  }

  void plot_path() const {
    const Estimate& fit = findings_->fit;
    const auto path = path_of(*findings_->options, *sample_, fit.curve ? Alphas(fit.curve->alphas) : Alphas());
    Eigen::MatrixXd sizes(path.size(), sample_->X().cols());
    for (Index k = 0; k < path.size(); ++k) sizes.row(k) = path[k].coefficients();
    plot::Values importance(sizes.cols());
    for (Index j = 0; j < sizes.cols(); ++j) {
      const double deviation = std::sqrt((sample_->X().col(j).array() - sample_->X().col(j).mean()).square().mean());
      sizes.col(j) *= deviation;
      importance(j) = std::abs(fit.model.coefficients()(j)) * deviation + 1e-6 * sizes.col(j).cwiseAbs().maxCoeff();
    }
    plot::Plot picture("Coefficient path", {"alpha", true}, {"coefficient x deviation of its term"});
    constexpr std::size_t named = 8;
    const Rows drawn = largest(importance, 60);
    for (std::size_t k = named; k < drawn.size(); ++k) picture.faint(plot::values(path.alphas()), sizes.col(drawn[k]));
    for (std::size_t k = 0; k < std::min(named, drawn.size()); ++k) {
      picture.line(plot::values(path.alphas()), sizes.col(drawn[k]),
                   short_name(detail::name_at(findings_->names, drawn[k])));
    }
    const double alpha = fit.alpha.value_or(0);
    if (alpha > 0 && sizes.size() > 0)
      picture.dashes(Eigen::Vector2d(alpha, alpha), Eigen::Vector2d(sizes.minCoeff(), sizes.maxCoeff()),
                     "chosen alpha");
    figure(picture, "The terms that matter most at the chosen alpha are named.");
  }

  void plot_curve(const ErrorCurve& curve) const {
    const plot::Values alphas = plot::values(curve.alphas);
    const plot::Values mse = plot::values(curve.mse);
    plot::Plot picture("Cross-validation", {"alpha", true}, {"mean squared error"});
    picture.line(alphas, mse, "held-out error")
        .points(alphas.segment(curve.best, 1), mse.segment(curve.best, 1), "chosen alpha");
    if (!curve.standard_errors.empty()) {
      picture.band(alphas, mse - plot::values(curve.standard_errors), mse + plot::values(curve.standard_errors),
                   "1 standard error");
    }
    figure(picture, "The chosen alpha has the least error on rows that its fit did not see.");
  }

  std::ostream* out_;
  const Findings* findings_;
  const TermRows* sample_;
  std::string target_;
  plot::Values fitted_;
  plot::Values residuals_;
};

}  // namespace cli
