#include <sstream>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

bool prints(const Summary& summary, const std::string& words) {
  return (std::ostringstream() << summary).str().find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("six points have their errors and intervals, whatever rows of weight 0 hold") {
  const VectorXd x = column({1, 2, 3, 4, 5, 6, 7, 8});
  const VectorXd y = column({2, 3, 5, 4, 7, 9, 100, -50});
  const VectorXd weights = column({1, 1, 1, 1, 1, 1, 0, 0});
  const auto model = LinearRegression{}.fit(x.head(6), y.head(6));
  for (const Summary& summary : {summarize(model, x.head(6), y.head(6)), summarize(model, x, y, weights)}) {
    check_each(summary.standard_errors(), column({0.903959544, 0.232115383}), 3e-9);
    CHECK(summary.p_values()(1) == near(0.004796187, 1e-7));
    CHECK(summary.degrees_of_freedom() == 4);
    CHECK(summary.prediction_band({7}).lower(0) == near(5.916629334));
    CHECK(summary.prediction_band({7}).upper(0) == near(13.28337067));
    CHECK(prints(
        summary,
        "             Estimate  Std. Error  t value  Pr(>|t|)\n(Intercept)       0.4     0.90396   0.4425     0.681\n"
        "x1            1.31429    0.232115    5.662    0.0048 **\n"));
  }
}

TEST_CASE("weights are precisions, or frequencies on request") {
  const auto [x, y, z, weights] = SixPoints();
  const auto model = LinearRegression{}.fit(x, y, weights);
  const Summary summary = summarize(model, x, y, weights);
  CHECK(summary.standard_errors()(1) == near(0.269044786, 3e-9));
  CHECK(summarize(model, x, y, weights, {.covariance = Covariance::hc3}).standard_errors()(1) == near(0.526184730));
  CHECK(summary.prediction_band({7}, 0.95, {4}).lower(0) == near(6.518332204));
  CHECK(summary.prediction_band({7}, 0.95, {4}).upper(0) == near(13.22391123));

  const VectorXd all_x = repeat_rows(x, weights);
  const VectorXd all_y = repeat_rows(y, weights);
  for (const Covariance kind : {Covariance::classical, Covariance::hc1, Covariance::hc3}) {
    const Summary counted = summarize(model, x, y, weights, {.covariance = kind, .frequency_weights = true});
    const Summary repeated = summarize(LinearRegression{}.fit(all_x, all_y), all_x, all_y, {.covariance = kind});
    check_each(counted.p_values(), repeated.p_values());
    CHECK(counted.bic() == near(repeated.bic()));
  }
}

TEST_CASE("tails keep their digits far out and at any degrees of freedom") {
  CHECK(detail::f_tail(144, 1, 200) == near(2.422136e-25, 3e-7));
  CHECK(detail::f_tail(9, 1, 1e6 + 1) == near(detail::f_tail(9, 1, 1e6), 1e-8));
  CHECK(detail::t_bound(0.95, 1e12) == near(1.959963984540054, 1e-11));
  CHECK(detail::t_bound(0.5, 1) == near(1, 1e-13));
}

TEST_CASE("the summary says when R² is uncentred, and when nothing is left for the error") {
  const SixPoints points;
  const Summary origin = summarize(LinearRegression{false}.fit(points.x, points.y), points.x, points.y);
  CHECK(origin.r2() == near(0.978499761));
  CHECK(origin.standard_errors().size() == 1);
  CHECK(prints(origin, "Uncentred R-squared"));

  const Summary saturated = summarize(LinearRegression{}.fit({1, 3}, {4, 10}), {1, 3}, {4, 10});
  CHECK(saturated.coefficients() == column({1, 3}));
  CHECK(detail::is_nan(saturated.sigma()));
  CHECK(detail::is_nan(saturated.p_values()(1)));
  CHECK(prints(saturated, "no more observations than parameters"));
}

TEST_CASE("what the data cannot identify has no standard error, and the rest keeps its own") {
  const VectorXd z = column({0, 2, 0, 0, 1, 5});
  const MatrixXd X = columns({column({1, 1, 0, 0, 0, 0}), column({0, 0, 1, 1, 0, 0}), column({0, 0, 0, 0, 1, 1}), z});
  const VectorXd y = column({1, 3, 4, 6, 10, 12});
  CHECK(summarize(LinearRegression{}.fit(X.leftCols(3), y), X.leftCols(3), y).degrees_of_freedom() == 3);
  const Summary all = summarize(LinearRegression{}.fit(X, y), X, y, {.names = {"a", "b", "c", "z"}});
  const Summary coded = summarize(LinearRegression{}.fit(X.rightCols(3), y), X.rightCols(3), y);
  for (Index k = 0; k < 4; ++k) CHECK(detail::is_nan(all.standard_errors()(k)));
  CHECK(all.standard_errors()(4) == near(coded.standard_errors()(3)));
  CHECK(prints(all, "NA not identified"));
  CHECK(all.test({0, -1, 1, 0, 0}).p_value == near(coded.p_values()(1)));
  CHECK_FAILS(all.test({0, 1, 0, 0, 0}), SettingError, "cannot identify");
  CHECK(distance(all.confidence_band(X).upper, coded.confidence_band(X.rightCols(3)).upper) < 1e-13);
  CHECK(detail::is_nan(all.confidence_band(Eigen::RowVector4d(1, 1, 0, 0)).fit(0)));

  const MatrixXd copies = columns({z, 3 * z});
  const Summary copied = summarize(LinearRegression{}.fit(copies, y), copies, y);
  CHECK(copied.identified(0));
  CHECK_FALSE(copied.identified(1));
}

TEST_CASE("statistics do not depend on units, offsets, precision or the route taken") {
  const auto [X, y] = noisy_problem(80, 5000, 4);
  const auto t_values = [](const auto& rows, const auto& target) {
    return VectorXd(summarize(LinearRegression{}.fit(rows, target), rows, target, {.covariance = Covariance::hc2})
                        .t_values()
                        .tail(4));
  };
  const VectorXd expected = t_values(X, y);
  CHECK(distance(t_values(1e200 * X, 1e-50 * y), expected) < 1e-11);
  CHECK(distance(t_values(X.array() + 1e6, y), expected) < 1e-9);
  CHECK(distance(t_values(X.cast<float>(), y), expected) < 1e-5);

  const auto curve = Pipeline{StandardScaler{}, PolynomialFeatures{}, LinearRegression{}}.fit(X.col(0), y);
  const auto summary = summarize(curve, X.col(0), y, {.names = {"t"}});
  const MatrixXd powers = PolynomialFeatures{}.fit_transform(X.col(0));
  CHECK(summary.names() == Names{"(Intercept)", "t", "t^2"});
  CHECK(distance(summary.prediction_band(X.col(0)).upper,
                 summarize(curve.unscaled_model(), powers, y).prediction_band(powers).upper) < 1e-12);
  CHECK(diagnose(curve, X.col(0), y).leverage().sum() == near(3));
}

TEST_CASE("a summary of another kind of model, or of other data, is an error") {
  const auto [x, y, z, weights] = SixPoints();
  const auto model = LinearRegression{}.fit(x, y);
  CHECK_FAILS(summarize(Ridge{1e-20}.fit(x, y), x, y), SettingError, "penalised");
  CHECK_FAILS(summarize(Lasso{}.fit(x, y), x, y), SettingError, "penalised");
  CHECK_FAILS(summarize(model, x.head(5), y.head(5)), DataError, "other rows: 6 of them, and not 5");
  CHECK_FAILS(summarize(model, z, y), DataError, "other data");
  CHECK_FAILS(summarize(model, x.array() + 1, y), DataError, "other data");
  CHECK_FAILS(summarize(model, x, 2 * y), DataError, "other values of y");
  CHECK_FAILS(summarize(model, x, y, VectorXd::Constant(6, 2)), DataError, "other weights");
  CHECK_FAILS(summarize(LinearRegression{}.fit(x, y, weights), x, y), DataError, "other weights");
  CHECK_FAILS(summarize(model, columns({x, z}), y), ShapeError, "X has 2 columns but must have 1");
  CHECK_FAILS(summarize(model, x, y, {.covariance = Covariance::clustered}), ShapeError, "clusters has 0 values");
  CHECK_FAILS(summarize(model, x, y, {.clusters = z}), SettingError, "set it to clustered");
  CHECK_FAILS(summarize(model, x, y).confidence_intervals(95), SettingError, "level is 95");
  CHECK_FAILS(f_test(summarize(model, x, y), summarize(model, x, y)), SettingError, "nested");
}

TEST_CASE("a joint test holds far from the origin") {
  const VectorXd x = VectorXd::LinSpaced(100, 0, 99);
  const VectorXd y = 0.001 * x.array() + x.array().sin() + 0.1;
  const auto statistic = [&](double offset) {
    const VectorXd far = x.array() + offset;
    return summarize(LinearRegression{}.fit(far, y), far, y).test(MatrixXd::Identity(2, 2)).statistic;
  };
  CHECK(statistic(1.7e9) == near(statistic(0), 1e-7));
}

TEST_CASE("cluster labels that a double cannot tell apart are refused") {
  const SixPoints six;
  const auto model = LinearRegression{}.fit(six.x, six.y);
  const VectorXd labels = 1.8e18 + six.x.array();
  CHECK_FAILS(summarize(model, six.x, six.y, {.covariance = Covariance::clustered, .clusters = labels}), DataError,
              "too large to tell from its neighbours");
}

}  // namespace linreg::test
