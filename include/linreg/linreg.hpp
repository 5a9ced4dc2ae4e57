#pragma once

// All of linreg that needs nothing but Eigen.

#include "linreg/estimators/gradient_descent.hpp"
#include "linreg/estimators/linear_regression.hpp"
#include "linreg/estimators/pipeline.hpp"
#include "linreg/estimators/ridge.hpp"
#include "linreg/features/engineered.hpp"
#include "linreg/features/imputer.hpp"
#include "linreg/features/on_columns.hpp"
#include "linreg/features/one_hot_encoder.hpp"
#include "linreg/features/polynomial_features.hpp"
#include "linreg/features/scalers.hpp"
#include "linreg/model/cost_grid.hpp"
#include "linreg/model/metrics.hpp"
