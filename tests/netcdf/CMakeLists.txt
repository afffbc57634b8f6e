# Executables of their own, so that the other suites run on a machine without NetCDF. distributed/ has the tests on ranks.
if(NOT TARGET isotach::netcdf)
    skip_test(netcdf_host)
    return()
endif()

# Optimising would take much longer than these tests run.
foreach(flags IN ITEMS CMAKE_CXX_FLAGS_RELEASE CMAKE_CUDA_FLAGS_RELEASE)
    string(REPLACE -O1 -O0 ${flags} "${${flags}}")
endforeach()

isotach_add_suite(netcdf EVERYWHERE save_test.cpp HOST file_test.cpp)
foreach(name IN ITEMS netcdf_host netcdf_cuda)
    if(TARGET ${name})
        target_link_libraries(${name} PRIVATE isotach::netcdf)
        target_compile_definitions(${name} PRIVATE ISOTACH_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
    endif()
endforeach()

add_misuses(netcdf_misuse -I${ISOTACH_NETCDF_INCLUDE_DIR})
