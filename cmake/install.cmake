# Installs the headers and a relocatable CMake package.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/isotach)

write_basic_package_version_file(isotach-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/isotach TYPE INCLUDE)
install(TARGETS isotach isotach_reproducible EXPORT isotach-targets)
install(EXPORT isotach-targets NAMESPACE isotach:: DESTINATION ${package_dir})
install(FILES
    cmake/isotach-config.cmake
    cmake/isotach-requirements.cmake
    ${PROJECT_BINARY_DIR}/isotach-config-version.cmake
    DESTINATION ${package_dir})
