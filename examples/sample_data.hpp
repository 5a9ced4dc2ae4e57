#pragma once

#include <Eigen/Core>
#include <random>

/// Numbers from -1 to 1 that are the same on every platform.
inline Eigen::MatrixXd noise(Eigen::Index rows, Eigen::Index columns, std::mt19937_64& engine) {
  return Eigen::MatrixXd::NullaryExpr(rows, columns,
                                      [&] { return static_cast<double>(engine() >> 11U) * 0x1p-52 - 1; });
}

/// Sixty noisy samples of thirty features, of which only the first four matter.
struct FewTrueFeatures {
  Eigen::MatrixXd X;
  Eigen::VectorXd y;

  FewTrueFeatures() {
    std::mt19937_64 engine(1);
    X = noise(60, 30, engine);
    y = X.leftCols(4) * Eigen::Vector4d(3, -2, 1.5, 1) + 1.5 * noise(60, 1, engine);
  }
};
