include(${root}/regression/suite.cmake)

foreach(name IN LISTS BACKENDS)
    set(platform ${backend_${name}_platform})
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    if(platform STREQUAL cuda)
        if(NOT ISOTACH_HAS_CUDA)
            continue()
        endif()
        set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    endif()
    isotach_regression_source(${source} BACKEND "${backend_${name}_type}" HEADER ${backend_${name}_header}
        MPI ${ISOTACH_HAS_MPI} PRECISIONS ${PRECISIONS} PROBLEMS ${PROBLEMS})
    add_executable(regression_${name} ${source})
    target_link_libraries(regression_${name} PRIVATE
        test_support test_support_${platform} $<TARGET_NAME_IF_EXISTS:isotach::mpi>)
    target_include_directories(regression_${name} PRIVATE ${root}/regression)
    set_target_properties(regression_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()
