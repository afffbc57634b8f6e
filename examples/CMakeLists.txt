find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What the examples share: the command line, the choice of a backend, progress and raw files.
add_library(example_common STATIC common/command_line.cpp common/raw_file.cpp)
target_include_directories(example_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_common PUBLIC isotach_development CLI11::CLI11 nlohmann_json::nlohmann_json)
if(ISOTACH_HAS_CUDA)
    target_sources(example_common PRIVATE common/gpu.cu)
    target_compile_definitions(example_common PUBLIC EXAMPLES_HAVE_CUDA)
endif()

# The C++ compiler builds a model's CPU backends from main.cpp, and nvcc builds the same model from cuda.cu.
foreach(name IN ITEMS column_physics density_current shallow_water transport)
    add_executable(${name} ${name}/main.cpp)
    target_link_libraries(${name} PRIVATE example_common)
    if(ISOTACH_HAS_CUDA)
        target_sources(${name} PRIVATE ${name}/cuda.cu)
        set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY Static)
    endif()
endforeach()
target_sources(transport PRIVATE transport/grid.cpp)
