// The conversions of docs/porting.md, against what the other libraries return.

#include "support/problems.hpp"

namespace linreg::test {
namespace {

void check_ported(const auto& estimator, const VectorXd& expected) {
  const SixPoints points;
  const MatrixXd X = columns({points.x, points.z, column({3, 1, 4, 1, 5, 9})});
  CHECK(distance(parameters(estimator.fit(X, points.y, points.weights)), expected) < 1e-9);
}

}  // namespace

TEST_CASE("scikit-learn's settings carry over unchanged") {
  // scikit-learn 1.9.1: the estimator with tol=1e-15, then .fit(X, y, weights).
  check_ported(Ridge{0.2}, column({0.22768545205, 0.85417806557, 0.33307099812, 0.41033385608}));
  check_ported(Lasso{0.2}, column({0.94577518396, 0.69687050664, 0, 0.42460458428}));
  check_ported(ElasticNet{0.2, 0.3}, column({0.76257461368, 0.72357926085, 0.11067889022, 0.43094955477}));

  const SixPoints points;
  const MatrixXd X = columns({points.x, points.z, column({3, 1, 4, 1, 5, 9})});
  // LassoCV(cv=3).fit(X, y).alpha_
  CHECK(LassoCV{.folds = KFold{.count = 3, .shuffle = false}}.fit(X, points.y).alpha() == near(0.10618298729542176));
  // RidgeCV([.01, .1, 1, 10, 100]).fit(X, y, weights): alpha_, and -best_score_, which is over the rows and not the
  // weights.
  const auto ridge = RidgeCV{.alphas = {0.01, 0.1, 1, 10, 100}}.fit(X, points.y, points.weights);
  CHECK(ridge.alpha() == 1);
  CHECK(ridge.curve().mse(2) * points.weights.mean() == near(0.7050596171245972));
}

TEST_CASE("glmnet's settings convert") {
  // glmnet 5.0: coef(glmnet(X, y, weights = weights, lambda = 0.2, control = list(thresh = 1e-24), ...))
  const SixPoints points;
  const double sd = StandardScaler{}.fit(points.y, points.weights).scales()(0);
  // standardize = FALSE
  check_ported(Lasso{0.2}, column({0.94577518396, 0.69687050664, 0, 0.42460458428}));
  // alpha = 0.3
  const double l1 = 0.2 * 0.3;
  const double l2 = 0.2 * 0.7 / sd;
  check_ported(ElasticNet{.alpha = l1 + l2, .l1_ratio = l1 / (l1 + l2), .standardize = true},
               column({0.72627081584, 0.78418682049, 0.12739567328, 0.38155882339}));
  // alpha = 0, standardize = FALSE
  check_ported(Ridge{0.2 * points.weights.sum() / sd},
               column({0.38543820406, 0.81093622464, 0.27759463118, 0.41982817713}));
  // penalty.factor = c(0, 1, 3), upper.limits = 0.9, standardize = FALSE
  check_ported(Lasso{.alpha = 0.2, .penalty_factors = {0, 0.75, 2.25}, .upper_bounds = {0.9}},
               column({0.55186889017, 0.9, 0, 0.32599194940}));
}

}  // namespace linreg::test
