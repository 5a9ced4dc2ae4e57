// Times the textbook's loop over samples and features against LinearModel::predict.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <linreg/linreg.hpp>

#include "plot.hpp"

namespace {

double best_milliseconds(const auto& work) {
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int round = 0; round < 10; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

}  // namespace

int main() {
  constexpr Eigen::Index p = 20;
  const linreg::LinearModel<double> model(Eigen::VectorXd::Random(p), 4.0);
  const plot::Values rows{{100, 1000, 10'000, 100'000, 1'000'000}};
  Eigen::MatrixX2d times(rows.size(), 2);

  for (Eigen::Index k = 0; k < rows.size(); ++k) {
    const Eigen::MatrixXd X = Eigen::MatrixXd::Random(static_cast<Eigen::Index>(rows(k)), p);
    Eigen::VectorXd looped(X.rows());
    Eigen::VectorXd vectorised(X.rows());
    times(k, 0) = best_milliseconds([&] {
      for (Eigen::Index i = 0; i < X.rows(); ++i) {
        double sum = model.intercept();
        for (Eigen::Index j = 0; j < p; ++j) sum += model.coefficients()(j) * X(i, j);
        looped(i) = sum;
      }
    });
    times(k, 1) = best_milliseconds([&] { model.predict(X, vectorised); });
    std::cout << X.rows() << " rows: loop " << times(k, 0) << " ms, predict " << times(k, 1) << " ms; they differ by "
              << (looped - vectorised).cwiseAbs().maxCoeff() << '\n';
  }
  plot::Plot("Predicting from 20 features", {"rows", true}, {"milliseconds", true})
      .line(rows, times.col(0), "scalar loop")
      .line(rows, times.col(1), "predict")
      .save("vectorised.svg");
}
