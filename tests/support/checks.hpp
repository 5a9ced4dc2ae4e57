#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string>

#include "linreg/linreg.hpp"

namespace linreg::test {

using Eigen::MatrixXd;
using Eigen::VectorXd;

template <class Scalar>
using RowMajor = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Made from their bits, so that they exist under -ffast-math too.
inline double not_a_number() { return detail::pinned(std::bit_cast<double>(detail::infinity_bits | 1ULL << 51U)); }
inline double infinite() { return detail::pinned(std::bit_cast<double>(detail::infinity_bits)); }

inline VectorXd column(std::initializer_list<double> values) {
  return Eigen::Map<const VectorXd>(values.begin(), std::ssize(values));
}

inline MatrixXd columns(std::initializer_list<VectorXd> list) {
  MatrixXd matrix(list.begin()->size(), std::ssize(list));
  Index j = 0;
  for (const VectorXd& values : list) matrix.col(j++) = values;
  return matrix;
}

/// Equal to a relative tolerance.
inline doctest::Approx near(double expected, double tolerance = 1e-9) {
  return doctest::Approx(expected).epsilon(tolerance).scale(0);
}

/// The largest difference, over the largest expected magnitude.
inline double distance(const MatrixXd& actual, const MatrixXd& expected) {
  REQUIRE(actual.rows() == expected.rows());
  REQUIRE(actual.cols() == expected.cols());
  const double difference = (actual - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  return difference == 0 ? 0 : difference / expected.cwiseAbs().maxCoeff();
}

/// The intercept, then the coefficients.
template <class Model>
VectorXd parameters(const Model& model) {
  VectorXd all(model.coefficients().size() + 1);
  all(0) = model.intercept();
  for (Index j = 1; j < all.size(); ++j) all(j) = model.coefficients()(j - 1);
  return all;
}

/// The distance between the slopes of two sets of parameters in the norm of the promise: times their columns' sizes.
inline double scaled_distance(const VectorXd& actual, const VectorXd& expected, const MatrixXd& X) {
  const VectorXd sizes = (X.rowwise() - X.colwise().mean()).colwise().lpNorm<1>();
  return distance(actual.tail(X.cols()).cwiseProduct(sizes), expected.tail(X.cols()).cwiseProduct(sizes));
}

/// Checks each value against its own size; an expected 0 must be exact.
inline void check_each(const MatrixXd& actual, const MatrixXd& expected, double tolerance = 1e-9) {
  REQUIRE(actual.size() == expected.size());
  for (Index k = 0; k < actual.size(); ++k) {
    INFO("entry ", k, " is ", actual(k), ", not ", expected(k));
    CHECK(std::abs(actual(k) - expected(k)) <= tolerance * std::abs(expected(k)));
  }
}

/// Runs a check under each instruction set that the CPU has.
template <class Check>
void on_each_target(const Check& check) {
  struct Restore {  // NOLINT(*-special-member-functions)
    ~Restore() { limit_instruction_set(InstructionSet::avx512); }
  } const restore;
  for (const InstructionSet set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    if (set > best_instruction_set()) continue;
    limit_instruction_set(set);
    INFO("instruction set: ", std::string(to_string(set)));
    check();
  }
}

/// The result of a call with this many threads.
template <class Call>
auto with_threads([[maybe_unused]] int count, const Call& call) {
#ifdef _OPENMP
  const int before = omp_get_max_threads();
  omp_set_num_threads(count);
  auto result = call();
  omp_set_num_threads(before);
  return result;
#else
  return call();
#endif
}

}  // namespace linreg::test

/// The expression throws this kind of error, with these words in its message.
#define CHECK_FAILS(expression, Kind, words) CHECK_THROWS_WITH_AS((void)(expression), doctest::Contains(words), Kind)
