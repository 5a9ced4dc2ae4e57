#pragma once

#include <Eigen/Core>
#include <concepts>

#include "linreg/core/callback.hpp"
#include "linreg/core/input.hpp"

namespace linreg::detail {

/// Preconditioned conjugate gradients for A x = right, from x = 0, where multiply(v, out) sets out = A v and
/// precondition(v) applies an approximate inverse. It stops when go_on(steps taken, residual) says so.
template <std::same_as<Vector<double>> Values>
Values conjugate_gradients(Values right, Callback<void(const Vector<double>&, Vector<double>&)> multiply,
                           Callback<void(Vector<double>&)> precondition,
                           Callback<bool(Index, const Vector<double>&)> go_on) {
  Values& residual = right;
  Values solution = Vector<double>::Zero(right.size());
  Values direction = solution;
  Values work = solution;
  double last_energy = 1;
  for (Index step = 0; go_on(step, residual); ++step) {
    work = residual;
    precondition(work);
    const double energy = work.dot(residual);
    direction = work + (energy / last_energy) * direction;
    multiply(direction, work);
    const double curvature = work.dot(direction);
    if (energy <= 0 || curvature <= 0) break;
    solution += (energy / curvature) * direction;
    residual -= (energy / curvature) * work;
    last_energy = energy;
  }
  return solution;
}

}  // namespace linreg::detail
