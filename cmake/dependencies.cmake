include(FetchContent)

set(linreg_Eigen3 Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 3.4.0 .)
set(linreg_doctest doctest::doctest https://github.com/doctest/doctest.git v2.4.11 .)
set(linreg_CLI11 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2 include)
set(linreg_nlohmann_json nlohmann_json::nlohmann_json https://github.com/nlohmann/json.git v3.11.2 include)

# Provides a header-only dependency: the target that the parent project has, else an installed package, else a
# pinned release. Of a fetched release only the headers are used, so that its own targets and options stay out.
function(linreg_require package)
  list(POP_FRONT linreg_${package} target repository tag headers)
  if(NOT TARGET ${target})
    find_package(${package} QUIET NO_MODULE GLOBAL)
  endif()
  if(TARGET ${target})
    return()
  endif()
  message(STATUS "linreg: ${package} is not installed; fetching ${tag}")
  FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${package})
  FetchContent_GetProperties(${package} SOURCE_DIR source)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${source}/${headers})
endfunction()
