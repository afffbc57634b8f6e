# One launch of nine ranks; the tests take smaller teams from them. A hang ends at the time limit.
if(NOT ISOTACH_HAS_MPI OR NOT ISOTACH_HAS_METIS)
    skip_test(ranks_host)
    return()
endif()

set(test_launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 9)
isotach_add_suite(ranks
    EVERYWHERE exchange_test.cpp run_test.cpp reduce_test.cpp mesh_test.cpp
    HOST decomposition_test.cpp)
foreach(name IN ITEMS ranks_host ranks_cuda)
    if(TARGET ${name})
        target_link_libraries(${name} PRIVATE isotach::mpi isotach_metis)
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=2 ${mpi_test_environment})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
    endif()
endforeach()

list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE folders)
add_misuses(ranks_misuse ${folders})
