include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/linreg)
install(DIRECTORY include/linreg TYPE INCLUDE)
install(TARGETS linreg EXPORT linreg-targets)
install(EXPORT linreg-targets NAMESPACE linreg:: DESTINATION ${package_dir})
configure_file(cmake/linreg-config.cmake.in linreg-config.cmake @ONLY)
write_basic_package_version_file(linreg-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/linreg-config.cmake ${PROJECT_BINARY_DIR}/linreg-config-version.cmake cmake/mpi.cmake
        DESTINATION ${package_dir})
