# cmake -P cmake/check_designators.cmake: fails if a header assigns designated initialisers without naming their type.
# In a template, nvcc 13.0 drops the designators of `x = {.b = 1}`, and so silently sets the wrong field.
cmake_minimum_required(VERSION 3.25)
file(GLOB_RECURSE headers ${CMAKE_CURRENT_LIST_DIR}/../include/*.hpp)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  if(text MATCHES "=[ \n]*{[ \n]*(\\.[a-z_]+) =")
    message(SEND_ERROR "${header}: name the type before {${CMAKE_MATCH_1} = ...}")
  endif()
endforeach()
