#pragma once

// All that is said of a fit, in whichever form.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "estimate.hpp"
#include "linreg/inference/summarize.hpp"
#include "linreg/model/metrics.hpp"
#include "linreg/selection/stream_scores.hpp"

namespace cli {

struct Score {
  double r2 = 0;
  double rmse = 0;
};

class Findings {
 public:
  const FitOptions* options;
  const Training* data;
  Estimate fit;
  Names names;
  std::optional<Summary> summary;  ///< For least squares on more rows than terms.
  Score score;
  std::optional<Score> test;
  Names notes;

  Findings(const FitOptions& settings, const Training& training, Estimate found, Input& input)
      : options(&settings), data(&training), fit(std::move(found)), names(training.names()) {
    const bool wide = training.counts.fitted < std::ssize(names);
    if (settings.model == "ols" && !wide) summary = summarize_fit();
    score = training.stream ? score_on(training.stream->fitted) : score_on(training.fitted);
    if (summary && !detail::is_nan(summary->r2())) score.r2 = summary->r2();
    if (training.counts.held_out > 0)
      test = training.stream ? score_on(training.stream->held_out) : score_on(training.held_out);
    note_file(input.reader());
    note_fit();
  }

  /// Such as "Lasso for log(price)".
  [[nodiscard]] std::string title() const {
    const std::map<std::string, std::string> titles{{"ols", "Least squares"},
                                                    {"ridge", "Ridge"},
                                                    {"lasso", "Lasso"},
                                                    {"elastic-net", "Elastic net"},
                                                    {"huber", "Huber regression"},
                                                    {"quantile", join({"Regression at quantile ", options->quantile})},
                                                    {"svr", "Support-vector regression"},
                                                    {"descent", "Gradient descent"},
                                                    {"recursive", "Recursive least squares"}};
    return titles.at(options->model) + " for " + to_string(data->roles.target);
  }

  /// Which rows and columns were used.
  [[nodiscard]] Names account() const {
    const RowCounts& counts = data->counts;
    Names lines{join({count_of(counts.fitted, "row"), " used of ", detail::grouped(static_cast<double>(counts.read)),
                      ", ", count_of(std::ssize(names), "term")})};
    if (counts.held_out > 0) lines.push_back(count_of(counts.held_out, "row") + " held out");
    if (counts.weightless > 0) lines.push_back(count_of(counts.weightless, "row") + " of weight 0 dropped");
    for (const auto& [column, count] : counts.dropped)
      lines.push_back(count_of(count, "row") + " dropped for a missing " + in_quotes(column));
    for (const auto& [column, count] : counts.imputed)
      lines.push_back(count_of(count, "value") + " imputed in " + in_quotes(column));
    for (const auto& [column, reason] : data->roles.left_out)
      lines.push_back(in_quotes(column) + " is left out: " + reason);
    if (fit.alpha) {
      lines.push_back(
          join({"alpha is ", *fit.alpha, fit.curve ? join({", by ", fit.folds, "-fold cross-validation"}) : "",
                options->standardize ? ", on standardised terms; coefficients are in the original units" : ""}));
    }
    return lines;
  }

  [[nodiscard]] Names scores() const {
    const auto line = [](const char* rows, const Score& on) {
      return join({rows, ": R-squared ", {on.r2, 4}, ",  RMSE ", on.rmse});
    };
    Names lines{line("Fitted rows", score)};
    if (fit.curve) lines.push_back(join({"Cross-validated RMSE ", std::sqrt(fit.curve->mse(fit.curve->best))}));
    if (test) lines.push_back(line("Held-out rows", *test));
    return lines;
  }

  [[nodiscard]] bool perfect() const { return score.r2 > 1 - 1e-9 && data->counts.fitted > std::ssize(names) + 1; }

 private:
  [[nodiscard]] Summary summarize_fit() const {
    const std::map<std::string, Covariance> kinds{{"classical", Covariance::classical},
                                                  {"hc0", Covariance::hc0},
                                                  {"hc1", Covariance::hc1},
                                                  {"hc2", Covariance::hc2},
                                                  {"hc3", Covariance::hc3},
                                                  {"cluster", Covariance::clustered},
                                                  {"newey-west", Covariance::newey_west}};
    const SummaryOptions wanted{.covariance = kinds.at(options->se),
                                .clusters = options->cluster.empty() ? List() : List(data->labels()),
                                .lags = options->lags,
                                .names = names};
    if (data->stream) return summarize(fit.model, data->stream->fitted, wanted);
    return summarize(fit.model, data->fitted.X(), data->fitted.y(), data->fitted.weights(), wanted);
  }

