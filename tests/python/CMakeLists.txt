# It is never built, since isotach.compile builds these sources. It gives clang-tidy their flags.
if(nanobind_FOUND AND ISOTACH_HAS_MPI)
    add_library(python_routines OBJECT EXCLUDE_FROM_ALL routines.cpp
        ${PROJECT_SOURCE_DIR}/perftests/python/routines.cpp ${PROJECT_SOURCE_DIR}/perftests/python/three_axes.cpp)
    target_include_directories(python_routines PRIVATE ${PROJECT_SOURCE_DIR}/perftests)
    target_link_libraries(python_routines PRIVATE isotach_development isotach_python_headers isotach::mpi)
    target_compile_definitions(python_routines PRIVATE WITH_MPI)
endif()
