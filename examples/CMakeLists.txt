find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What the examples share: the command line, the choice of a backend, progress and raw files.
add_library(example_common STATIC common/backend.cpp common/command_line.cpp common/raw_file.cpp)
target_include_directories(example_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_common
    PUBLIC isotach_development isotach::reproducible CLI11::CLI11 nlohmann_json::nlohmann_json)

# A source that chooses a backend offers cuda if nvcc compiles it.
set(choosing common/backend.cpp)
foreach(name IN ITEMS column_physics density_current shallow_water transport)
    add_executable(${name} ${name}/main.cpp ${name}/simulate.cpp)
    target_link_libraries(${name} PRIVATE example_common)
    set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY Static)
    list(APPEND choosing ${name}/simulate.cpp)
    # The command lines are slow to optimise, and take no time to run.
    set_source_files_properties(${name}/main.cpp common/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
endforeach()
target_sources(transport PRIVATE transport/grid.cpp)
if(ISOTACH_HAS_CUDA)
    set_source_files_properties(${choosing} PROPERTIES LANGUAGE CUDA)
endif()
