#include <stdexcept>

#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("results have the same bits for any thread count") {
  struct Shape {
    Index n;
    Index p;
    double condition;
  };
  for (const Shape shape :
       {Shape{100'003, 7, 1}, Shape{50'001, 12, 1e5}, Shape{20'001, 9, 1e9}, Shape{1500, 470, 1}, Shape{60, 5000, 1}}) {
    Random random(6);
    const MatrixXd X = random.ill_conditioned(shape.n, shape.p, shape.condition);
    const VectorXd y = random.vector(shape.n);
    const VectorXd weights = random.counts(shape.n);
    const auto everything = [&] {
      const auto model = LinearRegression{}.fit(X, y, weights);
      const VectorXd predicted = model.predict(X);
      VectorXd all(shape.p + shape.n + 2);
      all << parameters(model), predicted, r2_score(y, predicted, weights);
      return all;
    };
    const VectorXd alone = with_threads(1, everything);
    for (const int count : {2, 3, 7}) CHECK(distance(with_threads(count, everything), alone) == 0);
  }
}

TEST_CASE("the first task's exception leaves a parallel loop") {
  const auto task = [](Index i) {
    if (i >= 5) throw std::runtime_error(std::to_string(i));
  };
  CHECK_THROWS_WITH_AS(detail::parallel_for(64, task), "5", std::runtime_error);
}

}  // namespace linreg::test
