#pragma once

// What every estimator promises.

#include "support/problems.hpp"

namespace linreg::test {

/// How the contract makes an estimator, and how closely two of its fits of one problem agree.
template <class Estimator>
struct Contract {
  static Estimator make() { return {}; }
  static constexpr double tolerance = 1e-10;
};

/// The default alpha would leave few coefficients to check.
template <class Net>
  requires std::same_as<Net, Lasso> || std::same_as<Net, ElasticNet>
struct Contract<Net> {
  static Net make() { return {.alpha = 0.05}; }
  static constexpr double tolerance = 1e-10;
};

/// Folds count rows, so repeating or reordering those may change which alpha wins. One alpha leaves no choice.
template <class Tuned>
  requires requires(Tuned tuned) { tuned.alphas; }
struct Contract<Tuned> {
  static Tuned make() { return {.alphas = {0.05}}; }
  static constexpr double tolerance = 1e-10;
};

/// These stop at a tolerance.
template <class Iterative>
  requires std::same_as<Iterative, GradientDescent> || std::same_as<Iterative, HuberRegression>
struct Contract<Iterative> {
  static Iterative make() { return {}; }
  static constexpr double tolerance = 1e-8;
};

template <class Estimator, class Check>
void on_seeded_problems(const Check& check) {
  for (const auto& [n, p] : {std::pair<Index, Index>{30, 1}, {67, 5}, {3001, 14}}) {
    CAPTURE(n);
    const Problem problem = noisy_problem(static_cast<std::uint64_t>(n), n, p);
    // A prediction for fresh rows shows every parameter of any kind of model.
    const MatrixXd fresh = noisy_problem(0, 20, p).X;
    const auto predict = [&](const auto&... data) -> VectorXd {
      return Contract<Estimator>::make().fit(data...).predict(fresh).template cast<double>();
    };
    check(problem.X, problem.y, predict);
  }
}

TEST_CASE_TEMPLATE_DEFINE("an estimator is indifferent to how the data is laid out", Estimator, layout) {
  on_seeded_problems<Estimator>([](const MatrixXd& X, const VectorXd& y, const auto& predict) {
    constexpr double tolerance = Contract<Estimator>::tolerance;
    const VectorXd expected = predict(X, y);
    CHECK(distance(predict(RowMajor<double>(X), y), expected) == 0);
    CHECK(distance(predict(MatrixXd(X.colwise().reverse()), VectorXd(y.reverse())), expected) < tolerance);
    CHECK(distance(predict(Eigen::MatrixXf(X.cast<float>()), Eigen::VectorXf(y.cast<float>())), expected) < 1e-4);
  });
}

TEST_CASE_TEMPLATE_DEFINE("a whole weight equals repeating the row, and 0 removes it", Estimator, weights) {
  on_seeded_problems<Estimator>([](const MatrixXd& X, const VectorXd& y, const auto& predict) {
    const VectorXd counts = Random(1).counts(y.size());
    const VectorXd expected = predict(repeat_rows(X, counts), VectorXd(repeat_rows(y, counts)));
    MatrixXd spoiled = X;
    for (Index i = 0; i < y.size(); ++i) {
      if (counts(i) == 0) spoiled(i, 0) = i % 2 == 0 ? 1e308 : not_a_number();
    }
    CHECK(distance(predict(spoiled, y, counts), expected) < Contract<Estimator>::tolerance);
  });
}

TEST_CASE_TEMPLATE_DEFINE("shifting X or y moves only the intercept", Estimator, shifts) {
  on_seeded_problems<Estimator>([](const MatrixXd& X, const VectorXd& y, const auto& /*predict*/) {
    // On a grid of 2^-20 the shifted values are exact.
    const MatrixXd grid_X = (X.array() * 0x1p20).round() * 0x1p-20;
    const VectorXd grid_y = (y.array() * 0x1p20).round() * 0x1p-20;
    const MatrixXd far_X = grid_X.array() + 4096;
    const VectorXd far_y = grid_y.array() - 1000;
    const auto estimator = Contract<Estimator>::make();
    const VectorXd expected = estimator.fit(grid_X, grid_y).predict(grid_X);
    const VectorXd shifted = estimator.fit(far_X, far_y).predict(far_X).array() + 1000;
    CHECK(distance(shifted, expected) < Contract<Estimator>::tolerance);
  });
}

TEST_CASE_TEMPLATE_DEFINE("a constant target is predicted exactly", Estimator, constant) {
  on_seeded_problems<Estimator>([](const MatrixXd& X, const VectorXd& y, const auto& predict) {
    CHECK(distance(predict(X, VectorXd(VectorXd::Constant(y.size(), 0.1))), VectorXd::Constant(20, 0.1)) == 0);
  });
}

TEST_CASE_TEMPLATE_DEFINE("bad input is refused with its name and place", Estimator, bad_input) {
  on_seeded_problems<Estimator>([](const MatrixXd& X, const VectorXd& y, const auto& predict) {
    const Index n = y.size();
    const VectorXd ones = VectorXd::Ones(n);
    const auto with = [](auto values, double value) {
      values(23, 0) = value;
      return values;
    };
    CHECK_FAILS(predict(X, VectorXd(y.head(9))), ShapeError, "y has 9 rows but X has");
    CHECK_FAILS(predict(X, y, VectorXd(ones.head(9))), ShapeError, "weights has 9 rows but X has");
    CHECK_FAILS(predict(X, y, VectorXd()), ShapeError, "weights has 0 rows");
    CHECK_FAILS(predict(with(X, not_a_number()), y), DataError, "X(23, 0) is NaN");
    CHECK_FAILS(predict(with(X, -infinite()), y, ones), DataError, "X(23, 0) is infinite");
    CHECK_FAILS(predict(X, with(y, not_a_number())), DataError, "y(23) is NaN");
    CHECK_FAILS(predict(X, with(y, infinite())), DataError, "y(23) is infinite");
    CHECK_FAILS(predict(X, y, with(ones, not_a_number())), DataError, "weights(23) is NaN");
    CHECK_FAILS(predict(X, y, with(ones, infinite())), DataError, "weights(23) is infinite");
    CHECK_FAILS(predict(X, y, with(ones, -2)), DataError, "weights(23) is -2; weights must be at least 0");
  });
}

}  // namespace linreg::test
