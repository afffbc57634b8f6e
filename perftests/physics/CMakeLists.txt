# The cloud scheme of the example microphysics: perftests_physics_cpu, _gpu and _count.
# Each of Isotach's versions is an object of its own, such as perftests_physics_cpu_scan_double_flat.

set(ISOTACH_PHYSICS_VERSIONS "." CACHE STRING "A regular expression for those to build, such as scan_double_flat")
set(ISOTACH_PHYSICS_FORTRAN "" CACHE PATH "A folder with fortran_double.o and fortran_float.o from another machine")
set(scheme ${PROJECT_SOURCE_DIR}/examples/microphysics)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

add_library(perftests_physics STATIC ${scheme}/columns.cpp ${scheme}/reference.cpp)
target_include_directories(perftests_physics PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(perftests_physics PUBLIC perftests_settings)

add_executable(perftests_physics_count count.cpp)
target_link_libraries(perftests_physics_count PRIVATE perftests_physics)

add_executable(perftests_physics_cpu main.cpp plain_cpu.cpp ../harness/host.cpp ../harness/target_cpu.cpp)
foreach(name IN ITEMS main scan column)
    set(${name}_cpu ${name}.cpp)
    set(${name}_gpu ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    file(CONFIGURE OUTPUT ${${name}_gpu} CONTENT "#include \"physics/${name}.cpp\"\n")
endforeach()
if(ISOTACH_HAS_CUDA)
    add_executable(perftests_physics_gpu ${main_gpu} ../harness/target_gpu.cu)
endif()

# Adds the object perftests_physics_DEVICE_NAME, compiled with the definitions that follow.
function(add_version device name source)
    add_library(perftests_physics_${device}_${name} OBJECT ${source})
    target_compile_definitions(perftests_physics_${device}_${name} PRIVATE ${ARGN})
    target_link_libraries(perftests_physics_${device}_${name} PRIVATE perftests_physics)
    target_link_libraries(perftests_physics_${device} PRIVATE perftests_physics_${device}_${name})
endfunction()

foreach(device IN LISTS devices)
    target_link_libraries(perftests_physics_${device} PRIVATE perftests_physics benchmark::benchmark)
    foreach(form IN ITEMS scan column)
        foreach(real IN ITEMS double float)
            foreach(layout IN ITEMS flat blocked)
                if(${form}_${real}_${layout} MATCHES "${ISOTACH_PHYSICS_VERSIONS}")
                    add_version(${device} ${form}_${real}_${layout} ${${form}_${device}} REAL=${real} LAYOUT=${layout})
                endif()
            endforeach()
        endforeach()
    endforeach()
endforeach()

# The plain versions get the flags that a modeller would choose.
enable_language(C)
set(fast -O3 -ffast-math -fopenmp)
if(ISOTACH_ARCH)
    list(APPEND fast -march=${ISOTACH_ARCH})
endif()
find_program(ISOTACH_GFORTRAN gfortran)
foreach(real IN ITEMS double float)
    add_version(cpu c_${real} plain.c REAL=${real} ENTRY_NAME=cloud_c_${real})
    target_compile_options(perftests_physics_cpu_c_${real} PRIVATE ${fast} -Wall -Wextra)
    if(ISOTACH_HAS_CUDA)
        add_version(gpu cuda_${real} plain_gpu.cu REAL=${real})
    endif()

    # With Fortran as a language of the target, CMake would link its run-time library.
    if(ISOTACH_PHYSICS_FORTRAN)
        set(object ${ISOTACH_PHYSICS_FORTRAN}/fortran_${real}.o)
    elseif(ISOTACH_GFORTRAN)
        set(object ${CMAKE_CURRENT_BINARY_DIR}/fortran_${real}.o)
        add_custom_command(OUTPUT ${object} DEPENDS plain.F90 VERBATIM
            COMMAND ${ISOTACH_GFORTRAN} ${fast} -fstack-arrays -fPIC -std=f2018 -Wall -DREAL_KIND=c_${real}
                -DMODULE_NAME=cloud_${real} -DENTRY_NAME=cloud_fortran_${real}
                -c ${CMAKE_CURRENT_SOURCE_DIR}/plain.F90 -o ${object})
    else()
        continue()
    endif()
    target_sources(perftests_physics_cpu PRIVATE ${object})
    target_compile_definitions(perftests_physics_cpu PRIVATE PERFTESTS_HAVE_FORTRAN)
endforeach()
