# The C++ blocks of the manual are statements. Each becomes a block of one program, which must run without an error.
include(${PROJECT_SOURCE_DIR}/cmake/samples.cmake)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
set(blocks "")
foreach(page IN LISTS pages)
  linreg_extract_samples(${page} samples)
  foreach(sample IN LISTS samples)
    string(APPEND blocks "  {\n#include \"${sample}\"\n  }\n")
  endforeach()
endforeach()
configure_file(samples.cpp.in samples.cpp @ONLY)

add_executable(test_docs ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp)
target_link_libraries(test_docs PRIVATE linreg::linreg)
set_target_properties(test_docs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
# Samples drop results. Without optimisation, they also show that the kernels work in a debug build.
target_compile_options(test_docs PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-w -O0>)
add_test(NAME test_docs COMMAND test_docs)
