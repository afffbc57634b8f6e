# See README.md. The host's parts are one executable, since most of their time is compile time.

set(parts programs.cpp bundles.cpp derivatives.cpp operations.cpp fields.cpp meshes.cpp models.cpp tools.cpp)
if(ISOTACH_HAS_MPI AND ISOTACH_HAS_METIS)
    list(APPEND parts ranks.cpp)
endif()
if(TARGET isotach::netcdf)
    list(APPEND parts files.cpp)
endif()
isotach_add_suite(release HOST ${parts} CUDA gpu.cu)
target_link_libraries(release_host PRIVATE isotach::reproducible ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:isotach::netcdf>)
target_compile_options(release_host PRIVATE -O0)
target_compile_definitions(release_host PRIVATE ISOTACH_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
set_property(TEST release_host APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-release_ranks.*)

if(ranks.cpp IN_LIST parts)
    target_link_libraries(release_host PRIVATE isotach::mpi isotach_metis)
    add_test(NAME release_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:release_host>
        --gtest_brief=1 --gtest_filter=release_ranks.*)
    set_tests_properties(release_ranks PROPERTIES LABELS host TIMEOUT 120 ENVIRONMENT "${mpi_test_environment}")
else()
    skip_test(release_ranks)
endif()

if(ISOTACH_HAS_CUDA AND ISOTACH_HAS_MPI)
    target_link_libraries(release_cuda PRIVATE isotach::mpi)
    target_compile_definitions(release_cuda PRIVATE RELEASE_HAS_MPI)
endif()
