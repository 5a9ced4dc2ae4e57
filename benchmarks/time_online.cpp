#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "harness.hpp"
#include "linreg/linreg.hpp"

namespace {

using namespace linreg;

/// A number from -1 to 1 for each counter (splitmix64).
double scrambled(std::uint64_t counter) {
  std::uint64_t bits = counter * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31U))) * 0x1p-63;
}

/// Column j lies about 1000 j, and y is 5 + X slopes + noise.
LinearModel<double> stream(std::int64_t rows, const Eigen::VectorXd& slopes) {
  constexpr Index batch = 100'000;
  const Index p = slopes.size();
  Moments<double> seen(p);
  Eigen::MatrixXd X(batch, p);
  Eigen::VectorXd y(batch);
  for (std::int64_t first = 0; first < rows; first += batch) {
#pragma omp parallel for default(none) shared(X, y, slopes, first, p)
    for (Index i = 0; i < y.size(); ++i) {
      auto counter = static_cast<std::uint64_t>((first + i) * (p + 1));
      double sum = 5 + 1e-3 * scrambled(counter);
      for (Index j = 0; j < p; ++j) sum += slopes(j) * (X(i, j) = 1000 * static_cast<double>(j) + scrambled(++counter));
      y(i) = sum;
    }
    seen.add(X, y);
  }
  return LinearRegression{}.fit(seen);
}

template <class XType>
void run(const bench::Job& job, const XType& X) {
  using Scalar = typename XType::Scalar;
  const auto y = job.read<Vector<Scalar>>("y");
  const auto parameters = [](const auto& model) { return bench::parameters(model.intercept(), model.coefficients()); };
  const auto fixed = [&](const auto& add) {
    Eigen::Matrix<Scalar, 50, 3> rows = X;
    Eigen::Matrix<Scalar, 50, 1> targets = y;
    const auto fit = [&] {
      benchmark::DoNotOptimize(rows);
      Moments<Scalar, 3> seen;
      add(seen, rows, targets);
      return LinearRegression{}.fit(seen);
    };
    job.time(fit, parameters);
  };
  const auto groups = [&] {
    const auto ids = job.read<Vector<std::int64_t>>("groups");
    job.time([&] { return Grouped{}.fit(ids, X, y); },
             [](const auto& fitted) { return fitted.model(7).coefficients(); });
  };
  const auto rolling = [&] {
    job.time([&] { return RollingRegression{.window = job.count("window")}.fit(X, y); },
             [](const auto& fit) { return fit.coefficients().bottomRows(1000); });
  };
  const auto each_row = [](auto& seen, const auto& rows, const auto& targets) {
    for (Index i = 0; i < rows.rows(); ++i) seen.add(rows.row(i), targets(i));
  };

  const std::map<std::string, std::function<void()>> tasks{
      {"fixed", [&] { fixed([](auto& seen, const auto&... data) { seen.add(data...); }); }},
      {"fixed_rows", [&] { fixed(each_row); }},
      {"groups", groups},
      {"rolling", rolling},
      {"stream", [&] { job.time([&] { return stream(job.count("rows"), y.template cast<double>()); }, parameters); }},
  };
  tasks.at(job.task())();
}

}  // namespace

int main(int argc, char** argv) {
  return bench::main(argc, argv, [](const bench::Job& job, const auto& X) { run(job, X); });
}
