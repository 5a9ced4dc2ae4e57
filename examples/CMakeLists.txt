linreg_require(CLI11)
linreg_add_program(linreg_cli cli/main.cpp)
target_link_libraries(linreg_cli PRIVATE CLI11::CLI11)
set_target_properties(linreg_cli PROPERTIES OUTPUT_NAME linreg RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Each source file here is a program that prints its results and writes its pictures to the working directory.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  linreg_add_program(${name} ${source})
endforeach()
if(NOT MSVC)
  target_compile_options(sensor PRIVATE -fno-exceptions -fno-rtti)
endif()

if(TARGET linreg::mpi)
  linreg_add_program(cluster_fit mpi/cluster_fit.cpp)
  target_link_libraries(cluster_fit PRIVATE linreg::mpi)
endif()
