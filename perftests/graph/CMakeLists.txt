# A time step on a small domain, direct and as a replayed CUDA graph.
add_executable(perftests_graph time_step.cu)
target_link_libraries(perftests_graph PRIVATE perftests_settings benchmark::benchmark)
set_target_properties(perftests_graph PROPERTIES
    CUDA_RUNTIME_LIBRARY Static RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
