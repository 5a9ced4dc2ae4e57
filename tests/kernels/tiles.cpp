#include <vector>

#include "support/exact.hpp"
#include "support/problems.hpp"

namespace linreg::test {
namespace {

using detail::Doubled;
using detail::Tile;
using detail::TileBuffer;

template <class Real>
Quad exactly(const Real& value) {
  const auto pair = detail::as<Doubled>(value);
  return Quad{pair.high} + Quad{pair.low};
}

template <class Real>
Tile<Real> random_tile(TileBuffer<Real>& storage, Index rows, Random& random) {
  const Tile<Real> tile = storage.tile(rows);
  for (Index j = 0; j < tile.columns; ++j) {
    for (Index i = 0; i < tile.rows; ++i) {
      tile.set(i, j, detail::as<Real>(detail::exact_sum(random.uniform(), 1e-17 * random.uniform())));
    }
  }
  return tile;
}

/// How far a sum is from the product of two columns, relative to their norms.
template <class Real, class Total>
double product_error(const Total& actual, const Tile<Real>& a, Index i, const Tile<Real>& b, Index j) {
  Quad product = 0;
  double a_squares = 0;
  double b_squares = 0;
  for (Index row = 0; row < a.rows; ++row) {
    product += exactly(a.get(row, i)) * exactly(b.get(row, j));
    a_squares += detail::square(detail::as<double>(a.get(row, i)));
    b_squares += detail::square(detail::as<double>(b.get(row, j)));
  }
  return std::abs(static_cast<double>(exactly(actual) - product)) / std::sqrt(a_squares * b_squares);
}

/// Copies the last rows of a view that ends where its allocation does, and counts the wrong cells.
template <class Scalar, class Word>
Index count_bad_copies(Index rows, Index width, Index offset, Index row_step, Index column_step) {
  std::vector<Scalar> memory(static_cast<std::size_t>(offset + (rows - 1) * row_step + (width - 1) * column_step + 1));
  for (std::size_t k = 0; k < memory.size(); ++k) memory[k] = static_cast<Scalar>(k + 1);
  const detail::View<Scalar> view{memory.data() + offset, rows, width, row_step, column_step};
  TileBuffer<Word> storage(rows, width);
  const Tile<Word> tile = detail::borrow_tile(view, 0, storage.tile(rows));
  Index bad = 0;
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i < tile.rows; ++i) bad += tile.get(i, j) != (i < rows ? view(i, j) : 0) ? 1 : 0;
  }
  return bad;
}

}  // namespace

TEST_CASE_TEMPLATE("a tile holds the same rows from every layout, length and alignment", Types, std::pair<float, float>,
                   std::pair<float, double>, std::pair<double, double>) {
  on_each_target([] {
    const auto count_bad = count_bad_copies<typename Types::first_type, typename Types::second_type>;
    Index bad = 0;
    for (Index rows = 1; rows <= 50; ++rows) {
      for (Index width = 1; width <= 18; ++width) {
        for (Index offset = 0; offset < 16; ++offset) {
          bad += count_bad(rows, width, offset, 1, rows + offset) + count_bad(rows, width, offset, width + offset, 1) +
                 count_bad(rows, width, offset, 2, 2 * rows);
        }
      }
    }
    CHECK(bad == 0);
  });
}

TEST_CASE_TEMPLATE("the Gram kernel adds each product once, within its stated roundoff", Real, float, double, Doubled) {
  on_each_target([] {
    Random random(2);
    for (const Index width : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 14, 23, 401, 452}) {
      const Index rows = std::min(width > 100 ? 16 : 16 * width, detail::gram_tiling<Real>(1000, 1000).height);
      TileBuffer<Real> storage(rows, width);
      const Tile<Real> tile = random_tile(storage, rows, random);
      // Tiles with no low parts have a kernel of their own; one low part is enough to rule that out.
      for (Index j = 0; detail::is_doubled<Real> && width % 3 > 0 && j < width + 1 - width % 3; ++j)
        std::fill_n(tile.column(j) + tile.low_plane, tile.rows, 0);
      detail::Grid<detail::TotalOf<Real>> sums(width, width);
      detail::add_gram(tile, {sums.column(0), width});
      double worst = 0;
      for (Index j = 0; j < width; ++j) {
        for (Index i = j; i < width; ++i) worst = std::max(worst, product_error(sums(i, j), tile, i, tile, j));
        for (Index i = 0; i < j; ++i) worst = std::max(worst, std::abs(detail::as<double>(sums(i, j))));
      }
      CAPTURE(width);
      CHECK(worst < detail::kernel_roundoff<Real>);
    }
  });
}

TEST_CASE_TEMPLATE("products with a vector are right from both sides", Real, float, double, Doubled) {
  on_each_target([] {
    Random random(3);
    for (Index width = 1; width <= 14; ++width) {
      const Index rows = 16 * width;
      TileBuffer<Real> storage(rows, width + 1);
      const Tile<Real> all = random_tile(storage, rows, random);
      const Tile<Real> tile = all.middle_columns(0, width);
      const Tile<Real> out = all.middle_columns(width, 1);
      const detail::Buffer<Real> factors(width, detail::as<Real>(0.375));
      detail::combine_columns(tile, factors.data(), detail::as<Real>(2.0), out);
      double worst = 0;
      for (Index i = 0; i < rows; ++i) {
        Quad expected = 2;
        for (Index j = 0; j < width; ++j) expected += exactly(tile.get(i, j)) * Quad{0.375};
        worst = std::max(worst, std::abs(static_cast<double>(exactly(out.get(i, 0)) - expected)) / 4);
      }
      detail::Buffer<detail::TotalOf<Real>> sums(width, {});
      detail::add_column_products(tile, out, sums.data());
      for (Index j = 0; j < width; ++j) worst = std::max(worst, product_error(sums[j], tile, j, out, 0));
      CHECK(worst < detail::kernel_roundoff<Real>);
    }
  });
}

TEST_CASE_TEMPLATE("fits and predictions agree with the oracle at every tail length and offset", Scalar, float,
                   double) {
  const Problem problem = noisy_problem(4, 60, 3);
  const Matrix<Scalar> X = problem.X.cast<Scalar>();
  const Vector<Scalar> y = problem.y.cast<Scalar>();
  const Vector<Scalar> weights = (Random(4).counts(60).array() + 1).cast<Scalar>();
  on_each_target([&] {
    double worst = 0;
    for (Index first = 0; first < 16; ++first) {
      for (Index n = 8; n <= 41; ++n) {
        const auto model =
            LinearRegression{}.fit(X.middleRows(first, n), y.segment(first, n), weights.segment(first, n));
        const MatrixXd rows = X.middleRows(first, n).template cast<double>();
        const VectorXd exact = exact_ridge(rows, y.segment(first, n).template cast<double>(),
                                           weights.segment(first, n).template cast<double>(), 0, true);
        const VectorXd predicted = model.predict(X.middleRows(first, n)).template cast<double>();
        worst = std::max({worst, distance(parameters(model), exact),
                          distance(predicted, (rows * exact.tail(3)).array() + exact(0)) / 4});
      }
    }
    CHECK(worst < detail::epsilon<Scalar>);
  });
}

}  // namespace linreg::test
