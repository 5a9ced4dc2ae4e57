// Results of R 4.5 with sandwich, lmtest, MASS and quantreg. Each field names its call, in which
//   i = 1:24; a = (i * 7) %% 11; b = ((i * i) %% 13) / 4; g = (i * 3) %% 5
//   y = 2 + 0.5 * a - b + ((i * 5) %% 7 - 3) * (1 + a / 5) / 4 + (i == 9) * 6
//   w = rep(1, 24), and then w = ifelse(i == 4, 0, 1 + (i %% 3) / 2)
//   d = data.frame(y, a, b, w, g)[w > 0, ]; m = lm(y ~ a + b, d, weights = w); e = weighted.residuals(m)

#include <vector>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

struct FromR {
  VectorXd table;       // summary(m)$coefficients
  VectorXd bounds;      // confint(m, level = 0.9)
  VectorXd covariance;  // vcov(m)
  VectorXd fit;         // summary(m)'s sigma, r.squared, adj.r.squared, F and its p; logLik(m), AIC(m), BIC(m)
  // sqrt(diag(V)) for vcovHC(m, "HC0") to "HC3", vcovCL(m, d$g) and NeweyWest(m, 3, prewhite = FALSE)
  VectorXd robust_errors;
  // predict(m, data.frame(a = c(3, 20), b = c(1, -2)), interval = "confidence"); "prediction" with weights = c(1, 4)
  VectorXd bands;
  // F and p of anova against y ~ a and y ~ I(a - b) + offset(-0.25 * b); waldtest against y ~ 1 with HC3
  VectorXd tests;
  VectorXd influence;  // hatvalues, rstandard, rstudent and cooks.distance of rows 1, 9 and 24
  // 1 / (1 - R² of a ~ b), sum(diff(e)^2) / sum(e^2), and nrow(d) * R² of e^2 ~ a + b with its chi-square p
  VectorXd checks;
  VectorXd huber;     // coef and s of rlm(y ~ a + b, d, weights = w, wt.method = "case", acc = 1e-14, maxit = 1000)
  VectorXd quantile;  // coef(rq(y ~ a + b, 0.3, d, weights = w))
};

std::vector<FromR> from_r() {
  return {
      {
          .table = column({3.005602457670842, 0.432378265559777, -1.333415505839313, 0.907634783034229,
                           0.111399081109794, 0.335597336180988, 3.311466807853148, 3.881344991828314,
                           -3.973260100968744, 0.003319721475919, 0.000862469614026, 0.000692570415868}),
          .bounds = column(
              {1.443796346419, 0.240689087360, -1.910892240275, 4.567408568922, 0.624067443759, -0.755938771403}),
          .covariance =
              column({0.82380089937359, -0.07261642843479, -0.21456900377188, -0.07261642843479, 0.01240975527211,
                      0.00654512644599, -0.21456900377188, 0.00654512644599, 0.11262557205177}),
          .fit = column({1.65611028517e+00, 6.40396683048e-01, 6.06148748100e-01, 1.86988407921e+01, 2.16844661271e-05,
                         -4.45594677110e+01, 9.71189354221e+01, 1.01831150743e+02}),
          .robust_errors = column({0.4561107715582, 0.0939543105858, 0.2725112755332, 0.4876029250251, 0.1004413829207,
                                   0.2913268077366, 0.4919066468094, 0.1013717186952, 0.2926155209368, 0.5312926342825,
                                   0.1095319115852, 0.3145924785207, 0.3570928125563, 0.0438434985959, 0.2664986636828,
                                   0.4862433678845, 0.0822766142915, 0.2979041068813}),
          .bands = column({2.969321748511, 14.319998780545, 1.988263064481, 10.337001265030, 3.950380432541,
                           18.302996296060, -0.611752596166, 9.980681606294, 6.550396093188, 18.659315954796}),
          .tests =
              column({1.57867958300e+01, 6.92570415868e-04, 3.06858068989e+00, 9.44117844086e-02, 1.08930833163e+01}),
          .influence = column({0.1232038834951, 0.1007044697716, 0.0811420665072, 0.4843521782561, 3.6837945434151,
                               -0.7995732979405, 0.4753418733052, 6.0440214031906, -0.7924595688263, 0.0109882122447,
                               0.5065424634322, 0.0188188466968}),
          .checks = column({1.031619530041, 2.104091249209, 2.649801277658, 0.265829370894}),
          .huber = column({2.887025481593, 0.384724530187, -1.237555854294, 1.105406257587}),
          .quantile = column({2.243750000000, 0.312500000000, -0.941666666667}),
      },
      {
          .table = column({2.782450413878590, 0.382308449636303, -1.160095324014058, 0.810229413273947,
                           0.096401545679844, 0.303900923810731, 3.434151325900848, 3.965791699087221,
                           -3.817347145468245, 0.002626023335042, 0.000762100135522, 0.001077989924287}),
          .bounds = column(
              {1.385032963854, 0.216042945157, -1.684238791351, 4.179867863903, 0.548573954116, -0.635951856677}),
          .covariance =
              column({0.65647170213424, -0.05474148779110, -0.18239047623901, -0.05474148779110, 0.00929325800946,
                      0.00623146942511, -0.18239047623901, 0.00623146942511, 0.09235577149302}),
          .fit = column({1.79434419565e+00, 6.58007231595e-01, 6.23807954755e-01, 1.92403843703e+01, 2.18861427711e-05,
                         -4.02833182309e+01, 8.85666364619e+01, 9.31086133256e+01}),
          .robust_errors = column({0.3542095525934, 0.0724660737304, 0.2243101100330, 0.3798474275557, 0.0777112065161,
                                   0.2405457945640, 0.3806839652112, 0.0797427672749, 0.2433331111058, 0.4102356291224,
                                   0.0882988394388, 0.2653589756552, 0.3687150705594, 0.0220131406377, 0.2368876333717,
                                   0.3552161454315, 0.0624957837450, 0.2365598734091}),
          .bands = column({2.76928043877, 12.74881005463, 1.89261540958, 9.26794838635, 3.64594546796, 16.22967172292,
                           -1.07495088848, 8.79674841737, 6.61351176602, 16.70087169189}),
          .tests = column({14.57213922901457, 0.00107798992429, 2.44110226812008, 0.13387835570155, 11.32661547918410}),
          .influence = column({0.13130890454984, 0.07097571265088, 0.05485831563703, 0.93841890086643, 3.63062848427043,
                               -0.61296744424479, 0.93548484953659, 6.06056364613918, -0.60313904520198,
                               0.04437118695727, 0.33567968619983, 0.00726940917194}),
          .checks = column({1.047386641830, 2.201953797257, 2.687224808640, 0.260901482573}),
          .huber = column({2.445751270775, 0.329801514818, -0.954166304719, 0.514295379297}),
          .quantile = column({2.189772727273, 0.303409090909, -0.877272727273}),
      },
  };
}

