#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "support/allocations.hpp"
#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("polynomial columns come in scikit-learn's order, with their names") {
  const Eigen::RowVector3d row(2, 3, 5);
  const auto check = [&](const PolynomialFeatures& settings, const Names& names, const VectorXd& values) {
    const Monomials fitted = settings.fit(row);
    CHECK(fitted.names({"a", "b", "c"}) == names);
    on_each_target([&] { CHECK(distance(fitted.transform(row).transpose(), values) == 0); });
  };
  check({}, {"a", "b", "c", "a^2", "a*b", "a*c", "b^2", "b*c", "c^2"}, column({2, 3, 5, 4, 6, 10, 9, 15, 25}));
  check({.degree = 5, .interaction_only = true, .include_bias = true},
        {"1", "a", "b", "c", "a*b", "a*c", "b*c", "a*b*c"}, column({1, 2, 3, 5, 6, 10, 15, 30}));
  check({.degree = 3, .min_degree = 3},
        {"a^3", "a^2*b", "a^2*c", "a*b^2", "a*b*c", "a*c^2", "b^3", "b^2*c", "b*c^2", "c^3"},
        column({8, 12, 20, 18, 30, 50, 27, 45, 75, 125}));
}

TEST_CASE("an expansion that is too large is refused before it is allocated") {
  const MatrixXd wide = MatrixXd::Zero(1, 70'000);
  const std::size_t before = bytes_allocated();
  CHECK_FAILS(PolynomialFeatures{}.fit(wide), LimitError, "make 2,450,105,000 columns");
  CHECK_FAILS(PolynomialFeatures{.degree = 2'000'000'000}.fit(wide), LimitError, "the limit is 10,000,000");
  CHECK(bytes_allocated() - before < 100'000);

  const MatrixXd rows = MatrixXd::Zero(200'000, 40);
  CHECK_FAILS(PolynomialFeatures{.degree = 5}.fit_transform(rows), LimitError, "200000 x 1221758 matrix needs 1955 GB");
  CHECK_FAILS((Pipeline{PolynomialFeatures{.degree = 4}, Ridge{}}.fit(rows, rows.col(0))), LimitError,
              "135751 x 135751");
  CHECK_FAILS(OneHotEncoder{}.fit_transform(VectorXd::LinSpaced(500'000, 1, 500'000)), LimitError, "500000 x 500000");
}

TEST_CASE("polynomial features refuse bad settings and input") {
  CHECK_FAILS(PolynomialFeatures{.degree = 0}.fit({1}), SettingError, "degree is 0");
  CHECK_FAILS((PolynomialFeatures{.degree = 2, .min_degree = 3}.fit({1})), SettingError, "min_degree is 3");
  CHECK_FAILS(PolynomialFeatures{}.fit({1}).transform(MatrixXd::Ones(1, 2)), ShapeError, "X has 2 columns");
  CHECK_FAILS(PolynomialFeatures{}.fit_transform({1, 1e200}), DataError, "derived column 1 overflows in row 1");
  CHECK_FAILS(PolynomialFeatures{}.fit({1}).names({"a", "b"}), ShapeError, "names has 2 values");
}

TEST_CASE("engineered columns have their values and names") {
  const MatrixXd X = columns({column({1, 4}), column({9, 16})});
  CHECK(Sqrt{}.transform(X) == columns({column({1, 2}), column({3, 4})}));
  CHECK(distance(Log{}.transform(RowMajor<double>(X)), X.array().log()) < 1e-15);
  const MapValues halve{[](double x) { return x / 2; }, "half"};
  CHECK(halve.transform(X) == X / 2);
  CHECK(halve.names({"a", "b"}) == Names{"half(a)", "half(b)"});
  const AddColumn gap{[](const Eigen::RowVectorXd& row) { return row(1) - row(0); }, "gap"};
  CHECK(gap.transform(X) == columns({X.col(0), X.col(1), column({8, 12})}));
  CHECK(gap.names({"a", "b"}) == Names{"a", "b", "gap"});

  CHECK_FAILS(Log{}.transform({1, 0}), DataError, "Log: X(1, 0) is 0; a logarithm needs a value above 0");
  CHECK_FAILS(Sqrt{}.transform({0, -1}), DataError, "Sqrt: X(1, 0) is -1");
  CHECK_FAILS(Log{}.transform({not_a_number()}), DataError, "is NaN");
  CHECK_FAILS(MapValues{[](double x) { return 1 / x; }}.transform({1, 0}), DataError, "X(1, 0) is 0");
  CHECK_FAILS((Product{{0, 2}}.fit(X)), SettingError, "columns has 2 but X has 2 columns");
}

TEST_CASE("logarithms are within a unit in the last place, from subnormal to huge") {
  Random random(31);
  MatrixXd X = random.matrix(3001, 4);
  X.col(0) = X.col(0).array() + 1.01;
  X.col(1) = 1e-6 * X.col(1).array() + 1;
  X.col(2) = X.col(2).unaryExpr([](double x) { return std::exp(726 * x - 17); });
  X.col(3) = VectorXd::LinSpaced(3001, 1, 3001);
  X(0, 2) = std::numeric_limits<double>::denorm_min();
  X(1, 2) = std::numeric_limits<double>::max();
  on_each_target([&] {
    const MatrixXd logs = Log{}.transform(X);
    long double worst = 0;
    for (Index k = 0; k < X.size(); ++k) {
      const double unit = std::nextafter(std::abs(logs(k)), 1e9) - std::abs(logs(k));
      worst = std::max(worst, std::abs(logs(k) - std::log(static_cast<long double>(X(k)))) / unit);
    }
    CHECK(worst < 1);
    CHECK(Log{}.transform(RowMajor<double>(X)) == logs);
    CHECK(Log{}.transform(X.col(3).cast<float>()) == logs.col(3).cast<float>());
    CHECK(Sqrt{}.transform(X) == X.unaryExpr([](double x) { return std::sqrt(x); }));
  });
  X(2999, 1) = infinite();
  CHECK_FAILS(Log{}.transform(X), DataError, "X(2999, 1) is inf; every value must be finite");
}

TEST_CASE("one-hot columns follow the sorted levels") {
  const MatrixXd X = columns({column({7, -1, 7, 2.5}), column({0, 1, 1, 0})});
  const auto all = OneHotEncoder{}.fit(X);
  CHECK(all.names({"a", "b"}) == Names{"a=-1", "a=2.5", "a=7", "b=0", "b=1"});
  CHECK(all.transform(X) == columns({column({0, 1, 0, 0}), column({0, 0, 0, 1}), column({1, 0, 1, 0}),
                                     column({1, 0, 0, 1}), column({0, 1, 1, 0})}));
  const auto dropped = OneHotEncoder{.drop_first = true, .ignore_unknown = true}.fit(X);
  CHECK(dropped.names({"a", "b"}) == Names{"a=2.5", "a=7", "b=1"});
  CHECK(dropped.transform(Eigen::RowVector2d(3, 1)) == Eigen::RowVector3d(0, 0, 1));
  CHECK(OneHotEncoder{}.fit(X, column({1, 0, 1, 1})).levels()[0] == std::vector{2.5, 7.0});
  CHECK_FAILS(all.transform(Eigen::RowVector2d(3, 1)), DataError, "X(0, 0) is 3, a level that the fit did not see");
  CHECK_FAILS(all.transform({1}), ShapeError, "X has 1 column but must have 2");
  CHECK_FAILS(OneHotEncoder{}.fit({not_a_number()}), DataError, "X(0, 0) is NaN");
}

TEST_CASE("imputation fills with the mean or median of the repeated rows") {
  for (Index n = 2; n < 60; ++n) {
    Random random(static_cast<std::uint64_t>(n));
    VectorXd x = (5 * random.vector(n + 1)).array().round();
    VectorXd counts = VectorXd::Ones(n + 1);
    counts.head(n) = random.counts(n);
    x(n) = not_a_number();
    VectorXd repeated = repeat_rows(x.head(n), counts.head(n));
    std::sort(repeated.begin(), repeated.end());
    const double median = (repeated(repeated.size() / 2) + repeated((repeated.size() - 1) / 2)) / 2;
    CHECK(Imputer{Imputer::Strategy::median}.fit_transform(x, counts)(n, 0) == median);
    const MatrixXd filled = Imputer{}.fit_transform(x, counts);
    CHECK(std::abs(filled(n, 0) - repeated.mean()) < 1e-14);
    CHECK(filled.topRows(n) == x.head(n));
  }
  CHECK_FAILS(Imputer{}.fit({not_a_number()}), DataError, "column 0 has only NaN");
  CHECK_FAILS(Imputer{}.fit({1, infinite()}), DataError, "X(1, 0) is inf");
}

TEST_CASE("a step on chosen columns leaves the others alone") {
  const MatrixXd X = columns({column({1, 2}), column({4, 9}), column({5, 6})});
  const auto roots = OnColumns{{1}, Sqrt{}}.fit(X);
  CHECK(roots.transform(X) == columns({X.col(0), column({2, 3}), X.col(2)}));
  CHECK(roots.names({"a", "b", "c"}) == Names{"a", "sqrt(b)", "c"});
  const auto coded = OnColumns{{0}, OneHotEncoder{}}.fit(X);
  CHECK(coded.transform(X) == columns({X.col(1), X.col(2), column({1, 0}), column({0, 1})}));
  CHECK(coded.names({"a", "b", "c"}) == Names{"b", "c", "a=1", "a=2"});

  CHECK_FAILS(roots.transform(-X), DataError, "OnColumns {1}: Sqrt: X(0, 0) is -4");
  CHECK_FAILS(roots.transform(X.leftCols(2)), ShapeError, "X has 2 columns but must have 3");
  CHECK_FAILS((OnColumns{{1, 1}, Sqrt{}}.fit(X)), SettingError, "columns has 1 twice");
  CHECK_FAILS((OnColumns{{-1}, Sqrt{}}.fit(X)), SettingError, "columns has -1");
}

TEST_CASE("a power of a product is named with brackets") {
  CHECK(PolynomialFeatures{}.fit(MatrixXd::Ones(2, 1)).names({"a*b"}).back() == "(a*b)^2");
}

}  // namespace linreg::test
