#pragma once

// Models along a range of penalties.

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/callback.hpp"
#include "linreg/core/list.hpp"

namespace linreg {

/// Alphas that fall evenly in logarithm from a top that the data sets. For a lasso that is the least alpha at which
/// every penalised coefficient is 0.
struct AlphaGrid {
  Index count = 100;
  double ratio = 0;  ///< The last alpha over the first. If 0, it is 1e-3 for a lasso; ridge takes it from the data.
};

/// The alphas of a path: a list, or an AlphaGrid.
class Alphas {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Alphas(const AlphaGrid& grid = {}) : grid_(grid) {}
  Alphas(std::initializer_list<double> values) : given_(true), values_(values) {}
  template <Numbers T>
  Alphas(const T& values) : given_(true), values_(List(values)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] Index size() const { return given_ ? std::ssize(values_) : grid_.count; }

  void check(std::string_view who) const {
    if (size() < 1) detail::fail<SettingError>(who, "alphas has ", size(), " values; at least one is needed");
    detail::check_setting(grid_.ratio >= 0 && grid_.ratio <= 1, who, "the grid's ratio", grid_.ratio, "from 0 to 1");
    for (Index k = 0; k < std::ssize(values_); ++k)
      detail::check_non_negative(who, detail::join({"alphas(", k, ")"}), values_(k));
  }

  /// Turns a grid into a list, for which ends() gives the top and the default bottom.
  void settle(detail::Callback<std::pair<double, double>()> ends) {
    if (std::exchange(given_, true)) return;
    const auto [top, bottom] = ends();
    const double ratio = grid_.ratio > 0 ? grid_.ratio : bottom / top;
    const auto last = static_cast<double>(std::max(grid_.count - 1, Index{1}));
    for (Index k = 0; k < grid_.count; ++k) values_.push_back(top * std::pow(ratio, static_cast<double>(k) / last));
  }

  /// The values, once settled.
  [[nodiscard]] const List& list() const { return values_; }

 private:
  bool given_ = false;
  List values_;
  AlphaGrid grid_;
};

/// One model for each alpha, in the order of the alphas.
template <class Model>
class Path {
 public:
  Path(List alphas, std::vector<Model> models) : alphas_(std::move(alphas)), models_(std::move(models)) {}

  [[nodiscard]] Index size() const { return std::ssize(models_); }
  [[nodiscard]] const List& alphas() const& { return alphas_; }
  [[nodiscard]] List alphas() && { return std::move(alphas_); }

  [[nodiscard]] const Model& operator[](std::integral auto k) const& { return models_[static_cast<std::size_t>(k)]; }
  [[nodiscard]] Model operator[](std::integral auto k) && { return std::move(models_[static_cast<std::size_t>(k)]); }
  [[nodiscard]] auto begin() const { return models_.begin(); }
  [[nodiscard]] auto end() const { return models_.end(); }

 private:
  List alphas_;
  std::vector<Model> models_;
};

namespace detail {

/// The positions of the alphas, from the largest down.
inline std::vector<Index> falling_order(const List& alphas) {
  std::vector<Index> order(alphas.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index k) { return std::pair(-alphas(k), k); });
  return order;
}

}  // namespace detail
}  // namespace linreg
