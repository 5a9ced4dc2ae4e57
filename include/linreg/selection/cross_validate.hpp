#pragma once

#include <concepts>
#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/progress.hpp"
#include "linreg/model/metrics.hpp"
#include "linreg/selection/train_test_split.hpp"

namespace linreg {

/// The weighted metrics of some predictions.
struct Scores {
  double mse = 0;
  double mae = 0;
  double r2 = 0;
};

template <class Predictions>
struct CrossValidation {
  std::vector<Scores> folds;  ///< Of each fold's own rows.
  Scores pooled;              ///< Of all tested rows together, which stays meaningful when folds are tiny.
  Predictions predictions;    ///< For each row, by the model that did not see it; NaN if it was never tested.
};

namespace detail {

/// Fits and scores any estimator on subsets of one call's rows, which it copies.
template <class XType, class YType, class WType>
class Trials {
 public:
  using Scalar = ScalarOf<XType>;
  using Predictions = Eigen::Matrix<Scalar, Eigen::Dynamic, targets_of<YType>>;

  Trials(std::string_view who, const XType& X, const YType& y, const WType& weights, const Splitter& splitter)
      : X_(&X),
        y_(&y),
        weights_(&weights),
        arguments_(who, X, y, weights),
        folds_(split_rows(splitter, arguments_.data())) {
    arguments_.data().targets_only().check_values();
  }

  [[nodiscard]] const Folds& folds() const { return folds_; }

  /// The estimator's model of all rows, or of some.
  [[nodiscard]] auto fit(const auto& estimator) const { return fit_with(estimator, *X_, *y_, *weights_); }

  [[nodiscard]] auto fit(const auto& estimator, std::span<const Index> rows) const {
    return explained(estimator,
                     [&] { return fit_with(estimator, take_rows(*X_, rows), take_rows(*y_, rows), weights_of(rows)); });
  }

  [[nodiscard]] Predictions predict(const auto& estimator, const auto& model, std::span<const Index> rows) const {
    return explained(estimator, [&] { return model.predict(take_rows(*X_, rows)); });
  }

  [[nodiscard]] Scores score(const Predictions& predictions, std::span<const Index> rows) const {
    const auto truth = take_rows(*y_, rows);
    const auto weights = weights_of(rows);
    const Residuals residuals(arguments_.data().who, truth, predictions, weights);
    return {residuals.mean_square(), residuals.mean_magnitude(), residuals.r2()};
  }

  /// Calls visit(model, training rows) for each fold. `train_on` may thin out the training rows.
  template <class Estimator>
  [[nodiscard]] CrossValidation<Predictions> run(const Estimator& estimator, ProgressMeter& meter, const auto& train_on,
                                                 const auto& visit) const {
    CrossValidation<Predictions> result;
    result.predictions.setConstant(arguments_.data().rows(), arguments_.data().targets(),
                                   std::numeric_limits<Scalar>::quiet_NaN());
    Rows tested;
    for (Index k = 0; k < folds_.size(); ++k) {
      const Rows training = train_on(folds_.training_rows(k));
      const std::span<const Index> rows = folds_.test_rows(k);
      const auto model = fit(estimator, training);
      const Predictions predictions = predict(estimator, model, rows);
      for (Index i = 0; i < predictions.rows(); ++i)
        result.predictions.row(rows[static_cast<std::size_t>(i)]) = predictions.row(i);
      result.folds.push_back(score(predictions, rows));
      tested.insert(tested.end(), rows.begin(), rows.end());
      visit(model, training);
      meter.advance();
    }
    result.pooled = score(take_rows(result.predictions, tested), tested);
    return result;
  }

  [[nodiscard]] CrossValidation<Predictions> run(const auto& estimator, ProgressMeter& meter) const {
    return run(estimator, meter, std::identity{}, [](const auto&...) {});
  }

 private:
  [[nodiscard]] auto weights_of(std::span<const Index> rows) const {
    if constexpr (std::same_as<WType, Unweighted>) {
      return Unweighted{};
    } else {
      return take_rows(mapped(arguments_.data().weights.values).col(0), rows);
    }
  }

  /// A bad value is reported at its place in a fold's copy, so a fit of all rows is given the chance to report it
  /// first.
  [[nodiscard]] auto explained([[maybe_unused]] const auto& estimator, const auto& call) const {
#ifdef __cpp_exceptions
    try {
      return call();
    } catch (const DataError& error) {
      (void)fit(estimator);
      fail<DataError>(arguments_.data().who, error.what(), " (rows are counted within a fold)");
    }
#else
    return call();
#endif
  }

  const XType* X_;
  const YType* y_;
  const WType* weights_;
  ArgumentsFor<XType> arguments_;
  Folds folds_;
};

}  // namespace detail

/// Fits any estimator or pipeline on each fold's training rows alone, and scores it on the fold.
template <class Estimator, DenseOrSparse XType, Numbers YType, RowWeights WType = Unweighted>
[[nodiscard]] auto cross_validate(const Estimator& estimator, const XType& X, const YType& y,
                                  const Splitter& folds = KFold{}, const WType& weights = {},
                                  const Progress& progress = {}) {
  const detail::Trials trials("cross_validate", X, y, weights, folds);
  detail::ProgressMeter meter("cross_validate", progress, trials.folds().size());
  return trials.run(estimator, meter);
}

}  // namespace linreg
