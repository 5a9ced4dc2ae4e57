#pragma once

// From the name of a model to the library's estimator. estimate.cpp is the one place that compiles them all.

#include <optional>
#include <string>

#include "linreg/core/progress.hpp"
#include "linreg/model/path.hpp"
#include "linreg/selection/tuned_model.hpp"
#include "training.hpp"

namespace cli {

struct Estimate {
  LinearModel<double> model;
  std::optional<double> alpha{};
  std::optional<ErrorCurve> curve{};  ///< If alpha was cross-validated.
  Index folds = 0;
};

Estimate estimate(const FitOptions& options, const TermRows& sample, const Progress& progress = {});
Estimate estimate(const FitOptions& options, const Stream& stream, const Progress& progress = {});

/// For a model that has a path.
Path<LinearModel<double>> path_of(const FitOptions& options, const TermRows& sample, const Alphas& alphas);

}  // namespace cli
