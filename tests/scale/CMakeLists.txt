# It has its own MPI, its own `new` and its own stacks, none of which sanitizers can follow.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    add_executable(growth_host growth_test.cpp world.cpp)
    target_include_directories(growth_host PRIVATE mpi ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(growth_host PRIVATE isotach_development GTest::gtest_main)
    add_test(NAME growth_host COMMAND growth_host)
    set_tests_properties(growth_host PROPERTIES LABELS host TIMEOUT 120)
endif()
