linreg_require(CLI11)
linreg_add_program(linreg_cli cli/main.cpp)
target_link_libraries(linreg_cli PRIVATE CLI11::CLI11)
set_target_properties(linreg_cli PROPERTIES OUTPUT_NAME linreg RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
