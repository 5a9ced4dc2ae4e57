#pragma once

#include <Eigen/Core>

/// Ten houses. The columns are size (100 sq ft), bedrooms, bathrooms and age (years); prices are in $10,000.
struct Houses {
  Eigen::MatrixXd features{{6.5, 2, 1, 15},  {7.6, 3, 2, 5}, {12, 4, 3, 10},   {7.2, 2, 1, 7},  {9.75, 3, 2, 12},
                           {10.75, 3, 2, 3}, {9, 3, 2, 8},   {11.5, 4, 3, 10}, {8.6, 2, 2, 15}, {13.25, 4, 3, 1}};
  Eigen::VectorXd size = features.col(0);
  Eigen::VectorXd price{{77.2, 99.8, 120.5, 89.5, 113.5, 124.2, 106, 133, 101.5, 148.2}};
};
