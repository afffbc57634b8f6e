file(GLOB misuses CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS misuses)
    cmake_path(GET source STEM name)
    file(STRINGS ${source} first_line LIMIT_COUNT 1)
    string(REPLACE "// " "" message "${first_line}")
    add_test(NAME compile_fail_${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${source}
        -I${PROJECT_SOURCE_DIR}/include -I${ISOTACH_BOOST_INCLUDE_DIR} -I${ISOTACH_XSIMD_INCLUDE_DIR})
    set_tests_properties(compile_fail_${name} PROPERTIES
        LABELS compile_fail PASS_REGULAR_EXPRESSION "error: [^\n]*isotach: [^\n]*${message}")
endforeach()
