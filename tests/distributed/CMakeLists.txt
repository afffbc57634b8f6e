# One launch of nine ranks; the tests take smaller teams from them. A hang ends at the time limit.
if(NOT ISOTACH_HAS_MPI OR NOT ISOTACH_HAS_METIS)
    skip_test(ranks_host)
    return()
endif()

set(test_launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 9)
if(TARGET isotach::netcdf)
    set(with_netcdf restart_test.cpp)
endif()
isotach_add_suite(ranks
    EVERYWHERE exchange_test.cpp run_test.cpp reduce_test.cpp mesh_test.cpp fill_test.cpp limit_test.cpp bundle_test.cpp
    adjoint_test.cpp panels_test.cpp
    HOST scales_test.cpp solver_test.cpp decomposition_test.cpp lockstep_test.cpp progress_test.cpp ${with_netcdf})
target_link_libraries(ranks_host PRIVATE $<TARGET_NAME_IF_EXISTS:isotach::netcdf>)
foreach(name IN ITEMS ranks_host ranks_cuda)
    if(TARGET ${name})
        target_sources(${name} PRIVATE counts.cpp)
        target_link_libraries(${name} PRIVATE isotach::mpi isotach_metis)
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=2 ${mpi_test_environment})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
    endif()
endforeach()

# A process has one thread level, so each has a launch of its own.
set(test_launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2)
isotach_add_test(ranks_single host threads_test.cpp)
target_link_libraries(ranks_single PRIVATE isotach::mpi)
add_test(NAME ranks_serialized COMMAND ${test_launcher} $<TARGET_FILE:ranks_single> --gtest_brief=1)
set_tests_properties(ranks_single ranks_serialized PROPERTIES LABELS host TIMEOUT 60)
set_property(TEST ranks_single APPEND PROPERTY ENVIRONMENT GTEST_FILTER=*.single ${mpi_test_environment})
set_property(TEST ranks_serialized PROPERTY ENVIRONMENT GTEST_FILTER=*.serialized ${mpi_test_environment})

list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE folders)
add_misuses(ranks_misuse ${folders})

file(CONFIGURE OUTPUT old/mpi.h CONTENT "#define MPI_VERSION 2\n")
add_test(NAME ranks_old_mpi COMMAND ${CMAKE_CXX_COMPILER} ${isotach_standard} -x c++ -E -o old/team.ii -Iold
    -I${PROJECT_SOURCE_DIR}/include -I${ISOTACH_BOOST_INCLUDE_DIR} ${PROJECT_SOURCE_DIR}/include/isotach/distributed/rank_group.hpp)
set_tests_properties(ranks_old_mpi PROPERTIES LABELS compile_fail PASS_REGULAR_EXPRESSION "isotach: .* version 3.0")
