#pragma once

// What inference needs to know of a least-squares fit, and the proof that it is the fit of this data.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string_view>
#include <tuple>
#include <utility>

#include "linreg/inference/distributions.hpp"
#include "linreg/moments/moments.hpp"
#include "linreg/solvers/orthonormal_basis.hpp"
#include "linreg/solvers/stored_rows.hpp"

namespace linreg::detail {

/// Squares are weighted means, in the units of the sums.
struct FitFacts {
  OrthonormalBasis basis;
  Vector<double> parameters;  ///< The intercept and the slopes, in the caller's units.
  Vector<double> slopes;      ///< In the units of the sums.
  Vector<double> variances;   ///< Of the features, and then of the target; about 0 without an intercept.
  double rows = 0;
  double weight = 0;  ///< In units of 2^weight_exponent.
  int weight_exponent = 0;
  double log_weights = 0;  ///< Their sum.
  double residual_square = 0;

  [[nodiscard]] int unit() const { return basis.column(basis.features()).exponent; }
  [[nodiscard]] double target_square() const { return variances(basis.features()); }
};

inline const Provenance& least_squares_origin(std::string_view who, const FitReport& report) {
  if (!report.least_squares) {
    fail<SettingError>(who,
                       "the model was not fitted by LinearRegression; the standard errors of least squares do not hold "
                       "for a penalised, robust or given one");
  }
  return report.provenance;
}

/// Throws unless the model is the least-squares fit of the data that has these sums.
template <class Scalar, class Real>
void check_same_data(std::string_view who, const FitFacts& facts, const CentredSums<Real>& sums,
                     const Provenance& provenance) {
  const auto refuse = [&](std::string_view what) {
    fail<DataError>(who, "the model was fitted on other ", what, "; pass the same X, y and weights as to fit");
  };
  const Provenance here = provenance_of(sums, provenance.fit_intercept);
  const double tolerance = std::max(30 * promised_error<Scalar>, 100 * facts.basis.contraction());
  const auto differs = [&](double a, double b) { return std::abs(a - b) > tolerance * std::abs(a); };
  if (provenance.rows > 0 && provenance.rows != here.rows)
    refuse(join({"rows: ", provenance.rows, " of them, and not ", here.rows}));
  if (provenance.rows > 0 && differs(provenance.weight, here.weight)) refuse("weights");
  if (provenance.rows > 0 && differs(provenance.target_deviation, here.target_deviation))
    refuse("values of y or the weights");

  const Index p = facts.basis.features();
  const Vector<double> expected = facts.basis.to_parameters().lazyProduct(facts.basis.effects());
  const Vector<double> deviations = facts.variances.cwiseSqrt();
  const double size = facts.slopes.cwiseAbs().dot(deviations.head(p)) + deviations(p);
  if ((facts.slopes - expected.tail(p)).cwiseProduct(deviations.head(p)).norm() > tolerance * size)
    refuse("data or weights");
  double miss = facts.basis.column(p).mean.high - times_power_of_two(facts.parameters(0), -facts.unit());
  double terms = size + std::abs(miss);
  for (Index j = 0; j < p; ++j) {
    miss -= facts.slopes(j) * facts.basis.column(j).mean.high;
    terms += std::abs(facts.slopes(j) * facts.basis.column(j).mean.high);
  }
  if (std::abs(miss) > tolerance * size + 8 * epsilon<Scalar> * terms) refuse("data or weights");
}

/// The residual square comes from the sums, and is only as good as they are.
template <class Scalar, int Features, int Targets, class Real>
FitFacts facts_from_sums(std::string_view who, const LinearModel<Scalar, Features, Targets>& model,
                         const CentredSums<Real>& sums, OrthonormalBasis basis) {
  const Index p = sums.features;
  check_columns(who, "X", p, model.features());
  check_count(who, "the model's intercept", model.targets(), 1, "target that is summarised");
  FitFacts facts{std::move(basis),      Vector<double>(p + 1),          Vector<double>(p),
                 Vector<double>(p + 1), static_cast<double>(sums.rows), as<double>(sums.weight),
                 sums.weight_exponent};
  facts.parameters(0) = finite_list(who, "intercept", model.intercept())(0);
  for (Index j = 0; j <= p; ++j) facts.variances(j) = std::max(as<double>(sums.products(j, j) / sums.weight), 0.0);
  for (Index j = 0; j < p; ++j) {
    facts.parameters(j + 1) = model.coefficients()(j, 0);
    facts.slopes(j) = times_power_of_two(facts.parameters(j + 1), -facts.basis.exponent(j + 1, facts.unit()));
  }
  facts.residual_square = facts.basis.residual_square();
  check_same_data<Scalar>(who, facts, sums, model.report().provenance);
  return facts;
}

/// The rows that count, in orthonormal coordinates, with their residuals.
struct FitRows {
  Rows positions;
  Vector<double> weights;
  Matrix<double> coordinates;
  Vector<double> residuals;

  template <class Scalar>
  FitRows(const Dataset<Scalar>& data, const FitFacts& facts) {
    std::tie(positions, weights) = counted_rows(data);
    const double none = 0;
    coordinates = facts.basis.coordinates(data, positions, facts.slopes.size() > 0 ? facts.slopes.data() : &none);
    residuals = coordinates.col(facts.basis.size());
    coordinates.conservativeResize(Eigen::NoChange, facts.basis.size());
    // The model's slopes were rounded, and what that left in the residuals lies along the coordinates.
    residuals -= times<double>(coordinates,
                               transposed_times<double>(coordinates, weights.cwiseProduct(residuals)) / facts.weight);
  }

  /// The diagonal of the hat matrix. One that is 1 but for rounding is 1.
  [[nodiscard]] Vector<double> leverage() const {
    Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(weights.size());
    for (Index k = 0; k < coordinates.cols(); ++k) squares += coordinates.col(k).array().square();
    squares *= weights.array() / weights.sum();
    return (squares > 1 - 1e-11).select(1, squares);
  }
};

template <class Scalar, class Model>
FitFacts facts_from_data(const Model& model, const Dataset<Scalar>& data) {
  const auto cancels = [](const auto& sums, double residual_square, const Vector<double>& slopes) {
    return !sums.resolves(residual_square * as<double>(sums.weight), slopes, 1e-11);
  };
  const auto accept = [&](const auto& sums, const OrthonormalBasis& basis) {
    const Vector<double> fit = basis.to_parameters().lazyProduct(basis.effects());
    return !cancels(sums, basis.residual_square(), fit.tail(sums.features));
  };
  const auto use = [&](const auto& sums, OrthonormalBasis basis) {
    FitFacts facts = facts_from_sums(data.who, model, sums, std::move(basis));
    if (cancels(sums, facts.residual_square, facts.slopes)) {
      const FitRows rows(data, facts);
      facts.residual_square = rows.residuals.cwiseAbs2().dot(rows.weights) / facts.weight;
    }
    facts.log_weights = sum_of_logarithms(data.weights);
    return facts;
  };
  return with_basis(data, least_squares_origin(data.who, model.report()).fit_intercept, accept, use);
}

}  // namespace linreg::detail
