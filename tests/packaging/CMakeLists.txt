# Each way of getting linreg builds the README's first program in a project of its own.
include(${PROJECT_SOURCE_DIR}/cmake/samples.cmake)
linreg_extract_samples(${PROJECT_SOURCE_DIR}/README.md samples)
list(GET samples 0 program)

function(linreg_test_consumer way)
  add_test(NAME package_${way}
           COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer
                   ${CMAKE_CURRENT_BINARY_DIR}/${way} --build-generator ${CMAKE_GENERATOR}
                   --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DWAY=${way} -DPROGRAM=${program}
                   -DLINREG_SOURCE=${PROJECT_SOURCE_DIR} ${ARGN} --test-command consumer)
  set_tests_properties(package_${way} PROPERTIES PASS_REGULAR_EXPRESSION "110\\.294")
endfunction()

# The consumers use the Eigen that this build found or fetched.
FetchContent_GetProperties(Eigen3 SOURCE_DIR fetched_eigen)
set(eigen -DEigen3_DIR=${Eigen3_DIR} -DFETCHCONTENT_SOURCE_DIR_EIGEN3=${fetched_eigen})
linreg_test_consumer(add_subdirectory ${eigen})
execute_process(COMMAND git -C ${PROJECT_SOURCE_DIR} rev-parse HEAD OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE
                ERROR_QUIET)
if(commit AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
  linreg_test_consumer(fetch_content ${eigen} -DLINREG_USE_OPENMP=OFF -DCOMMIT=${commit})
endif()

add_library(wrong_argument OBJECT EXCLUDE_FROM_ALL wrong_argument.cpp)
target_link_libraries(wrong_argument PRIVATE linreg::linreg)
set_target_properties(wrong_argument PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME wrong_argument COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target wrong_argument)
set_tests_properties(wrong_argument PROPERTIES PASS_REGULAR_EXPRESSION is_an_eigen_matrix_or_a_list_of_numbers)

if(LINREG_INSTALL AND Eigen3_DIR)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  add_test(NAME package_install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  linreg_test_consumer(find_package ${eigen} -DCMAKE_PREFIX_PATH=${prefix})
  set_tests_properties(package_install PROPERTIES FIXTURES_SETUP installed)
  set_tests_properties(package_find_package PROPERTIES FIXTURES_REQUIRED installed)
endif()
