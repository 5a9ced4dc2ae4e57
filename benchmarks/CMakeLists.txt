find_package(benchmark REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# linreg gets the preset's plain -O2. The peers, and the measure of the machine, get their best build.
foreach(program IN ITEMS time_linreg time_online)
  linreg_add_program(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE benchmark::benchmark)
endforeach()
linreg_add_program(time_eigen time_eigen.cpp)
linreg_add_program(time_machine time_machine.cpp)
set(programs time_eigen time_machine)

if(LINREG_PEERS)
  linreg_add_program(time_mlpack time_mlpack.cpp)
  target_include_directories(time_mlpack SYSTEM PRIVATE ${LINREG_PEERS}/include)
  target_compile_definitions(time_mlpack PRIVATE ARMA_DONT_USE_WRAPPER)
  target_link_libraries(time_mlpack PRIVATE ${LINREG_PEERS}/lib/libopenblas.so.0)
  set_target_properties(time_mlpack PROPERTIES SKIP_BUILD_RPATH ON LINK_OPTIONS -Wl,-rpath,${LINREG_PEERS}/lib)
  list(APPEND programs time_mlpack)
endif()

foreach(program IN LISTS programs)
  target_compile_options(${program} PRIVATE -O3 -march=native -w)
  target_link_libraries(${program} PRIVATE benchmark::benchmark)
endforeach()

# Their compile time is the benchmark. They are targets so that the static checks see them.
foreach(name IN ITEMS linreg eigen)
  linreg_add_program(one_fit_${name} EXCLUDE_FROM_ALL compile_time/${name}.cpp)
endforeach()
file(GENERATE OUTPUT compile_flags.txt CONTENT
     "-I${PROJECT_SOURCE_DIR}/include\n-I$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>\n")
