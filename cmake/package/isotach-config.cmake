# The entry point of find_package(isotach). isotach::isotach is defined only if the search succeeds, so that a project can
# fall back on a checkout.

include(${CMAKE_CURRENT_LIST_DIR}/isotach-requirements.cmake)

foreach(isotach_component IN LISTS isotach_FIND_COMPONENTS)
    set(isotach_${isotach_component}_FOUND FALSE)
    set(isotach_cause "Isotach has no component '${isotach_component}': its only one is mpi.\n")
    if(isotach_component STREQUAL "mpi")
        include(${CMAKE_CURRENT_LIST_DIR}/isotach-mpi.cmake)
        if(TARGET isotach::mpi)
            set(isotach_mpi_FOUND TRUE)
        endif()
        set(isotach_cause "isotach::mpi needs MPI and the language CXX: install libopenmpi-dev or set MPI_HOME.\n")
    endif()
    if(isotach_FIND_REQUIRED_${isotach_component} AND NOT isotach_${isotach_component}_FOUND)
        string(APPEND isotach_missing "${isotach_cause}")
    endif()
endforeach()
unset(isotach_cause)

if(isotach_missing)
    set(isotach_FOUND FALSE)
    set(isotach_NOT_FOUND_MESSAGE "${isotach_missing}")
    return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/isotach-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/isotach-fortran.cmake)
