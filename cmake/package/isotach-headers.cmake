# Sets isotach_INCLUDE_DIR and isotach_header_version. This folder is a checkout's cmake/package, or an installation's
# share/cmake/isotach.

if(CMAKE_CURRENT_LIST_DIR MATCHES "/package$")
    get_filename_component(isotach_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../include" ABSOLUTE)
else()
    get_filename_component(isotach_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
endif()
file(STRINGS "${isotach_INCLUDE_DIR}/isotach/core/version.hpp" isotach_header_version REGEX "char version")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" isotach_header_version "${isotach_header_version}")
