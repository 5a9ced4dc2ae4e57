// Each rank streams its own rows, and all end with the same model. Run it with `mpirun -n 4 cluster_fit`.

#include <iostream>
#include <linreg/linreg.hpp>
#include <linreg/mpi.hpp>

#include "../sample_data.hpp"

int main(int argc, char** argv) {
  using namespace linreg;
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  int status = 0;
  try {
    const Moments<double> own = on_every_rank(MPI_COMM_WORLD, [&] {
      std::mt19937_64 engine(static_cast<unsigned>(rank));
      Moments<double> shard(3);
      for (int batch = 0; batch < 10; ++batch) {
        const Eigen::MatrixXd X = noise(10'000, 3, engine);
        shard.add(X, X * Eigen::Vector3d(3, -2, 0) + noise(10'000, 1, engine));
      }
      return shard;
    });
    const Moments<double> all = all_reduce(MPI_COMM_WORLD, own);
    const auto model = LinearRegression{}.fit(all);
    if (rank == 0) std::cout << all.rows() << " rows on " << ranks << " ranks\n" << summarize(model, all);
  } catch (const Error& error) {
    if (rank == 0) std::cerr << error.what() << '\n';
    status = 1;
  }
  MPI_Finalize();
  return status;
}