void check_against_r(const FromR& r, const MatrixXd& X, const VectorXd& y, const VectorXd& w, const VectorXd& groups) {
  constexpr double tolerance = 1e-9;
  const auto model = LinearRegression{}.fit(X, y, w);
  Moments<double> seen(2);
  seen.add(X, y, w);
  for (const Summary& s : {summarize(model, X, y, w), summarize(model, seen)}) {
    check_each(columns({s.coefficients(), s.standard_errors(), s.t_values(), s.p_values()}), r.table, tolerance);
    check_each(s.confidence_intervals(0.9), r.bounds, tolerance);
    check_each(s.covariance(), r.covariance, tolerance);
    check_each(column({s.sigma(), s.r2(), s.adjusted_r2(), s.f_statistic().statistic, s.f_statistic().p_value,
                       s.log_likelihood(), s.aic(), s.bic()}),
               r.fit, tolerance);
    const MatrixXd fresh = columns({column({3, 20}), column({1, -2})});
    const Intervals mean = s.confidence_band(fresh);
    const Intervals single = s.prediction_band(fresh, 0.95, {1, 4});
    check_each(columns({mean.fit, mean.lower, mean.upper, single.lower, single.upper}), r.bands, tolerance);
    const TestResult nested = f_test(summarize(LinearRegression{}.fit(X.col(0), y, w), X.col(0), y, w), s);
    const TestResult restricted = s.test({0, 1, 1}, {-0.25});
    const double robust = summarize(model, X, y, w, {.covariance = Covariance::hc3}).f_statistic().statistic;
    check_each(column({nested.statistic, nested.p_value, restricted.statistic, restricted.p_value, robust}), r.tests,
               tolerance);
  }

  const auto errors = [&](const SummaryOptions& options) {
    return summarize(model, X, y, w, options).standard_errors();
  };
  check_each(columns({errors({Covariance::hc0}), errors({Covariance::hc1}), errors({Covariance::hc2}),
                      errors({Covariance::hc3}), errors({Covariance::clustered, groups}),
                      errors({.covariance = Covariance::newey_west, .lags = 3})}),
             r.robust_errors, tolerance);

  const auto checks = diagnose(model, X, y, w);
  const MatrixXd influence = columns(
      {checks.leverage(), checks.standardized_residuals(), checks.studentized_residuals(), checks.cooks_distance()});
  check_each(take_rows(influence, Rows{0, 8, 23}), r.influence, tolerance);
  check_each(column({checks.vif()(0), checks.durbin_watson(), checks.breusch_pagan().statistic,
                     checks.breusch_pagan().p_value}),
             r.checks, tolerance);

  const auto huber = HuberRegression{}.fit(X, y, w);
  check_each(parameters(huber), r.huber.head(3), tolerance);
  CHECK(huber.scale() == near(r.huber(3), 1e-8));
  check_each(parameters(QuantileRegression{0.3}.fit(X, y, w)), r.quantile, tolerance);
}

}  // namespace

TEST_CASE("every statistic agrees with R, with and without weights") {
  MatrixXd X(24, 2);
  VectorXd y(24);
  VectorXd weights(24);
  VectorXd groups(24);
  for (int i = 1; i <= 24; ++i) {
    const double a = i * 7 % 11;
    const double b = i * i % 13 / 4.0;
    X.row(i - 1) << a, b;
    y(i - 1) = 2 + 0.5 * a - b + (i * 5 % 7 - 3) * (1 + a / 5) / 4 + (i == 9 ? 6 : 0);
    weights(i - 1) = i == 4 ? 0 : 1 + i % 3 / 2.0;
    groups(i - 1) = i * 3 % 5;
  }
  check_against_r(from_r()[0], X, y, VectorXd::Ones(24), groups);
  check_against_r(from_r()[1], X, y, weights, groups);
}

}  // namespace linreg::test
