# With LINREG_FUZZ these are libFuzzer programs, for ./dev fuzz. Otherwise they are targets only for the static checks.
foreach(name IN ITEMS csv json)
  linreg_add_program(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE nlohmann_json::nlohmann_json)
  if(LINREG_FUZZ)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
