// What users write with Eigen alone.

#include <Eigen/Cholesky>

#include "harness.hpp"

namespace {

/// Raw normal equations, by the general product or the symmetric one: which is faster depends on the shape.
template <class XType, class Vector>
Vector normal_equations(const XType& X, const Vector& y, double alpha, bool symmetric) {
  using Matrix = Eigen::Matrix<typename Vector::Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  Matrix gram = Matrix::Identity(X.cols(), X.cols()) * static_cast<typename Vector::Scalar>(alpha);
  if (symmetric) {
    gram.template selfadjointView<Eigen::Lower>().rankUpdate(X.transpose());
  } else {
    gram.noalias() += X.transpose() * X;
  }
  return gram.llt().solve(X.transpose() * y);
}

template <class XType>
void run(const bench::Job& job, const XType& X) {
  using Vector = Eigen::Matrix<typename XType::Scalar, Eigen::Dynamic, 1>;
  const auto y = job.read<Vector>("y");
  const Vector weights = job.has("weights") ? job.read<Vector>("weights") : Vector();
  const double alpha = job.setting("alpha");
  const bool symmetric = job.task() == "symmetric";
  const auto fit = [&] {
    if (weights.size() == 0) return normal_equations(X, y, alpha, symmetric);
    const Vector roots = weights.cwiseSqrt();
    return normal_equations(XType(roots.asDiagonal() * X), Vector(roots.cwiseProduct(y)), alpha, symmetric);
  };
  job.time(fit, [](const Vector& coefficients) { return bench::parameters(0, coefficients); });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::main(argc, argv, [](const bench::Job& job, const auto& X) { run(job, X); });
}
