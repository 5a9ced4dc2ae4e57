#include <span>
#include <vector>

#include "support/allocations.hpp"
#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("predictions are X w + b for every shape and storage order") {
  for (const Index n : {1, 7, 64, 1000, 40'001}) {
    for (const Index p : {1, 3, 8, 33}) {
      Random random(10);
      const MatrixXd X = random.matrix(n, p);
      const MatrixXd W = random.matrix(p, 3);
      const Eigen::RowVector3d b(1, -2, 3);
      const LinearModel<double, Eigen::Dynamic, 3> model(W, b);
      const MatrixXd expected = (X * W).rowwise() + b;
      CHECK(distance(model.predict(X), expected) < 1e-14);
      CHECK(distance(model.predict(RowMajor<double>(X)), expected) < 1e-14);
      CHECK(distance(model.predict_one(X.row(0)), expected.row(0)) < 1e-14);
    }
  }
}

TEST_CASE("predictions go into the caller's buffer, even one that is part of X") {
  MatrixXd X = Random(11).matrix(3000, 2);
  const LinearModel<double> model({2, -1}, 0.5);
  const VectorXd expected = model.predict(X);

  std::vector<double> list(3000);
  model.predict(X, list);
  CHECK(distance(Eigen::Map<VectorXd>(list.data(), 3000), expected) == 0);
  MatrixXd wide = MatrixXd::Zero(2, 3000);
  model.predict(X, wide.row(1));
  CHECK(distance(wide.row(1).transpose(), expected) == 0);
  CHECK(wide.row(0).isZero(0));
  model.predict(X.topRows(2000), X.col(0).tail(2000));
  CHECK(distance(X.col(0).tail(2000), expected.head(2000)) == 0);
  CHECK_FAILS(model.predict(X, std::span(list).first(5)), ShapeError, "out has 5 rows but X has 3000");
}

TEST_CASE("one sample is predicted without allocating") {
  const LinearModel<double> model({2, -1}, 0.5);
  const MatrixXd X = columns({column({3, 0}), column({1, 0})});
  const std::vector<int> list{3, 1};
  const std::size_t before = bytes_allocated();
  Eigen::internal::set_is_malloc_allowed(false);
  const double sum = model.predict_one(X.row(0)) + model.predict_one(list) + model.predict_one({3, 1}) +
                     model.predict_one(Eigen::Vector2f(3, 1));
  Eigen::internal::set_is_malloc_allowed(true);
  const std::size_t after = bytes_allocated();
  CHECK(after == before);
  CHECK(sum == 4 * 5.5);
}

TEST_CASE("a model refuses what it cannot use") {
  const LinearModel<double> model({2, 0}, 0.5);
  CHECK(model.predict(MatrixXd(0, 2)).size() == 0);
  CHECK_FAILS(model.predict(MatrixXd::Ones(4, 3)), ShapeError, "X has 3 columns but must have 2");
  CHECK_FAILS(model.predict_one(1.0), ShapeError, "x has 1 value but must have 2");
  CHECK_FAILS(model.predict_one(MatrixXd::Ones(2, 2)), ShapeError, "one row or column");
  CHECK_FAILS(model.predict_one({1, not_a_number()}), DataError, "x(1) is NaN");
  CHECK_FAILS(model.predict_one({1e308, 1}), DataError, "overflows");
  MatrixXd X = MatrixXd::Ones(100'000, 2);
  X(77'777, 1) = infinite();
  CHECK_FAILS(model.predict(X), DataError, "X(77777, 1) is infinite");
  CHECK_FAILS(LinearModel<double>({1, not_a_number()}, 0), DataError, "coefficients(1) is NaN");
  CHECK_FAILS((LinearModel<double, 3>({1, 2}, 0)), ShapeError, "must have 3");
  CHECK_FAILS(LinearModel<double>({1, 2}, {1, 2}), ShapeError, "one for each target");
}

}  // namespace linreg::test
