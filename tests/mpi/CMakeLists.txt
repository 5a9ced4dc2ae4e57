linreg_add_program(test_mpi reduce.cpp)
target_include_directories(test_mpi PRIVATE ..)
target_link_libraries(test_mpi PRIVATE linreg::mpi test_main)

# Open MPI must be told that it may run as root and on fewer cores than ranks. Ranks talk through shared memory.
function(linreg_test_ranks name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}>)
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_btl=^tcp,openib,ofi OMP_NUM_THREADS=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 120)
endfunction()

foreach(ranks IN ITEMS 1 2 4)
  linreg_test_ranks(mpi_${ranks}_ranks ${ranks} test_mpi)
endforeach()
if(LINREG_BUILD_EXAMPLES)
  linreg_test_ranks(example_cluster_fit 2 cluster_fit)
  set_tests_properties(example_cluster_fit PROPERTIES PASS_REGULAR_EXPRESSION "200000 rows on 2 ranks.*x1 +(2\\.99|3)")
endif()
