# The halo exchange and distributed runs: perftests_ranks_cpu and perftests_ranks_gpu. scaling.py launches them.
set(source_cpu main.cpp)
set(source_gpu ${CMAKE_CURRENT_BINARY_DIR}/main.cu)
file(CONFIGURE OUTPUT ${source_gpu} CONTENT "#include \"ranks/main.cpp\"\n")
foreach(device IN LISTS devices)
    add_executable(perftests_ranks_${device} ${source_${device}})
    target_link_libraries(perftests_ranks_${device} PRIVATE perftests_settings isotach::mpi benchmark::benchmark)
    set_target_properties(perftests_ranks_${device} PROPERTIES
        CUDA_RUNTIME_LIBRARY Static RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
endforeach()
