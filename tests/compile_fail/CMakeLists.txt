# misuse.hpp says how a file here states what it expects, and check.cmake compares.

set(flags ${isotach_standard} -I${PROJECT_SOURCE_DIR}/include -I${ISOTACH_BOOST_INCLUDE_DIR})

# Parsing the library would be most of each test's time. Errors have as many lines as in a file that includes it.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    set(header ${PROJECT_SOURCE_DIR}/include/isotach/isotach.hpp)
    set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/library.pch)
    set(use_precompiled -include-pch ${precompiled})
else()
    set(header ${CMAKE_CURRENT_BINARY_DIR}/library.hpp)
    file(CONFIGURE OUTPUT ${header} CONTENT "#include <isotach/isotach.hpp>\n")
    set(precompiled ${header}.gch)
    set(use_precompiled -include ${header})
endif()
add_test(NAME compile_fail_header COMMAND ${CMAKE_CXX_COMPILER} ${flags} -x c++-header ${header} -o ${precompiled})
set_tests_properties(compile_fail_header PROPERTIES LABELS compile_fail FIXTURES_SETUP precompiled_library)

function(add_misuse name source)
    add_test(NAME compile_fail_${name} COMMAND ${CMAKE_COMMAND} -DSOURCE=${source} "-DCOMPILE=${ARGN}"
        -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
    set_tests_properties(compile_fail_${name} PROPERTIES LABELS compile_fail)
endfunction()

set(nvcc ${CMAKE_CUDA_COMPILER} ${flags} ${isotach_nvcc} -arch=sm_90 -x cu)
if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND nvcc -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()

file(GLOB misuses CONFIGURE_DEPENDS *.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${misuses})
foreach(source IN LISTS misuses)
    cmake_path(GET source STEM name)
    file(STRINGS ${source} compilers REGEX "^// (Also|Only) under nvcc")
    if(NOT compilers MATCHES Only)
        add_misuse(${name} ${source} ${CMAKE_CXX_COMPILER} ${flags} -fsyntax-only ${use_precompiled})
        set_tests_properties(compile_fail_${name} PROPERTIES FIXTURES_REQUIRED precompiled_library)
    endif()
    # nvcc stops at the first phase that fails, and its syntax check does not look at host-only calls.
    if(compilers AND ISOTACH_HAS_CUDA)
        add_misuse(${name}_nvcc ${source} ${nvcc} -cubin -o ${name}.cubin)
    endif()
endforeach()
