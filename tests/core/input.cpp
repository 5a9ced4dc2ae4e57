#include <array>
#include <list>
#include <span>
#include <vector>

#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("stored matrices are borrowed, whatever their layout") {
  MatrixXd by_columns = Random(1).matrix(6, 4);
  const RowMajor<double> by_rows = by_columns;
  const Eigen::Matrix<double, 6, 4> fixed = by_columns;
  const auto check_borrowed = [](const auto& matrix) {
    const detail::Input<double> input("test", matrix);
    CHECK(input.view().data == matrix.data());
    CHECK(distance(detail::mapped(input.view()), matrix) == 0);
  };
  check_borrowed(by_columns);
  check_borrowed(by_rows);
  check_borrowed(fixed);
  check_borrowed(by_columns.array());
  check_borrowed(by_columns.transpose());
  check_borrowed(by_columns.block(1, 1, 4, 2));
  check_borrowed(by_columns.row(2));
  check_borrowed(by_rows.col(2));
  check_borrowed(by_rows.bottomRightCorner(3, 2));
  check_borrowed(Eigen::Map<MatrixXd, 0, Eigen::Stride<12, 2>>(by_columns.data(), 3, 2));
}

TEST_CASE("every way of holding numbers gives the same model") {
  const SixPoints points;
  const VectorXd expected = parameters(LinearRegression{}.fit(points.x, points.y, points.weights));
  const auto check_same = [&](const auto& x, const auto& y, const auto& weights) {
    CHECK(parameters(LinearRegression{}.fit(x, y, weights)) == expected);
  };
  const std::vector<double> x{1, 2, 3, 4, 5, 6};
  const std::vector<int> y{2, 3, 5, 4, 7, 9};
  const std::array<float, 6> weights{1, 2, 1, 3, 1, 4};
  check_same(x, y, weights);
  check_same(std::span(x), std::list<long>(y.begin(), y.end()), std::span(weights));
  check_same(points.x.cast<int>(), points.y.transpose(), points.weights.array());
  check_same(0.5 * (points.x + points.x), points.y.reverse().reverse(), points.weights.transpose());
  check_same(std::vector<std::vector<double>>{{1}, {2}, {3}, {4}, {5}, {6}}, y, weights);
  CHECK(parameters(LinearRegression{}.fit({1, 2, 3, 4, 5, 6}, {2, 3, 5, 4, 7, 9}, weights)) == expected);
}

TEST_CASE("the types of X and y set the model's type") {
  const auto fit = [](const auto& X, const auto& y) { return Ridge{}.fit(X, y); };
  using std::is_same_v;
  CHECK(is_same_v<decltype(fit(Eigen::MatrixXf(), VectorXd())), LinearModel<float>>);
  CHECK(is_same_v<decltype(fit(std::vector<int>(), std::vector<float>())), LinearModel<double>>);
  CHECK(is_same_v<decltype(fit(MatrixXd(), Eigen::MatrixX3d())), LinearModel<double, Eigen::Dynamic, 3>>);
  CHECK(is_same_v<decltype(fit(MatrixXd(), MatrixXd())), LinearModel<double, Eigen::Dynamic, Eigen::Dynamic>>);
  CHECK_FALSE(Numbers<std::vector<std::string>>);
}

TEST_CASE("ragged rows are refused") {
  const std::vector<std::vector<double>> rows{{1, 2}, {3}};
  CHECK_FAILS(LinearRegression{}.fit(rows, {1, 2}), ShapeError, "row 1 has 1 values but row 0 has 2");
}

TEST_CASE("slices of a matrix are accepted") {
  const Houses houses;
  const auto rows = Eigen::seq(0, 8, 2);
  const auto pair = Eigen::seq(0, 3, 3);
  const auto model = LinearRegression{}.fit(houses.X(rows, pair), houses.price(rows));
  const auto expected = LinearRegression{}.fit(MatrixXd(houses.X(rows, pair)), VectorXd(houses.price(rows)));
  CHECK(distance(parameters(model), parameters(expected)) == 0);
  CHECK(model.predict_one(houses.X(1, pair)) == model.predict_one({7.6, 5.0}));
}

}  // namespace linreg::test
