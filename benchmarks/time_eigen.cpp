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

/// Normal equations of 50 x 3 with an intercept, all at once or from one row at a time.
template <class Scalar>
void time_fixed(const bench::Job& job, Eigen::Matrix<Scalar, 50, 3> X, const Eigen::Matrix<Scalar, 50, 1>& y) {
  using Four = Eigen::Matrix<Scalar, 4, 1>;
  const auto at_once = [&]() -> Four {
    benchmark::DoNotOptimize(X);
    Eigen::Matrix<Scalar, 50, 4> A;
    A.col(0).setOnes();
    A.template rightCols<3>() = X;
    return A.transpose().lazyProduct(A).llt().solve(A.transpose().lazyProduct(y));
  };
  const auto by_rows = [&]() -> Four {
    benchmark::DoNotOptimize(X);
    Eigen::Matrix<Scalar, 4, 4> gram = Eigen::Matrix<Scalar, 4, 4>::Zero();
    Four right = Four::Zero();
    for (Eigen::Index i = 0; i < X.rows(); ++i) {
      const Four row(1, X(i, 0), X(i, 1), X(i, 2));
      gram.noalias() += row * row.transpose();
      right += row * y(i);
    }
    return gram.llt().solve(right);
  };
  job.task() == "fixed" ? job.time(at_once) : job.time(by_rows);
}

template <class XType>
void run(const bench::Job& job, const XType& X) {
  using Vector = Eigen::Matrix<typename XType::Scalar, Eigen::Dynamic, 1>;
  const auto y = job.read<Vector>("y");
  if (job.task().starts_with("fixed")) return time_fixed<typename XType::Scalar>(job, X, y);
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