  [[nodiscard]] Score score_on(const Moments<double>& moments) const {
    return {r2_score(fit.model, moments), root_mean_squared_error(fit.model, moments)};
  }

  [[nodiscard]] Score score_on(const TermRows& sample) const {
    const Eigen::VectorXd predicted = fit.model.predict(sample.X());
    return {r2_score(sample.y(), predicted, sample.weights()),
            root_mean_squared_error(sample.y(), predicted, sample.weights())};
  }

  void note_file(const CsvReader& reader) {
    if (reader.skipped_lines() > 0)
      notes.push_back(count_of(reader.skipped_lines(), "line") + " above the table passed over.");
    if (!reader.has_header()) notes.emplace_back("The file has no header, so its columns are x1, x2 and so on.");
    if (reader.has_row_labels())
      notes.emplace_back("Each row's first cell has no name in the header, so it is taken as a label.");
    for (const auto& [column, days] : data->counts.dates) {
      notes.push_back(join({in_quotes(column), " runs from ", spell_date(days.first), " to ", spell_date(days.second),
                            ", and is in days since 1970-01-01."}));
    }
    std::string references;
    for (const auto& [column, fill] : data->variables) {
      if (column.levels.empty()) continue;
      note_levels(column);
      const Term first{{column.name, Function::none, column.levels[0]}};
      if (column.levels.size() == 1 || std::ranges::count(data->terms, first) > 0) continue;
      references += (references.empty() ? "Reference levels: " : ", ") + to_string(first);
    }
    if (!references.empty()) notes.push_back(references + ".");
  }

  static std::string spell_date(double days) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(std::lround(std::floor(days))))};
    const auto two_digits = [](unsigned value) { return std::to_string(100 + value).substr(1); };
    return join({int{date.year()}, "-", two_digits(unsigned{date.month()}), "-", two_digits(unsigned{date.day()})});
  }

  /// Remarks on levels that may not be what their writer meant.
  void note_levels(const Column& column) {
    const std::string name = in_quotes(column.name);
    if (column.levels.size() == 1) notes.push_back(name + " has only one level, and so no effect.");
    if (!data->roles.categorical.contains(column.name) && detail::plain_number(column.levels[0])) {
      notes.push_back(join({name, " has numbers such as ", column.levels[0], " but more words, such as ",
                            in_quotes(column.levels.back()), ", so it is taken as categories."}));
    }
    if (const auto word = std::ranges::find_if(column.levels, detail::is_missing_word); word != column.levels.end()) {
      notes.push_back(join({name, " has the level ", in_quotes(*word), "; pass it to --na if it means missing."}));
    }
    std::map<std::string, std::string> alike;
    for (const std::string& level : column.levels) {
      const auto [other, fresh] =
          alike.emplace(detail::folded(level.ends_with('.') ? level.substr(0, level.size() - 1) : level), level);
      if (fresh) continue;
      notes.push_back(join({name, " has both ", in_quotes(other->second), " and ", in_quotes(level),
                            " as levels; if they are the same, correct the file."}));
      break;
    }
    // The first bytes of combining accents, and of full-width letters.
    const auto disguised = [](const std::string& level) {
      return std::ranges::any_of(std::array{"\xCC", "\xEF\xBC", "\xEF\xBD"},
                                 [&](const char* bytes) { return level.find(bytes) != std::string::npos; });
    };
    if (std::ranges::count_if(column.levels, disguised) == 1 && column.levels.size() > 1) {
      notes.push_back(
          join({"In ", name, " only ", in_quotes(*std::ranges::find_if(column.levels, disguised)),
                " has separate accents or full-width letters, so it differs from any level that looks the same."}));
    }
  }

  void note_fit() {
    const FitReport& report = fit.model.report();
    if (options->model == "ols" && data->counts.fitted <= std::ssize(names) + (options->intercept ? 1 : 0)) {
      notes.emplace_back(
          "There are no more rows than coefficients, so this fit says little; try --model lasso or --model ridge.");
    } else if (options->model == "ols" && report.rank < std::ssize(names)) {
      notes.emplace_back(
          "Some terms are constant or follow from others; these are the smallest coefficients that fit.");
    }
    if (perfect())
      notes.emplace_back("The fit is perfect. That usually means that the target has leaked into a feature.");
    if (!report.converged) notes.emplace_back("The fit stopped at --max-iterations, before it converged.");
  }
};

}  // namespace cli
