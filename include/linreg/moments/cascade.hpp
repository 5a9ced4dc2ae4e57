#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "linreg/moments/centred_sums.hpp"

namespace linreg::detail {

/// A running total of CentredSums. Each level takes a few parts and then carries into the next, so that error grows
/// with the logarithm of their number.
template <class Real, Index Room>
class Cascade {
 public:
  using Sums = CentredSums<Real, Room>;

  /// The sums that the next part is to be added to. Call `carry` once it has been.
  Sums& lowest(Index features, Index targets) {
    if (used_ == 0) open(Sums::none(features, targets));
    return level(0).sums;
  }

  void carry() {
    for (Index k = 0; k + 1 < most_levels && ++level(k).parts >= parts_per_level; ++k) {
      Sums full = std::exchange(level(k), {Sums::none(level(k).sums.features, level(k).sums.targets())}).sums;
      if (k + 1 == used_) return open(std::move(full));
      level(k + 1).sums += std::move(full);
    }
  }

  void add(Sums&& part) {
    if (used_ == 0) return open(std::move(part));
    level(0).sums += std::move(part);
    carry();
  }

  /// Leaves the total in one level, and returns it. There is some part.
  Sums& collapse() {
    while (used_ > 1) level(0).sums += std::move(level(--used_).sums);
    level(0).parts = 0;
    return level(0).sums;
  }

  [[nodiscard]] std::int64_t rows() const {
    std::int64_t count = 0;
    for (Index k = 0; k < used_; ++k) count += level(k).sums.rows;
    return count;
  }

  [[nodiscard]] Sums total(Index features, Index targets) const {
    Sums sums = used_ == 0 ? Sums::none(features, targets) : level(0).sums;
    for (Index k = 1; k < used_; ++k) sums += level(k).sums;
    return sums;
  }

  /// The total at another precision. A lone part is not copied first.
  template <class To>
  [[nodiscard]] CentredSums<To> converted(Index features, Index targets) const {
    return used_ == 1 ? level(0).sums.template converted<To>() : total(features, targets).template converted<To>();
  }

 private:
  struct Level {
    Sums sums;
    int parts = 0;
  };
  static constexpr int parts_per_level = 32;

  /// The top level takes any number of parts: with a fixed size, a thousand for each billion rows added singly.
  static constexpr Index most_levels = Room == any_size ? 13 : 5;

  using Upper =
      std::conditional_t<Room == any_size, std::vector<Level>, std::array<Level, std::size_t{most_levels - 1}>>;

  // NOLINTBEGIN(*-optional-access): the first `used_` levels are open.
  [[nodiscard]] Level& level(Index k) { return k == 0 ? lowest_ : upper_->data()[k - 1]; }
  [[nodiscard]] const Level& level(Index k) const { return k == 0 ? lowest_ : upper_->data()[k - 1]; }

  void open(Sums&& sums) {
    if (used_ == 1 && !upper_) upper_ = Upper();
    if constexpr (Room == any_size) {
      if (used_ > 0) upper_->resize(static_cast<std::size_t>(used_));
    }
    level(used_).sums = std::move(sums);
    level(used_++).parts = 0;
  }
  // NOLINTEND(*-optional-access)

  Level lowest_;
  std::optional<Upper> upper_;  ///< Not even cleared until it is needed.
  Index used_ = 0;
};

}  // namespace linreg::detail
