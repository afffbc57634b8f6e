# The entry point of find_package(isotach).

include(${CMAKE_CURRENT_LIST_DIR}/isotach-requirements.cmake)
if(isotach_missing)
    set(isotach_FOUND FALSE)
    set(isotach_NOT_FOUND_MESSAGE "${isotach_missing}")
    return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/isotach-targets.cmake)
