// Every rank runs every test.

#include "linreg/mpi.hpp"
#include "support/exact.hpp"
#include "support/problems.hpp"

namespace linreg::test {
namespace {

struct MpiLifetime {  // NOLINT(*-special-member-functions)
  MpiLifetime() { MPI_Init(nullptr, nullptr); }
  ~MpiLifetime() { MPI_Finalize(); }
} const lifetime;

struct World {
  int rank = 0;
  int size = 0;

  World() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }

  [[nodiscard]] bool last() const { return rank == size - 1; }

  /// The rows that fall to this rank, if each goes to a random one.
  [[nodiscard]] Rows shard(Index n, Random& random) const {
    const Index used = 1 + random.below(size);
    Rows rows;
    for (Index i = 0; i < n; ++i) {
      if (size - 1 - random.below(used) == rank) rows.push_back(i);
    }
    return rows;
  }
};

bool same_on_all_ranks(const VectorXd& values) {
  VectorXd first = values;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return first == values;
}

}  // namespace

TEST_CASE("any split among ranks gives the single fit, the same on each") {
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const MatrixXd X = random.ill_conditioned(200, 4, 1e7).array() + 5;
    const VectorXd y = random.vector(200);
    const VectorXd weights = random.counts(200);
    const Rows rows = World().shard(200, random);
    const auto seen = all_reduce(MPI_COMM_WORLD, take_rows(X, rows), take_rows(y, rows), take_rows(weights, rows));
    CHECK(seen.rows() == (weights.array() > 0).count());
    CHECK(seen.log_weights() == near(weights.cwiseMax(1).array().log().sum()));
    check_each(parameters(LinearRegression{}.fit(seen)), exact_ridge(X, y, weights, 0, true), 1e-13);
    CHECK(same_on_all_ranks(parameters(LinearRegression{}.fit(seen))));
  }
}

TEST_CASE("shards of 2, 0 and 4 rows") {
  const World world;
  const SixPoints points;
  Moments<float, 1> own;
  if (world.rank == 0) own.add(points.x.head(2), points.y.head(2));
  if (world.last()) own.add(points.x.tail(4), points.y.tail(4));
  CHECK(Ridge{6}.fit(all_reduce(MPI_COMM_WORLD, own)).coefficients()(0) == near(0.9787234043, 1e-7));

  const MatrixXd X = world.last() ? MatrixXd(points.x) : MatrixXd();
  CHECK(Ridge{6}.fit(all_reduce(MPI_COMM_WORLD, X, points.y.head(X.rows()))).coefficients()(0) == near(0.9787234043));
}

TEST_CASE("folds reduce, for cross-validation") {
  const Problem problem = noisy_problem(2, 300, 5);
  Random random(3);
  FoldMoments<double> own(5, 3);
  for (const Index i : World().shard(300, random)) own[i % 3].add(problem.X.row(i), problem.y(i));
  const auto tuned = LassoCV{}.fit(all_reduce(MPI_COMM_WORLD, own));
  const FoldNumbers folds{VectorXd::NullaryExpr(300, [](Index i) { return static_cast<double>(i % 3); })};
  CHECK(distance(parameters(tuned), parameters(LassoCV{.folds = folds}.fit(problem.X, problem.y))) < 1e-10);
  CHECK(same_on_all_ranks(parameters(tuned)));
}

TEST_CASE("one rank's fault is raised on all") {
  const World world;
  SixPoints points;
  if (world.last()) points.x(4) = not_a_number();
  const std::string message = "rank " + std::to_string(world.size - 1) + ": Moments: X(4, 0) is NaN";
  CHECK_FAILS(all_reduce(MPI_COMM_WORLD, points.x, points.y), DataError, message.c_str());
  CHECK_FAILS(on_every_rank(MPI_COMM_WORLD, [&] { return std::stoi(world.last() ? "x" : "1"); }), Error, "stoi");
  CHECK_FAILS(all_reduce(MPI_COMM_WORLD, MatrixXd(), VectorXd()), ShapeError, "no rank has any rows");
  if (world.size == 1) return;
  CHECK_FAILS(all_reduce(MPI_COMM_WORLD, Moments<double>(world.last() ? 3 : 2)), ShapeError,
              "2 features and another has 3");
  CHECK_FAILS(all_reduce(MPI_COMM_WORLD, FoldMoments<double>(1, world.last() ? 3 : 2)), ShapeError, "2 folds");
}

}  // namespace linreg::test
