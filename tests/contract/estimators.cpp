// A new estimator joins the contract by adding its type to the list below.

#include <functional>
#include <tuple>

#include "contract/contract.hpp"

namespace linreg::test {

using Fused = Pipeline<StandardScaler, PolynomialFeatures, MinMaxScaler, Ridge>;
using Stored = Pipeline<StandardScaler, MapValues<std::negate<>>, LinearRegression>;
using Estimators = std::tuple<LinearRegression, Ridge, GradientDescent, Lasso, ElasticNet, RidgeCV, LassoCV,
                              ElasticNetCV, HuberRegression, QuantileRegression, LinearSVR, Fused, Stored>;

TEST_CASE_TEMPLATE_DEFINE("a fit needs some row", Estimator, no_rows) {
  on_seeded_problems<Estimator>([](const MatrixXd& X, const VectorXd& y, const auto& predict) {
    CHECK_FAILS(predict(MatrixXd(0, X.cols()), VectorXd()), ShapeError, "X has no rows");
    CHECK_FAILS(predict(X, y, VectorXd(0 * y)), DataError, "weights are all 0");
  });
}

TEST_CASE_TEMPLATE_APPLY(layout, Estimators);
TEST_CASE_TEMPLATE_APPLY(weights, Estimators);
TEST_CASE_TEMPLATE_APPLY(shifts, Estimators);
TEST_CASE_TEMPLATE_APPLY(constant, Estimators);
TEST_CASE_TEMPLATE_APPLY(bad_input, Estimators);
TEST_CASE_TEMPLATE_APPLY(no_rows, Estimators);

}  // namespace linreg::test
