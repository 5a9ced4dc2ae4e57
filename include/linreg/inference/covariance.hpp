#pragma once

// The covariance of a fit's orthonormal coordinates, under each assumption about its errors.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/features/transformer.hpp"
#include "linreg/inference/fit_facts.hpp"
#include "linreg/selection/splitters.hpp"

namespace linreg {

/// What standard errors assume of the errors. The robust kinds are those of R's sandwich package.
enum class Covariance : std::uint8_t {
  classical,   ///< Independent, with a variance of sigma² / weight.
  hc0,         ///< Independent, with any variances (White).
  hc1,         ///< HC0 times n / (n - k).
  hc2,         ///< Squared residuals over 1 - leverage.
  hc3,         ///< Squared residuals over (1 - leverage)²: the usual choice for small samples.
  clustered,   ///< Independent between clusters; scaled by G / (G - 1) and (n - 1) / (n - k).
  newey_west,  ///< Correlated over a few rows, which are in time order: Bartlett weights and no prewhitening.
};

inline std::string_view to_string(Covariance kind) {
  constexpr std::array names{"classical", "HC0", "HC1", "HC2", "HC3", "clustered", "Newey-West"};
  return names.at(static_cast<std::size_t>(kind));
}

struct SummaryOptions {
  Covariance covariance = Covariance::classical;
  List clusters{};              ///< A label for each row, for clustered errors.
  std::optional<Index> lags{};  ///< For Newey-West; by default floor(4 (n / 100)^(2/9)).
  /// If true, a weight is how many times its row was seen. If false it is a precision, as in R's lm, and n counts rows.
  bool frequency_weights = false;
  Names names{};  ///< Of the columns of X.
};

namespace detail {

inline void check_options(std::string_view who, const SummaryOptions& options) {
  if (!options.clusters.empty() && options.covariance != Covariance::clustered) {
    fail<SettingError>(who, "clusters are given, but covariance is ", to_string(options.covariance),
                       "; set it to clustered");
  }
  if (options.lags && options.covariance != Covariance::newey_west) {
    fail<SettingError>(who, "lags is given, but covariance is ", to_string(options.covariance),
                       "; set it to newey_west");
  }
  check_non_negative(who, "lags", static_cast<double>(options.lags.value_or(0)));
  if (options.frequency_weights && options.covariance == Covariance::newey_west) {
    fail<SettingError>(who, "Newey-West needs each row to be one moment in time, so it cannot take frequency weights");
  }
}

/// The number of observations.
inline double observations_of(const FitFacts& facts, const SummaryOptions& options) {
  return options.frequency_weights ? times_power_of_two(facts.weight, facts.weight_exponent) : facts.rows;
}

/// Each covariance is the Gram matrix of some sums of scores, the rows' shares in the coordinates' error.
template <std::same_as<double> Word = double>
class Sandwich {
 public:
  Sandwich(const FitFacts& facts, FitRows rows, const SummaryOptions& options)
      : n_(observations_of(facts, options)),
        residual_df_(n_ - static_cast<double>(facts.basis.size())),
        leverage_(rows.leverage()),
        copies_(options.frequency_weights ? Vector<Word>(rows.weights * power_of_two(facts.weight_exponent))
                                          : Vector<Word>::Ones(leverage_.size())),
        positions_(std::move(rows.positions)),
        scores_(std::move(rows.coordinates)) {
    const Vector<Word> shares = rows.weights.cwiseProduct(rows.residuals) / facts.weight;
    scores_.array().colwise() *= shares.array();
  }

  [[nodiscard]] Matrix<Word> covariance(std::string_view who, const SummaryOptions& options, Index all_rows) const {
    if (options.covariance == Covariance::clustered) return clustered(who, options.clusters, all_rows);
    if (options.covariance == Covariance::newey_west) {
      return newey_west(who, options.lags.value_or(static_cast<Index>(4 * std::pow(n_ / 100, 2.0 / 9))));
    }
    const bool adjusts = options.covariance == Covariance::hc2 || options.covariance == Covariance::hc3;
    Vector<Word> weights = copies_.cwiseInverse();
    for (Index i = 0; adjusts && i < weights.size(); ++i) {
      const double slack = 1 - leverage_(i) / copies_(i);
      if (slack <= 0) {
        fail<DataError>(who, "row ", positions_[static_cast<std::size_t>(i)], " has leverage 1, so ",
                        to_string(options.covariance), " is undefined; use HC1, or drop the row");
      }
      weights(i) /= options.covariance == Covariance::hc2 ? slack : square(slack);
    }
    return gram_of(scores_, weights) * (options.covariance == Covariance::hc1 ? n_ / residual_df_ : 1);
  }

 private:
  [[nodiscard]] Matrix<Word> clustered(std::string_view who, const List& labels, Index all_rows) const {
    const std::vector<Index> clusters = number_labels(who, "clusters", labels, {all_rows, positions_});
    const Index count = std::ranges::max(clusters) + 1;
    if (count < 2) fail<SettingError>(who, "every row is in one cluster; at least two are needed");
    Matrix<Word> sums = Matrix<Word>::Zero(count, scores_.cols());
    for (Index k = 0; k < scores_.cols(); ++k) {
      Index i = 0;
      for (const Index cluster : clusters) sums(cluster, k) += scores_(i++, k);
    }
    return gram_of(sums) * (static_cast<double>(count) / static_cast<double>(count - 1) * (n_ - 1) / residual_df_);
  }

  /// Two scores that are l rows apart share lags + 1 - l windows of lags + 1 rows: those are Bartlett's weights.
  [[nodiscard]] Matrix<Word> newey_west(std::string_view who, Index lags) const {
    const Index n = scores_.rows();
    if (lags >= n) fail<SettingError>(who, "lags is ", lags, "; it must be below the ", n, " rows");
    Matrix<Word> windows(n + lags, scores_.cols());
    for (Index k = 0; k < scores_.cols(); ++k) {
      Doubled sum{};
      for (Index i = 0; i < n + lags; ++i) {
        sum = sum + exact_sum(i < n ? scores_(i, k) : 0, i > lags ? -scores_(i - lags - 1, k) : 0);
        windows(i, k) = sum.high;
      }
    }
    return gram_of(windows) / static_cast<double>(lags + 1);
  }

  double n_;
  double residual_df_;
  Vector<Word> leverage_;
  Vector<Word> copies_;  ///< The observations that each row stands for.
  Rows positions_;
  Matrix<Word> scores_;
};

}  // namespace detail
}  // namespace linreg
