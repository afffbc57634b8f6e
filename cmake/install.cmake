# Installs the headers and the CMake package where GNUInstallDirs says. The package finds the headers relative to itself,
# so an installation can be moved.

include(GNUInstallDirs)
set(isotach_package_dir "${CMAKE_INSTALL_DATADIR}/cmake/isotach")
install(DIRECTORY include/isotach DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY cmake/package/ DESTINATION "${isotach_package_dir}")

# If only one of the two folders is absolute, the way between them depends on the prefix, which --prefix can still change.
string(CONFIGURE [=[
    get_filename_component(isotach_prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
    get_filename_component(isotach_package [[@isotach_package_dir@]] ABSOLUTE BASE_DIR "${isotach_prefix}")
    get_filename_component(isotach_headers [[@CMAKE_INSTALL_INCLUDEDIR@]] ABSOLUTE BASE_DIR "${isotach_prefix}")
    file(RELATIVE_PATH isotach_way "${isotach_package}" "${isotach_headers}")
    file(WRITE [[@PROJECT_BINARY_DIR@/isotach-layout.cmake]] "set(isotach_INCLUDE_DIR [[${isotach_way}]])\n")
    # An installed file of the same second would pass for up to date.
    file(REMOVE "$ENV{DESTDIR}${isotach_package}/isotach-layout.cmake")
]=] isotach_write_layout @ONLY)
install(CODE "${isotach_write_layout}")
install(FILES "${PROJECT_BINARY_DIR}/isotach-layout.cmake" DESTINATION "${isotach_package_dir}")
