# Dynamical cores: perftests_dynamics_cpu and _gpu.
# Each of Isotach's versions is an object of its own, such as perftests_dynamics_cpu_solver_double_mesh_first.

set(ISOTACH_DYNAMICS_VERSIONS "." CACHE STRING "A regular expression for those to build, such as solver_double")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

foreach(name IN ITEMS main ceilings grid_plain icon_plain grid_isotach icon_isotach)
    set(${name}_cpu ${name}.cpp)
    set(${name}_gpu ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    file(CONFIGURE OUTPUT ${${name}_gpu} CONTENT "#include \"dynamics/${name}.cpp\"\n")
endforeach()
set(layouts_cpu mesh_first levels_first blocked)
set(layouts_gpu mesh_first levels_first)
set(own_cpu grid_twins.cpp ../harness/target_cpu.cpp)
set(own_gpu grid_twins.cu smagorinsky_twin.cu advection_twin.cu solver_twin.cu ../harness/target_gpu.cu)
# Without these, g++ vectorises no loop that has a square root or several choices.
set_source_files_properties(grid_plain.cpp icon_plain.cpp grid_twins.cpp
    PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps;-fno-tree-sink>")

function(add_dynamics_version device name source)
    if(name MATCHES "${ISOTACH_DYNAMICS_VERSIONS}")
        add_library(perftests_dynamics_${device}_${name} OBJECT ${source})
        target_compile_definitions(perftests_dynamics_${device}_${name} PRIVATE ${ARGN})
        target_link_libraries(perftests_dynamics_${device}_${name} PRIVATE perftests_settings)
        target_link_libraries(perftests_dynamics_${device} PRIVATE perftests_dynamics_${device}_${name})
    endif()
endfunction()

foreach(device IN LISTS devices)
    add_executable(perftests_dynamics_${device} ${main_${device}} ${ceilings_${device}} ${grid_plain_${device}}
        ${icon_plain_${device}} ${own_${device}} ../harness/host.cpp)
    target_link_libraries(perftests_dynamics_${device} PRIVATE perftests_settings benchmark::benchmark)
    foreach(real IN ITEMS double float)
        foreach(problem IN ITEMS les_upwind les_weno two_steps star)
            add_dynamics_version(${device} ${problem}_${real} ${grid_isotach_${device}} PROBLEM="${problem}" REAL=${real})
        endforeach()
        foreach(problem IN ITEMS smagorinsky vn_advection solver)
            foreach(layout IN LISTS layouts_${device})
                add_dynamics_version(${device} ${problem}_${real}_${layout} ${icon_isotach_${device}}
                    PROBLEM="${problem}" REAL=${real} LAYOUT=${layout})
            endforeach()
        endforeach()
    endforeach()
endforeach()

if(ISOTACH_HAS_CUDA)
    # It moves registers between its warps, which only Hopper's own instruction set can.
    add_library(perftests_dynamics_hopper OBJECT les_twin.cu)
    set_target_properties(perftests_dynamics_hopper PROPERTIES CUDA_ARCHITECTURES 90a-real)
    target_link_libraries(perftests_dynamics_hopper PRIVATE perftests_settings)
    target_link_libraries(perftests_dynamics_gpu PRIVATE perftests_dynamics_hopper)
endif()
