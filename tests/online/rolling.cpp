#include <chrono>

#include "support/exact.hpp"
#include "support/problems.hpp"

namespace linreg::test {
namespace {

VectorXd window_parameters(const RollingFit<double>& fit, Index row) {
  return (VectorXd(fit.coefficients().cols() + 1) << fit.intercepts()(row), fit.coefficients().row(row).transpose())
      .finished();
}

/// A series with outliers, a level shift, a column that stands still and one that copies another for a while.
Problem eventful_series(Index n) {
  Problem series = noisy_problem(4, n, 3);
  series.X(n / 10, 0) = 1e10;
  series.y(n / 8) = -1e12;
  series.X.col(1).segment(n / 4, n / 8).setConstant(2.5);
  series.X.col(2).segment(n / 2, n / 8) = series.X.col(0).segment(n / 2, n / 8);
  series.X.col(0).tail(n / 4).array() += 1e9;
  return series;
}

}  // namespace

TEST_CASE("an outlier that has left a window leaves no trace") {
  VectorXd x = VectorXd::LinSpaced(12, 1, 12);
  VectorXd y = 2 * x.array() + 1;
  x(2) = 1e10;
  y(2) = 0;
  const auto fit = RollingRegression{.window = 4}.fit(x, y);
  for (Index i = 6; i < 12; ++i) check_each(window_parameters(fit, i), column({1, 2}), 1e-13);
  CHECK(fit.status(2) == Status::too_few_rows);
  CHECK(detail::is_nan(fit.coefficients()(2, 0)));
  CHECK(fit.status(3) == Status::ok);
}

TEST_CASE("each window equals a fresh fit, in a batch and live") {
  const Index n = 1600;
  const Problem series = eventful_series(n);
  const VectorXd weights = Random(5).counts(n);
  on_each_target([&] {
    for (const RollingRegression& rolling :
         {RollingRegression{.window = 30}, RollingRegression{.window = 400, .alpha = 2},
          RollingRegression{.window = 77, .fit_intercept = false}, RollingRegression{}}) {
      const auto fit = rolling.fit(series.X, series.y, weights);
      auto live = rolling.start(3);
      double worst = 0;
      for (Index i = 0; i < n; ++i) {
        live.push(series.X.row(i), series.y(i), weights(i));
        REQUIRE(live.ready() == (fit.status(i) == Status::ok));
        if (!live.ready() || i % 3 != 0) continue;
        const auto rows = Eigen::seq(rolling.window > 0 ? i + 1 - rolling.window : 0, i);
        const MatrixXd X = series.X(rows, Eigen::indexing::all);
        const VectorXd fresh =
            parameters(Ridge{rolling.alpha, rolling.fit_intercept}.fit(X, series.y(rows), weights(rows)));
        worst = std::max({worst, scaled_distance(window_parameters(fit, i), fresh, X),
                          scaled_distance(parameters(live.model()), fresh, X)});
        CHECK(std::abs(fit.intercepts()(i) - fresh(0)) <= 1e-9 * std::abs(fresh(0)));
      }
      CHECK(worst < 1e-11);
    }
  });
}

TEST_CASE("a window's statistics are its summary's") {
  Problem series = noisy_problem(6, 300, 2);
  series.X.col(0).array() += 30;
  series.y.tail(100) = series.X.bottomRows(100).rowwise().sum() + 1e-6 * Random(1).vector(100);
  const VectorXd weights = Random(7).counts(300);
  for (const bool intercept : {true, false}) {
    const auto fit =
        RollingRegression{
            .window = 40, .fit_intercept = intercept, .standard_errors = true, .r2 = true, .predictions = true}
            .fit(series.X, series.y, weights);
    CHECK(detail::is_nan(fit.predictions()(39)));
    for (Index i = 39; i < 299; ++i) {
      const MatrixXd X = series.X.middleRows(i - 39, 40);
      const auto model = LinearRegression{intercept}.fit(X, series.y.segment(i - 39, 40), weights.segment(i - 39, 40));
      const auto summary = summarize(model, X, series.y.segment(i - 39, 40), weights.segment(i - 39, 40));
      check_each(fit.standard_errors().row(i).transpose(), summary.standard_errors());
      CHECK(fit.r2()(i) == near(summary.r2()));
      CHECK(fit.predictions()(i + 1) == near(model.predict_one(series.X.row(i + 1))));
    }
  }
  const auto ridge = RollingRegression{.window = 40, .alpha = 5, .r2 = true}.fit(series.X, series.y);
  CHECK(ridge.r2()(39) ==
        near(r2_score(series.y.head(40),
                      Ridge{5}.fit(series.X.topRows(40), series.y.head(40)).predict(series.X.topRows(40)))));
  CHECK_FAILS(ridge.predictions(), SettingError, "predictions was not set");
}

TEST_CASE("a window in time is open at its start, to the nanosecond") {
  using namespace std::chrono;
  const SixPoints points;
  const sys_time<nanoseconds> start = sys_days(2026y / 5 / 1) + 1ns;
  const std::vector times{start, start + 1ns, start + 1s, start + 1s, start + 2s - 1ns, start + 2s};
  const RollingRegression rolling{.duration = 1s};
  const auto fit = rolling.fit_by_time(times, points.x, points.y);
  auto live = rolling.start(1);
  const std::array<Index, 6> lengths{1, 2, 2, 3, 3, 2};
  for (Index i = 0; const Index length : lengths) {
    live.push_at(times[static_cast<std::size_t>(i)], points.x(i), points.y(i));
    CHECK(live.rows() == length);
    const auto fresh = LinearRegression{}.fit(points.x.head(i + 1).tail(length), points.y.head(i + 1).tail(length));
    if (length > 1) CHECK(fit.coefficients()(i, 0) == near(fresh.coefficients()(0), 1e-13));
    ++i;
  }

  const std::vector<std::int64_t> far{INT64_MIN, -5, -4, INT64_MAX - 2, INT64_MAX - 1, INT64_MAX};
  CHECK(RollingRegression{.duration = 2}.fit_by_time(far, points.x, points.y).coefficients()(5, 0) == near(2));
  const std::vector days_apart{days(0), days(1), days(2), days(3), days(4), days(5)};
  CHECK(RollingRegression{.duration = 25h}.fit_by_time(days_apart, points.x, points.y).coefficients()(5, 0) == near(2));
  CHECK_FAILS(rolling.fit_by_time(far, points.x, points.y), SettingError, "both be std::chrono");
  CHECK_FAILS(rolling.fit(points.x, points.y), SettingError, "call fit_by_time");
  CHECK_FAILS(live.push_at(start, 1, 1), DataError, "earlier than");
  CHECK_FAILS(RollingRegression{.duration = 2}.fit_by_time(std::vector{1, 2, 3, 2, 5, 6}, points.x, points.y),
              DataError, "times(3)");
}

TEST_CASE("NaN in a rolling fit is an error unless it is skipped") {
  SixPoints points;
  points.x(3) = not_a_number();
  CHECK_FAILS(RollingRegression{.window = 3}.fit(points.x, points.y), DataError, "X(3, 0) is NaN");
  const RollingRegression skipping{.window = 3, .skip_nan = true};
  CHECK(skipping.fit(points.x, points.y).coefficients()(4, 0) == near(1));
  CHECK(RollingRegression{.window = 3, .min_rows = 3, .skip_nan = true}.fit(points.x, points.y).status(4) ==
        Status::too_few_rows);
  auto live = skipping.start(1);
  for (Index i = 0; i < 5; ++i) live.push(points.x(i), points.y(i));
  CHECK_FAILS(live.push(infinite(), 1), DataError, "x(0) is infinite");
  CHECK(live.model().coefficients()(0) == near(1));
  CHECK_FAILS(RollingRegression{.window = -1}.fit(points.y, points.y), SettingError, "window is -1");
  CHECK_FAILS(RollingRegression{.window = 1}.fit(points.y, points.y), SettingError, "too few rows for 1 features");
  CHECK_FAILS(skipping.start(1).model(), ShapeError, "too few");
}

TEST_CASE("rolling fits take floats and many columns, and give the same bits for any thread count") {
  const Problem series = noisy_problem(8, 20'000, 4);
  const auto fit = [&] {
    return RollingRegression{.window = 100}.fit(series.X, series.y).coefficients().bottomRows(19'901).eval();
  };
  CHECK(with_threads(1, fit) == with_threads(3, fit));
  const RowMajor<float> X = series.X.cast<float>();
  CHECK(distance(RollingRegression{.window = 100}.fit(X, series.y).coefficients().bottomRows(19'901).cast<double>(),
                 fit()) < 1e-5);
  for (const Index p : {13, 101}) {
    const Problem wide = noisy_problem(9, 260, p);
    const VectorXd last = window_parameters(RollingRegression{.window = 250}.fit(wide.X, wide.y), 259);
    CHECK(distance(last, parameters(LinearRegression{}.fit(wide.X.bottomRows(250), wide.y.tail(250)))) < 1e-11);
  }
}

TEST_CASE("a recursive fit is the fit with fading weights") {
  const Problem series = noisy_problem(10, 500, 3);
  const VectorXd weights = Random(11).counts(500).array() + 1;
  for (const double forgetting : {1.0, 0.98, 0.5}) {
    const VectorXd faded = weights.array() * Eigen::pow(forgetting, Eigen::ArrayXd::LinSpaced(500, 499, 0));
    const auto model = RecursiveLeastSquares{.forgetting = forgetting, .alpha = 0.3}.fit(series.X, series.y, weights);
    check_each(parameters(model), exact_ridge(series.X, series.y, faded, 0.3, true), 1e-12);
  }
  CHECK_FAILS(RecursiveLeastSquares{.forgetting = 0}.start(1), SettingError, "forgetting is 0");
  CHECK(RecursiveLeastSquares{.forgetting = 2}.try_start<float, 3>().status() == Status::bad_setting);
  auto started = RecursiveLeastSquares{}.try_start<float, 1>();
  CHECK(started->try_push(1, 2) == Status::ok);
}

TEST_CASE_TEMPLATE("a recursive fit holds its slopes while the input stands still", Scalar, float, double) {
  Random random(12);
  auto running = RecursiveLeastSquares{.forgetting = 0.95}.start<Scalar, 2>();
  for (int i = 0; i < 200; ++i) {
    const auto a = static_cast<double>(random.below(9));
    const auto b = static_cast<double>(random.below(9));
    running.push({a, b}, 1 + 2 * a - 3 * b);
  }
  for (int i = 0; i < 50'000; ++i) running.push({1, 2}, i < 40'000 ? -3 : -2);
  check_each(parameters(running.model()), column({2, 2, -3}), 1e-5);
}

TEST_CASE("a recursive fit forgets rows of any size") {
  auto running = RecursiveLeastSquares{.forgetting = 0.9}.start(1);
  for (int i = 0; i < 50; ++i) running.push(1e200 * i, 3e200 * i, 1e200);
  for (int i = 0; i < 20'000; ++i) running.push(i % 10, 5 * (i % 10) + 1);
  check_each(parameters(running.model()), column({1, 5}), 1e-12);
}

TEST_CASE("a recursive fit stays finite on idle input, and recovers") {
  for (const double idle : {0.0, 3.0}) {
    for (const bool intercept : {true, false}) {
      auto running = RecursiveLeastSquares{.forgetting = 0.98, .fit_intercept = intercept}.start(1);
      for (int i = 0; i < 50; ++i) running.push(i, 3 * i + 1);
      bool finite = true;
      for (int i = 0; i < 120'000; ++i) {
        running.push(idle, 2 * idle);
        finite = finite && (i % 50 != 0 || running.try_model());
      }
      CHECK(finite);
      for (int i = 0; i < 2000; ++i) running.push(i % 10, 5 * (i % 10) + (intercept ? 1 : 0));
      check_each(parameters(running.model()), column({intercept ? 1.0 : 0.0, 5}), 1e-12);
    }
  }
}

}  // namespace linreg::test
