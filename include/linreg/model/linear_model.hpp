#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <type_traits>
#include <utility>

#include "linreg/core/checks.hpp"
#include "linreg/core/input.hpp"
#include "linreg/core/status.hpp"
#include "linreg/model/fit_report.hpp"
#include "linreg/model/prediction.hpp"
#include "linreg/moments/sparse_dataset.hpp"

namespace linreg {

/// y = X coefficients + intercept. A model never changes, so threads may share it.
template <std::floating_point Scalar = double, int Features = Eigen::Dynamic, int Targets = 1>
class LinearModel {
 public:
  /// A row for each feature and a column for each target.
  using Coefficients = Eigen::Matrix<Scalar, Features, Targets>;
  /// One value for each target: a plain number if there is only one.
  using Values = std::conditional_t<Targets == 1, Scalar, Eigen::Matrix<Scalar, 1, Targets>>;
  using Predictions = Eigen::Matrix<Scalar, Eigen::Dynamic, Targets>;

  /// A model with the given coefficients. A plain number is the slope of a line.
  template <Sample CType = detail::Braced, Sample IType = detail::Braced>
  LinearModel(const CType& coefficients, const IType& intercept, const FitReport& report = {}) : report_(report) {
    const detail::Input<Scalar> slopes(name, coefficients);
    const detail::Input<Scalar> offsets(name, intercept);
    const detail::View<Scalar> w = Targets == 1 ? slopes.column() : slopes.view();
    const detail::View<Scalar> b = offsets.column();
    if (Features != Eigen::Dynamic) detail::check_count(name, "coefficients", w.rows, Features, "feature");
    if (Targets != Eigen::Dynamic) detail::check_columns(name, "coefficients", w.columns, Targets);
    detail::check_count(name, "intercept", b.rows * b.columns, w.columns, "target");
    if (b.rows > 0) detail::check_columns(name, "intercept", b.columns, 1);
    detail::check_finite(name, "coefficients", w);
    detail::check_finite(name, "intercept", b);
    coefficients_ = detail::mapped(w);
    intercepts_ = detail::mapped(b.transposed());
  }

  /// For solvers, which have checked what they pass.
  LinearModel(detail::Checked /*tag*/, detail::View<double> coefficients, detail::View<double> intercepts,
              const FitReport& report)
      : coefficients_(detail::mapped(coefficients).template cast<Scalar>()),
        intercepts_(detail::mapped(intercepts).template cast<Scalar>()),
        report_(report) {}

  [[nodiscard]] const Coefficients& coefficients() const& { return coefficients_; }
  [[nodiscard]] Coefficients coefficients() && { return std::move(coefficients_); }

  [[nodiscard]] Values intercept() const { return values(intercepts_); }

  [[nodiscard]] const FitReport& report() const& { return report_; }
  [[nodiscard]] FitReport report() && { return report_; }

  [[nodiscard]] Index features() const { return coefficients_.rows(); }
  [[nodiscard]] Index targets() const { return coefficients_.cols(); }

  /// A prediction for each row of X.
  template <FeatureTable XType = detail::Braced>
  [[nodiscard]] Predictions predict(const XType& X) const {
    const detail::Arguments<Scalar> arguments("predict", X);
    Predictions predictions(arguments.data().rows(), targets());
    predict_into<XType>(arguments.data(), detail::strided(predictions));
    return predictions;
  }

  template <Sparse XType>
  [[nodiscard]] Predictions predict(const XType& X) const {
    detail::check_columns("predict", "X", X.cols(), features());
    Predictions predictions = X.template cast<Scalar>() * coefficients_;
    predictions.rowwise() += intercepts_;
    if (std::all_of(predictions.data(), predictions.data() + predictions.size(), detail::is_finite)) return predictions;
    detail::fail_prediction(detail::SparseArguments<Scalar>("predict", X, Unweighted{}, Unweighted{}).data());
  }

  /// Writes the predictions into the caller's Eigen object, vector or span, which must have their shape.
  template <FeatureTable XType, detail::Writable<Scalar> Out>
  void predict(const XType& X, Out&& out) const {  // NOLINT(*-missing-std-forward): it binds blocks and spans.
    const detail::Arguments<Scalar> arguments("predict", X);
    const detail::Strided<Scalar> target = detail::strided(out);
    predict_into<XType>(arguments.data(), targets() == 1 && target.rows == 1 ? target.transposed() : target);
  }

  /// The prediction for one sample: a row, column or list of its features, or a plain number if there is only one.
  /// It allocates nothing, unless the number of targets is dynamic.
  template <Sample XType = detail::Braced>
  [[nodiscard]] Values predict_one(const XType& x) const {
    const Result<Values> prediction = try_predict_one(x);
    if (!prediction) fail_on_sample(x);
    return *prediction;
  }

  /// The same, with a status in place of an exception.
  template <Sample XType = detail::Braced>
  [[nodiscard]] Result<Values> try_predict_one(const XType& x) const {
    if (detail::sample_size(x) != features()) return Status::wrong_shape;
    const auto sample = detail::sample_of<Scalar>(x);
    Intercepts result = intercepts_;
    for (Index t = 0; t < targets(); ++t) {
      Scalar sum = 0;
      for (Index j = 0; j < features(); ++j) sum += sample(j) * coefficients_(j, t);
      result(t) += sum;
      if (!detail::is_finite(result(t))) return Status::not_finite;
    }
    return values(result);
  }

  static constexpr bool reads_plans = true;

 private:
  using Intercepts = Eigen::Matrix<Scalar, 1, Targets>;
  static constexpr const char* name = "LinearModel";

  static Values values(const Intercepts& row) {
    if constexpr (Targets == 1) {
      return row(0);
    } else {
      return row;
    }
  }

  template <class XType>
  [[noreturn]] void fail_on_sample(const XType& x) const {
    detail::check_sample_size("predict_one", "x", detail::sample_size(x), features(), "feature");
    const detail::Input<Scalar> sample("predict_one", x);
    detail::check_finite("predict_one", "x", sample.column());
    detail::fail_prediction(detail::Dataset<Scalar>{"predict_one", sample.view()});
  }

  template <class XType>
  void predict_into(const detail::Dataset<Scalar>& data, detail::Strided<Scalar> out) const {
    if (data.rows() > 0) detail::check_columns(data.who, "X", data.features(), features());
    detail::check_same_rows(data.who, "out", out.rows, "X", data.rows());
    detail::check_columns(data.who, "out", out.columns, targets());
    using Word = std::conditional_t<Numbers<XType>, Scalar, double>;
    const auto& factors = coefficients_.template cast<Word>().eval();
    const bool aliased = detail::overlap<Scalar>(data.X, out);
    Matrix<Scalar> apart(aliased ? out.rows : 0, out.columns);
    detail::predict_rows<Word>(data, detail::strided(factors), intercepts_.data(),
                               aliased ? detail::strided(apart) : out);
    detail::copy_values(detail::strided(apart), out);
  }

  Coefficients coefficients_;
  Intercepts intercepts_;
  FitReport report_;
};

template <Sample CType, detail::Number IType>
LinearModel(const CType&, const IType&) -> LinearModel<detail::ScalarOf<CType>>;

/// The model that fitting these types of X and y gives.
template <class XType, class YType>
using ModelFor = LinearModel<detail::ScalarOf<XType>, Eigen::Dynamic, detail::targets_of<YType>>;

}  // namespace linreg
