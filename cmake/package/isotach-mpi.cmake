# Defines isotach::mpi, if there is an MPI. The installed package runs this file too, since the MPI is the consumer's.

if(TARGET isotach::mpi)
    return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
    add_library(isotach_mpi INTERFACE)
    add_library(isotach::mpi ALIAS isotach_mpi)
    target_link_libraries(isotach_mpi INTERFACE isotach::isotach MPI::MPI_CXX)
endif()
