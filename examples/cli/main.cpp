// The linreg command: its flags, and which of them go together.

#include <CLI/CLI.hpp>
#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <string>

#include "options.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  linreg fit houses.csv --target price
  linreg fit diamonds.csv --target 'log(price)' --features 'log(carat),cut,depth*table' --se hc3 --report report.html
  linreg fit housing.csv --target median_house_value --model lasso --degree 2 --save model.json
  gzip -dc sales.csv.gz | linreg fit - --target sales --drop region --test-share 0.2 --json
  linreg predict model.json new.csv --keep id --interval prediction)";

/// A flag that takes one of some words, and sets a value for it.
template <class T>
void add_choice(CLI::App& app, const std::string& flag, T& value, const std::map<std::string, T>& choices,
                const std::string& help) {
  app.add_option_function<std::string>(
         flag, [&value, choices](const std::string& word) { value = choices.at(word); }, help)
      ->check(CLI::IsMember(choices));
}

/// A flag that may be repeated, and takes one value each time.
CLI::Option* add_list(CLI::App& app, const std::string& flag, Names& values, const std::string& help) {
  const auto add = [&values](const std::string& value) { values.push_back(value); };
  return app.add_option_function<std::string>(flag, add, help)->trigger_on_parse();
}

void add_file_flags(CLI::App& command, std::string& file, CsvOptions& csv) {
  command.add_option("file", file, "A table of UTF-8 text, or - for standard input")->required();
  CLI::App& group = *command.add_option_group("Reading the file", "Needed only where the file itself is ambiguous");
  const auto set_separator = [&csv](const std::string& word) {
    const std::map<std::string, char> named{{"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}};
    if (word.size() != 1 && !named.contains(word))
      throw CLI::ValidationError("--separator", "it must be one character, tab or space");
    csv.separator = word.size() == 1 ? word[0] : named.at(word);
  };
  group.add_option_function<std::string>("--separator", set_separator, "One character, tab or space");
  add_choice(group, "--decimal", csv.decimal, {{".", '.'}, {",", ','}}, "The decimal mark");
  group.add_flag_function(
      "--header,!--no-header", [&csv](std::int64_t count) { csv.header = count > 0; },
      "Whether the table's first line names its columns");
  group.add_option("--skip", csv.skip, "The lines above the table")->check(CLI::Range(0, 1'000'000'000));
  group.add_option("--skip-last", csv.skip_last, "The lines below it, such as a source or totals")
      ->check(CLI::Range(0, 1000));
  add_list(group, "--na", csv.na, "A word or number that stands for a missing value, such as -200; repeat it for more");
  add_choice(group, "--dates", csv.dates,
             {{"dmy", DateOrder::day_first}, {"mdy", DateOrder::month_first}, {"ymd", DateOrder::year_first}},
             "How to read 01/02/2024");
  add_choice(group, "--totals", csv.totals, {{"skip", Totals::skip}, {"keep", Totals::keep}},
             "What to do with a last row that is labelled as a total");
}

void add_term_flags(CLI::App& fit, FitOptions& o) {
  fit.add_option("--target", o.target, "The term to predict: a column, log(column) or sqrt(column)")->required();
  add_list(fit, "--features", o.features,
           "Terms, with commas: columns, log(a), sqrt(a), a*b, a^2. By default, all other columns");
  add_list(fit, "--drop", o.drop, "Columns to leave out, with commas");
  add_list(fit, "--categorical", o.categorical, "Columns to take as categories, whatever they hold");
  fit.add_option("--weights", o.weights, "A column of row weights");
  fit.add_option("--degree", o.degree, "Use every product of up to this many terms");
  fit.add_flag("!--no-intercept", o.intercept, "Fit through the origin");
  fit.add_flag("--impute", o.impute, "Fill a missing feature with its mean or commonest level, and keep the row");
}

/// Returns the models that each flag is for.
std::map<const CLI::Option*, Names> add_model_flags(CLI::App& command, FitOptions& o) {
  CLI::App& fit = *command.add_option_group("The model");
  const Names penalised{"ridge", "lasso", "elastic-net", "svr"};
  fit.add_option("--model", o.model, "By default, least squares")
      ->check(CLI::IsMember(
          {"ols", "ridge", "lasso", "elastic-net", "huber", "quantile", "svr", "descent", "recursive", "rolling"}));
  fit.add_option("--by", o.by, "Fit each group of this column, and write the coefficients as CSV");
  fit.add_option("--test-share", o.test_share, "Hold out this share of the rows, and score the fit on them")
      ->check(CLI::Range(0.0, 0.99));
  fit.add_option("--seed", o.seed, "Chooses the held-out rows");
  return {
      {fit.add_option("--alpha", o.alpha, "The penalty; by default it is cross-validated. For svr it is 1 / 2C"),
       penalised},
      {fit.add_option("--folds", o.folds, "Of that cross-validation")
           ->capture_default_str()
           ->check(CLI::Range(2, 1000)),
       penalised},
      {fit.add_flag("!--no-standardize", o.standardize, "Penalise coefficients in the columns' own units"), penalised},
      {fit.add_option("--l1-ratio", o.l1_ratio, "For elastic-net: from 0, a ridge, to 1, a lasso")
           ->capture_default_str(),
       {"elastic-net"}},
      {fit.add_option("--quantile", o.quantile, "For quantile")->capture_default_str(), {"quantile"}},
      {fit.add_option("--threshold", o.threshold, "For huber")->capture_default_str(), {"huber"}},
      {fit.add_option("--epsilon", o.epsilon, "For svr: residuals up to this cost nothing"), {"svr"}},
      {fit.add_option("--learning-rate", o.learning_rate, "For descent; by default it chooses its own steps"),
       {"descent"}},
      {fit.add_option("--max-iterations", o.max_iterations, "For descent"), {"descent"}},
      {fit.add_option("--forgetting", o.forgetting,
                      "For recursive: what each row leaves of the weight of those before it"),
       {"recursive"}},
      {fit.add_option("--window", o.window,
                      "For rolling, which writes CSV: the rows in a window; by default all so far"),
       {"rolling"}},
      {fit.add_option("--se", o.se, "The standard errors of least squares")
           ->check(CLI::IsMember({"classical", "hc0", "hc1", "hc2", "hc3", "cluster", "newey-west"})),
       {"ols"}},
      {fit.add_option("--cluster", o.cluster, "The column of clusters; it implies --se cluster"), {"ols"}},
      {fit.add_option("--lags", o.lags, "For --se newey-west"), {"ols"}},
  };
}

void refuse_unless(bool holds, const std::string& message) {
  if (!holds) throw SettingError(message);
}

/// No output may take the place of an input, or of another output.
void check_apart(const Names& inputs, const Names& outputs) {
  std::error_code ignored;
  Names taken = inputs;
  for (const std::string& output : outputs) {
    if (output.empty() ||
        (std::filesystem::exists(output, ignored) && !std::filesystem::is_regular_file(output, ignored)))
      continue;
    for (const std::string& other : taken) {
      const bool same =
          other == output || std::filesystem::equivalent(other == "-" ? "/dev/stdin" : other, output, ignored);
      refuse_unless(!same, printable(output) + " would be overwritten, and it is in use; choose another name");
    }
    taken.push_back(output);
  }
}

void check_fit(FitOptions& o, const std::map<const CLI::Option*, Names>& models_of) {
  for (const auto& [flag, models] : models_of) {
    refuse_unless(
        flag->count() == 0 || std::ranges::count(models, o.model) > 0,
        flag->get_name() + " is for --model " + CLI::detail::join(models, ", ") + ", and the model is " + o.model);
  }
  if (!o.cluster.empty() && o.se == "classical") o.se = "cluster";
  refuse_unless((o.se == "cluster") != o.cluster.empty(), "--se cluster and --cluster COLUMN go together");
  refuse_unless(!o.lags || o.se == "newey-west", "--lags is for --se newey-west");
  refuse_unless(
      !o.many_fits() || (o.save.empty() && o.report.empty() && !o.json && o.test_share == 0 && o.se == "classical"),
      "--by and --model rolling write only coefficients, so they take no --save, --report, --json, --se or "
      "--test-share");
  check_apart({o.file}, {o.save, o.report});
}

int run(int argc, char** argv) {
  CLI::App app("Linear regression on a table: fit a model, and predict with it.", "linreg");
  app.require_subcommand(1)->footer(examples)->set_version_flag("--version", LINREG_VERSION);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return "linreg: " + printable(error.what()) + "; see --help\n";
  });

  FitOptions fit;
  CLI::App& fitting = *app.add_subcommand("fit", "Fit one column on others, and print the summary");
  add_term_flags(fitting, fit);
  fitting.add_flag("--json", fit.json, "Print the summary as JSON");
  fitting.add_option("--save", fit.save, "Write the model to this file");
  fitting.add_option("--report", fit.report, "Write an HTML page with the summary and its plots");
  const auto models_of = add_model_flags(fitting, fit);
  add_file_flags(fitting, fit.file, fit.csv);

  PredictOptions predict;
  CLI::App& predicting = *app.add_subcommand("predict", "Write a saved model's prediction for each row, as CSV");
  predicting.add_option("model", predict.model, "A file that fit --save wrote")->required();
  add_list(predicting, "--keep", predict.keep, "Columns to copy in front of the predictions, with commas");
  auto* interval =
      predicting.add_option("--interval", predict.interval, "Add bounds for a new observation, or for the mean")
          ->check(CLI::IsMember({"prediction", "confidence"}));
  predicting.add_option("--level", predict.level, "Of the interval")->capture_default_str()->needs(interval);
  predicting.add_option("-o,--output", predict.output, "Write to this file, and not to standard output");
  add_file_flags(predicting, predict.file, predict.csv);

  CLI11_PARSE(app, argc, argv);
  if (fitting) {
    check_fit(fit, models_of);
    run_fit(fit);
  } else {
    check_apart({predict.model, predict.file}, {predict.output});
    run_predict(predict);
  }
  if (!std::cout.flush()) throw FileError("cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) try {
  std::ios::sync_with_stdio(false);
#ifdef __GLIBC__
  // Or each batch's matrices go back to the system, and the next batch faults them in again.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
  return cli::run(argc, argv);
} catch (const std::bad_alloc&) {
  std::cerr << "linreg: out of memory; a model of squared error without --report or --se streams its file\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "linreg: " << linreg::printable(error.what()) << '\n';
  return 1;
}
