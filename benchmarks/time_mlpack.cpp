#include <mlpack/core.hpp>
#include <mlpack/methods/linear_regression.hpp>

#include "harness.hpp"

namespace {

template <class XType>
void run(const bench::Job& job, const XType& X) {
  using Scalar = typename XType::Scalar;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  // mlpack's samples are columns. It gets that layout for free.
  const Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> transposed = X.transpose();
  const arma::Mat<Scalar> samples(transposed.data(), X.cols(), X.rows());
  const auto row = [&](const char* name) {
    return job.has(name) ? arma::Row<Scalar>(job.read<Vector>(name).data(), X.rows()) : arma::Row<Scalar>();
  };
  const arma::Row<Scalar> y = row("y");
  const arma::Row<Scalar> weights = row("weights");
  const double alpha = job.setting("alpha");
  job.time([&] { return mlpack::LinearRegression<arma::Mat<Scalar>>(samples, y, weights, alpha); },
           [&](const auto& model) { return Eigen::Map<const Vector>(model.Parameters().memptr(), X.cols() + 1); });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::main(argc, argv, [](const bench::Job& job, const auto& X) { run(job, X); });
}
