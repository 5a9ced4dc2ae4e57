#include <thread>
#include <vector>

#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("fits from the caller's own threads, or its parallel loop, give the bits of a fit alone") {
  const Problem problem = noisy_problem(1, 20'000, 12);
  const Eigen::VectorXi ids = Eigen::VectorXi::NullaryExpr(20'000, [](Index i) { return static_cast<int>(i % 50); });
  const auto shared = Ridge{}.fit(problem.X, problem.y);
  const auto work = [&] {
    return columns({parameters(LinearRegression{}.fit(problem.X, shared.predict(problem.X))),
                    parameters(LassoCV{}.fit(problem.X, problem.y)),
                    parameters(Grouped{}.fit(ids, problem.X, problem.y).model(3))});
  };
  const MatrixXd alone = work();
  std::vector<MatrixXd> results(6);
  {
    std::vector<std::jthread> threads(3);
    for (std::size_t k = 0; k < 3; ++k) threads[k] = std::jthread([&, k] { results[k] = work(); });
  }
#ifdef _OPENMP
#pragma omp parallel for default(none) shared(results, work)
#endif
  for (std::size_t k = 3; k < 6; ++k) results[k] = work();
  for (const MatrixXd& result : results) CHECK(result == alone);
}

}  // namespace linreg::test
