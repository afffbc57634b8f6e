# Installs the headers and the CMake package, which finds them relative to itself. The Python package has the same layout.

install(DIRECTORY include/isotach DESTINATION include)
install(DIRECTORY cmake/package/ DESTINATION share/cmake/isotach)
