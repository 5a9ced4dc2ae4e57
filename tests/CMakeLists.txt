linreg_require(doctest)

# Most of a test file's compile time is the library's own code, so files are compiled a group at a time.
function(linreg_add_tests name)
  linreg_add_program(${name} ${ARGN})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE test_main)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_library(test_main OBJECT support/main.cpp support/allocations.cpp)
target_compile_definitions(test_main PUBLIC EIGEN_RUNTIME_NO_MALLOC)
target_compile_features(test_main PUBLIC cxx_std_20)
target_link_libraries(test_main PUBLIC doctest::doctest)

function(linreg_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

linreg_sources(foundations core kernels moments model io)
linreg_sources(estimators estimators features worked_examples)
linreg_sources(contract contract)
linreg_sources(selection selection)
linreg_sources(accuracy reference)
linreg_add_tests(test_foundations ${foundations})
linreg_add_tests(test_estimators ${estimators})
linreg_add_tests(test_contract ${contract})
linreg_add_tests(test_selection ${selection})
linreg_add_tests(test_accuracy ${accuracy})

if(NOT MSVC)
  linreg_add_tests(test_accuracy_fast_math ${accuracy})
  target_compile_options(test_accuracy_fast_math PRIVATE -ffast-math)
  target_link_options(test_accuracy_fast_math PRIVATE -ffast-math)

  # What compilers without vector types get.
  linreg_sources(kernels kernels)
  linreg_add_tests(test_plain_lanes ${kernels})
  target_compile_definitions(test_plain_lanes PRIVATE LINREG_PLAIN_LANES)
endif()

add_subdirectory(docs)
add_subdirectory(packaging)
if(LINREG_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
