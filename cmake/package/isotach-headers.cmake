# Sets isotach_INCLUDE_DIR and isotach_header_version, from the way that leads from this folder to the headers.

if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/isotach-layout.cmake")  # What `cmake --install` wrote.
    include("${CMAKE_CURRENT_LIST_DIR}/isotach-layout.cmake")
elseif(CMAKE_CURRENT_LIST_DIR MATCHES "/package$")  # A checkout's cmake/package.
    set(isotach_INCLUDE_DIR ../../include)
else()  # The Python package's share/cmake/isotach.
    set(isotach_INCLUDE_DIR ../../../include)
endif()
get_filename_component(isotach_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/${isotach_INCLUDE_DIR}" ABSOLUTE)
file(STRINGS "${isotach_INCLUDE_DIR}/isotach/core/version.hpp" isotach_header_version REGEX "char version")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" isotach_header_version "${isotach_header_version}")
