#pragma once

// All of linreg that needs nothing but Eigen.

#include "linreg/estimators/linear_regression.hpp"
#include "linreg/estimators/ridge.hpp"
#include "linreg/model/metrics.hpp"
