#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "harness.hpp"
#include "linreg/linreg.hpp"

namespace {

using namespace linreg;

using Tasks = std::map<std::string, std::function<void()>>;

template <class XType>
void run(const bench::Job& job, const XType& X) {
  using Scalar = typename XType::Scalar;
  const auto y = job.read<Vector<Scalar>>("y");
  const auto weights = job.has("weights") ? job.read<Vector<Scalar>>("weights") : Vector<Scalar>();
  const auto parameters = [](const auto& model) { return bench::parameters(model.intercept(), model.coefficients()); };
  const auto fit = [&](const auto& estimator) {
    job.time([&] { return weights.size() > 0 ? estimator.fit(X, y, weights) : estimator.fit(X, y); }, parameters);
  };
  const auto transform = [&](const auto& step) {
    const auto first_rows = [](const Matrix<Scalar>& result) { return result.topRows(1000); };
    if constexpr (FittedTransformer<decltype(step), Scalar>) {
      job.time([&] { return step.transform(X); }, first_rows);
    } else {
      job.time([&] { return step.fit_transform(X); }, first_rows);
    }
  };
  const auto predict = [&] {
    const LinearModel<Scalar> model(job.read<Vector<Scalar>>("coefficients"), 1);
    job.time([&] { return model.predict(X); });
  };
  const auto cubic_ridge = [&] {
    job.time([&] { return Pipeline{PolynomialFeatures{.degree = 3}, StandardScaler{}, Ridge{}}.fit(X, y); },
             [&](const auto& fitted) { return fitted.predict(X.topRows(1000)); });
  };

  const auto path = [&] {
    const auto alphas = job.read<Vector<double>>("alphas");
    job.time([&] { return Lasso{}.path(X, y, alphas); },
             [&](const auto& models) {
               Matrix<double> all(X.cols() + 1, models.size());
               for (Index k = 0; k < models.size(); ++k) all.col(k) = parameters(models[k]);
               return all;
             });
  };
  const auto tune = [&](auto estimator) {
    estimator.alphas = job.read<Vector<double>>("alphas");
    if (job.has("folds")) estimator.folds = FoldNumbers{job.read<Vector<double>>("folds")};
    job.time(
        [&] { return estimator.fit(X, y); },
        [](const auto& tuned) { return Vector<double>::Map(tuned.curve().mse.data(), std::ssize(tuned.curve().mse)); });
  };
  const auto fit_sparse = [&](const auto& estimator) {
    const auto starts = job.read<Eigen::VectorXi>("starts");
    const auto rows = job.read<Eigen::VectorXi>("rows");
    const Eigen::SparseMatrix<Scalar> sparse = Eigen::Map<const Eigen::SparseMatrix<Scalar>>(
        y.size(), starts.size() - 1, X.size(), starts.data(), rows.data(), X.data());
    job.time([&] { return estimator.fit(sparse, y); }, parameters);
  };

  const auto several_targets = [&] {
    const auto Y = job.read<Matrix<Scalar>>("Y", job.count("targets"));
    job.time([&] { return LinearRegression{}.fit(X, Y).coefficients(); });
  };
  const auto every_other_row = [&] {
    const auto rows = Eigen::seq(0, X.rows() - 1, 2);
    using Steps = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const Eigen::Map<const Matrix<Scalar>, 0, Steps> some(X.data(), rows.size(), X.cols(),
                                                          Steps(X.colStride(), 2 * X.rowStride()));
    const Vector<Scalar> targets = y(rows);
    job.time([&] { return LinearRegression{}.fit(some, targets).coefficients(); });
  };

  const auto errors = [&](Covariance kind) {
    job.time([&] { return summarize(LinearRegression{}.fit(X, y), X, y, {.covariance = kind}).standard_errors(); });
  };

  const Tasks tasks{
      {"errors", [&] { errors(Covariance::classical); }},
      {"hc3", [&] { errors(Covariance::hc3); }},
      {"huber", [&] { fit(HuberRegression{}); }},
      {"median", [&] { fit(QuantileRegression{}); }},
      {"svr", [&] { fit(LinearSVR{}); }},
      {"lasso_path", path},
      {"lasso_cv", [&] { tune(LassoCV{}); }},
      {"ridge_cv", [&] { tune(RidgeCV{}); }},
      {"sparse_lasso", [&] { fit_sparse(Lasso{.alpha = job.setting("alpha")}); }},
      {"sparse_ridge", [&] { fit_sparse(Ridge{.alpha = job.setting("alpha")}); }},
      {"ols", [&] { fit(LinearRegression{}); }},
      {"several_targets", several_targets},
      {"every_other_row", every_other_row},
      {"ridge", [&] { fit(Ridge{.alpha = job.setting("alpha")}); }},
      {"descent", [&] { fit(GradientDescent{.learning_rate = job.setting("rate"), .max_iterations = 1000}); }},
      {"predict", predict},
      {"cubic_ridge", cubic_ridge},
      {"StandardScaler", [&] { transform(StandardScaler{}); }},
      {"MeanNormalizer", [&] { transform(MeanNormalizer{}); }},
      {"MinMaxScaler", [&] { transform(MinMaxScaler{}); }},
      {"MaxAbsScaler", [&] { transform(MaxAbsScaler{}); }},
      {"PolynomialFeatures", [&] { transform(PolynomialFeatures{}); }},
      {"Product", [&] { transform(Product{{0, 1}}); }},
      {"Log", [&] { transform(Log{}); }},
      {"Sqrt", [&] { transform(Sqrt{}); }},
      {"MapValues", [&] { transform(MapValues{[](Scalar x) { return x * x + 1; }}); }},
      {"AddColumn", [&] { transform(AddColumn{[](const Eigen::RowVectorXd& row) { return row(0) - row(1); }}); }},
      {"OneHotEncoder", [&] { transform(OneHotEncoder{}); }},
      {"Imputer, mean", [&] { transform(Imputer{}); }},
      {"Imputer, median", [&] { transform(Imputer{Imputer::Strategy::median}); }},
      {"OnColumns", [&] { transform(OnColumns{{0, 1, 2, 3}, StandardScaler{}}); }},
  };
  tasks.at(job.task())();
}

}  // namespace

int main(int argc, char** argv) {
  if (std::getenv("LINREG_BENCH_AVX2") != nullptr) limit_instruction_set(InstructionSet::avx2);
  return bench::main(argc, argv, [](const bench::Job& job, const auto& X) { run(job, X); });
}
