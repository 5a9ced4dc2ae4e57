// The linreg command: fits one column of a table on the others.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <exception>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "linreg/estimators/linear_regression.hpp"
#include "linreg/io/csv.hpp"
#include "linreg/model/metrics.hpp"

namespace {

using linreg::Index;

double milliseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void print_coefficients(const std::vector<std::string>& names, const linreg::LinearModel<double>& model) {
  std::size_t width = std::string("(intercept)").size();
  for (const std::string& name : names) width = std::max(width, name.size());
  const auto print = [&](const std::string& name, double value) {
    std::cout << "  " << std::left << std::setw(static_cast<int>(width)) << linreg::printable(name) << std::right
              << std::setw(18) << std::setprecision(10) << value << '\n';
  };
  print("(intercept)", model.intercept());
  Index j = 0;
  for (const std::string& name : names) print(name, model.coefficients()(j++));
}

void fit(const std::string& file, const std::string& target) {
  const auto read_start = std::chrono::steady_clock::now();
  linreg::Table table = linreg::read_csv(file);
  const double read_time = milliseconds_since(read_start);
  const Eigen::VectorXd y = table.take(target);
  const Eigen::MatrixXd& X = table.values;

  const auto fit_start = std::chrono::steady_clock::now();
  const auto model = linreg::LinearRegression{}.fit(X, y);
  const double fit_time = milliseconds_since(fit_start);

  const Eigen::VectorXd predicted = model.predict(X);
  const linreg::FitReport& report = model.report();
  std::cout << "Least squares for " << linreg::printable(target) << ": " << X.rows() << " rows, " << X.cols()
            << (X.cols() == 1 ? " feature\n\n" : " features\n\n");
  print_coefficients(table.names, model);
  std::cout << std::fixed << std::setprecision(4) << "\nR² " << linreg::r2_score(y, predicted) << std::defaultfloat
            << std::setprecision(6) << ", RMSE " << linreg::root_mean_squared_error(y, predicted) << ", MAE "
            << linreg::mean_absolute_error(y, predicted) << '\n'
            << std::setprecision(3) << "Rank " << report.rank << " of " << X.cols() << ", condition number "
            << report.condition << ", by " << to_string(report.method) << '\n';
  if (report.rank < X.cols())
    std::cout << "Some features are redundant: these are the smallest coefficients that fit\n";
  std::cout << std::fixed << "Read in " << read_time << " ms, fitted in " << fit_time << " ms, with "
            << to_string(linreg::instruction_set()) << " and up to " << linreg::thread_count()
            << (linreg::thread_count() == 1 ? " thread\n" : " threads\n");
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Linear regression on a table of numbers.", "linreg");
  app.require_subcommand(1);
  std::string file;
  std::string target;
  CLI::App* command = app.add_subcommand("fit", "Fit one column on all the others, by least squares.");
  command->add_option("file", file, "A header and rows of numbers, with any usual separator")->required();
  command->add_option("--target", target, "The column to predict")->required();
  CLI11_PARSE(app, argc, argv);
  fit(file, target);
} catch (const std::exception& error) {
  std::cerr << "linreg: " << error.what() << '\n';
  return 1;
}
