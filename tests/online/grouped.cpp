#include <numeric>

#include "support/problems.hpp"

namespace linreg::test {
namespace {

template <class Id>
Rows rows_of(const std::vector<Id>& ids, const Id& id) {
  Rows rows;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == id) rows.push_back(static_cast<Index>(i));
  }
  return rows;
}

/// Groups of one row to a few thousand.
std::vector<std::int64_t> uneven_ids(Index n, std::int64_t spacing) {
  Random random(1);
  std::vector<std::int64_t> ids(static_cast<std::size_t>(n));
  for (auto& id : ids) id = spacing * (static_cast<std::int64_t>(std::pow(random.uniform(), 8) * 300) - 7);
  return ids;
}

}  // namespace

TEST_CASE_TEMPLATE("each group gets the fit of its own rows", Estimator, LinearRegression, Ridge, Lasso) {
  Problem problem = noisy_problem(2, 6000, 3);
  problem.X.col(1).head(2000).array() += 1e7;
  const VectorXd weights = Random(3).counts(6000).array() + 0.5;
  for (const int order : {0, 1, 2}) {
    auto ids = uneven_ids(6000, order == 2 ? 1'000'000'007 : 1);
    if (order == 0) std::ranges::sort(ids);
    const auto fitted = Grouped{Estimator{}}.fit(ids, problem.X, problem.y, weights);
    const VectorXd predictions = fitted.predict(ids, problem.X);
    CHECK(std::ranges::is_sorted(fitted.ids()));
    for (const std::int64_t id : fitted.ids()) {
      const Rows rows = rows_of(ids, id);
      const auto fresh =
          Estimator{}.fit(take_rows(problem.X, rows), take_rows(problem.y, rows), take_rows(weights, rows));
      CHECK(distance(parameters(fitted.model(id)), parameters(fresh)) < 1e-10);
      CHECK(distance(take_rows(predictions, rows), fresh.predict(take_rows(problem.X, rows))) < 1e-7);
    }
  }
}

TEST_CASE("one bad group gets a status and stops no other") {
  const std::vector<std::string> ids{"b", "nan", "b", "light", "minus", "b", "nan"};
  const VectorXd x = column({1, 2, 3, 4, 5, 6, not_a_number()});
  const VectorXd y = column({3, 0, 7, 0, 0, 13, 0});
  const auto fitted = Grouped{}.fit(ids, x, y, column({1, 1, 1, 0, -1, 1, 1}));
  check_each(parameters(fitted.model("b")), column({1, 2}));
  CHECK(fitted.status("nan") == Status::not_finite);
  CHECK(fitted.status("light") == Status::too_few_rows);
  CHECK(fitted.status("minus") == Status::negative_weight);
  CHECK_FAILS(fitted.model("nan"), DataError, "group nan has no model: LinearRegression: X(1, 0) is NaN");
  CHECK_FAILS(fitted.status("c"), DataError, "saw no group c");

  const VectorXd predictions = fitted.predict(std::array{"nan", "b", "c"}, {1, 10, 1});
  CHECK(detail::is_nan(predictions(0)));
  CHECK(predictions(1) == near(21));
  CHECK(detail::is_nan(predictions(2)));
  CHECK_FAILS(fitted.predict(std::array{"c", "b"}, {1, not_a_number()}), DataError, "X(1, 0) is NaN");
  CHECK_FAILS(Grouped{Ridge{-1}}.fit(ids, y, y), SettingError, "alpha is -1");
  CHECK_FAILS(Grouped{}.fit(x, y, y), DataError, "groups(6) is NaN");
  CHECK_FAILS(Grouped{}.fit(y.head(3), y, y), ShapeError, "groups has 3 rows");
}

TEST_CASE("groups wrap pipelines, several targets and rolling fits") {
  const Problem problem = noisy_problem(4, 90, 2);
  std::vector<int> ids(90);
  std::vector<int> times(90);
  std::iota(times.begin(), times.end(), 0);
  std::ranges::transform(times, ids.begin(), [](int time) { return time % 3; });
  const Rows rows = rows_of(ids, 1);
  const MatrixXd X = take_rows(problem.X, rows);
  const VectorXd y = take_rows(problem.y, rows);

  const Pipeline curve{PolynomialFeatures{}, LinearRegression{}};
  CHECK(distance(take_rows(Grouped{curve}.fit(ids, problem.X, problem.y).predict(ids, problem.X), rows),
                 curve.fit(X, y).predict(X)) < 1e-12);
  CHECK(distance(Grouped{}.fit(ids, problem.X, problem.X).predict(ids, problem.X), problem.X) < 1e-12);

  const MatrixXd expected = RollingRegression{.window = 10}.fit(X, y).coefficients().bottomRows(21);
  const auto by_rows = Grouped{RollingRegression{.window = 10}}.fit(ids, problem.X, problem.y);
  CHECK(distance(by_rows.model(1).coefficients().bottomRows(21), expected) < 1e-13);
  const auto by_time = Grouped{RollingRegression{.duration = 30}}.fit_by_time(ids, times, problem.X, problem.y);
  const MatrixXd all = by_time.by_row(ids, [](const auto& fit) { return fit.coefficients(); });
  CHECK(distance(take_rows(all, rows).bottomRows(21), expected) < 1e-12);
}

}  // namespace linreg::test
