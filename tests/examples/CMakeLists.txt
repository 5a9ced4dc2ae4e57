function(linreg_test_command name expected)
  add_test(NAME command_${name} COMMAND linreg_cli fit ${ARGN})
  set_tests_properties(command_${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
endfunction()

set(houses ${PROJECT_SOURCE_DIR}/examples/data/houses.csv)
linreg_test_command(houses "intercept. +46.68178304\n  size +7.05979876" ${houses} --target price)
linreg_test_command(unknown_column "no column is named 'cost'" ${houses} --target cost)
linreg_test_command(missing_file "absent.csv: cannot open" absent.csv --target price)
