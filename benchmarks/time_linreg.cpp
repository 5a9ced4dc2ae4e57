#include "harness.hpp"
#include "linreg/linreg.hpp"

namespace {

using namespace linreg;

template <class XType>
void run(const bench::Job& job, const XType& X) {
  using Scalar = typename XType::Scalar;
  const auto y = job.read<Vector<Scalar>>("y");
  const auto weights = job.has("weights") ? job.read<Vector<Scalar>>("weights") : Vector<Scalar>();
  const auto fit = [&](const auto& estimator) {
    return weights.size() > 0 ? estimator.fit(X, y, weights) : estimator.fit(X, y);
  };
  const auto parameters = [](const auto& model) { return bench::parameters(model.intercept(), model.coefficients()); };

  if (job.task() == "least_squares") {
    const Ridge ridge{.alpha = job.setting("alpha")};
    job.time([&] { return ridge.alpha > 0 ? fit(ridge) : fit(LinearRegression{}); }, parameters);
  } else if (job.task() == "predict") {
    const LinearModel<Scalar> model(job.read<Vector<Scalar>>("coefficients"), 1);
    job.time([&] { return model.predict(X); });
  }
}

}  // namespace

int main(int argc, char** argv) {
  return bench::main(argc, argv, [](const bench::Job& job, const auto& X) { run(job, X); });
}
