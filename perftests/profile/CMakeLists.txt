# The host time of a call with the profiler off and on: perftests_profile_cpu and perftests_profile_gpu.
set(source_cpu cost.cpp)
set(source_gpu ${CMAKE_CURRENT_BINARY_DIR}/cost.cu)
file(CONFIGURE OUTPUT ${source_gpu} CONTENT "#include \"profile/cost.cpp\"\n")
foreach(device IN LISTS devices)
    add_executable(perftests_profile_${device} ${source_${device}})
    target_link_libraries(perftests_profile_${device} PRIVATE perftests_settings benchmark::benchmark ${CMAKE_DL_LIBS})
    set_target_properties(perftests_profile_${device} PROPERTIES
        CUDA_RUNTIME_LIBRARY Static RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
endforeach()
