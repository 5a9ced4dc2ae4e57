#include <numeric>

#include "support/exact.hpp"
#include "support/problems.hpp"

namespace linreg::test {

TEST_CASE("doubled arithmetic agrees with quadruple precision to 2^-102") {
  using detail::Doubled;
  const auto exact = [](const Doubled& value) { return Quad{value.high} + Quad{value.low}; };
  const auto error = [&](const Doubled& actual, Quad expected, Quad size) {
    return std::abs(static_cast<double>((exact(actual) - expected) / size));
  };
  Random random(1);
  double worst = 0;
  for (int trial = 0; trial < 10000; ++trial) {
    const Doubled a = detail::exact_sum(2 + random.uniform(), 1e-16 * random.uniform());
    const Doubled b = detail::exact_sum(2 + random.uniform(), 1e-16 * random.uniform());
    const Doubled root = detail::square_root(a);
    worst = std::max({worst, error(a + b, exact(a) + exact(b), 4), error(a - b, exact(a) - exact(b), 4),
                      error(a * b, exact(a) * exact(b), exact(a) * exact(b)),
                      error(a / b, exact(a) / exact(b), exact(a) / exact(b)),
                      error(a, exact(root) * exact(root), 2 * exact(a))});
  }
  CHECK(worst < 0x1p-102);
}

TEST_CASE("a buffer keeps its values through copies and moves, inline or not") {
  for (const Index size : {0, 3, 12, 13, 500}) {
    detail::Buffer<Index> original(size);
    std::iota(original.begin(), original.end(), 0);
    detail::Buffer<Index> copy(1, 7);
    copy = original;
    const detail::Buffer<Index> moved = std::move(original);
    REQUIRE(moved.size() == size);
    CHECK(std::ranges::equal(copy, moved));
    CHECK(std::accumulate(moved.begin(), moved.end(), Index{0}) == size * (size - 1) / 2);
  }
}

}  // namespace linreg::test
