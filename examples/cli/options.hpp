#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "linreg/io/csv_options.hpp"

namespace cli {

using namespace linreg;

struct FitOptions {
  std::string file;
  CsvOptions csv;

  std::string target;
  Names features;  ///< Each is a list with commas, as are `drop` and `categorical`.
  Names drop;
  Names categorical;
  std::string weights;
  int degree = 1;
  bool intercept = true;
  bool impute = false;

  std::string model = "ols";
  std::optional<double> alpha;
  double l1_ratio = 0.5;
  bool standardize = true;
  Index folds = 10;
  double quantile = 0.5;
  double threshold = 1.345;
  double epsilon = 0;
  std::optional<double> learning_rate;
  std::optional<Index> max_iterations;
  double forgetting = 1;
  Index window = 0;
  std::string by;

  std::string se = "classical";
  std::string cluster;
  std::optional<Index> lags;
  double test_share = 0;
  std::uint64_t seed = 0;

  bool json = false;
  std::string save;
  std::string report;

  [[nodiscard]] bool has_path() const { return model == "ridge" || model == "lasso" || model == "elastic-net"; }
  [[nodiscard]] bool tunes() const { return (has_path() || model == "svr") && !alpha; }
  [[nodiscard]] bool many_fits() const { return model == "rolling" || !by.empty(); }

  /// Whether the job needs the rows themselves, and not only their Moments.
  [[nodiscard]] bool needs_rows() const {
    return !(has_path() || model == "ols" || model == "descent") || se != "classical" || !report.empty() || many_fits();
  }
};

struct PredictOptions {
  std::string model;
  std::string file;
  CsvOptions csv;
  std::string interval;
  double level = 0.95;
  Names keep;
  std::string output;
};

void run_fit(const FitOptions& options);
void run_predict(const PredictOptions& options);

}  // namespace cli
