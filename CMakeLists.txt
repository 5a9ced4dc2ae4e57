cmake_minimum_required(VERSION 3.25)
project(linreg VERSION 0.1.0 DESCRIPTION "Fast and accurate linear regression" LANGUAGES CXX)

option(LINREG_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LINREG_BUILD_EXAMPLES "Build the examples and the linreg command" ${PROJECT_IS_TOP_LEVEL})
option(LINREG_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(LINREG_USE_OPENMP "Link OpenMP when it is found" ON)
option(LINREG_USE_MPI "Provide linreg::mpi when MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(LINREG_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_library(linreg INTERFACE)
add_library(linreg::linreg ALIAS linreg)
target_compile_features(linreg INTERFACE cxx_std_20)
target_include_directories(linreg INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# An installed package finds Eigen and OpenMP again, for the compiler that uses it.
linreg_require(Eigen3)
target_link_libraries(linreg INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>)
if(LINREG_USE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(linreg INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
  endif()
endif()

if(LINREG_USE_MPI)
  include(cmake/mpi.cmake)
endif()

if(LINREG_INSTALL)
  include(cmake/install.cmake)
endif()

# Adds one of the project's own programs. Its warning flags reach no user of the library.
function(linreg_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE linreg::linreg)
  set_target_properties(${name} PROPERTIES CXX_EXTENSIONS OFF)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion -Wshadow)
  endif()
endfunction()

if(LINREG_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LINREG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LINREG_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
