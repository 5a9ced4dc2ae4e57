# linreg::mpi is linreg and MPI, for programs that include linreg/mpi.hpp. It exists where MPI is found.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND NOT TARGET linreg::mpi)
  add_library(linreg::mpi INTERFACE IMPORTED GLOBAL)
  target_link_libraries(linreg::mpi INTERFACE linreg::linreg MPI::MPI_CXX)
endif()
