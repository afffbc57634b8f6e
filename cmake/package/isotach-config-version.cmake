# The version check of find_package(isotach). One version is a minimum, as most programs outlive the few breaks of a release.
# A range, such as 0.1...<0.3, also sets a maximum.

include(${CMAKE_CURRENT_LIST_DIR}/isotach-headers.cmake)
set(PACKAGE_VERSION ${isotach_header_version})
if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
    return()
endif()
if(PACKAGE_FIND_VERSION_RANGE AND (PACKAGE_VERSION VERSION_GREATER PACKAGE_FIND_VERSION_MAX OR
        (PACKAGE_FIND_VERSION_RANGE_MAX STREQUAL EXCLUDE AND PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION_MAX)))
    return()
endif()
set(PACKAGE_VERSION_COMPATIBLE TRUE)
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
    set(PACKAGE_VERSION_EXACT TRUE)
endif()
