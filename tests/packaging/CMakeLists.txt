# Installs Isotach as a user would, then builds and runs the separate project in consumer/ in every supported way.

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)

# What the inner builds inherit: the tools and the places of the dependencies, but no flags.
set(toolchain
    --no-warn-unused-cli
    -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    -DISOTACH_BOOST_INCLUDE_DIR=${ISOTACH_BOOST_INCLUDE_DIR})

add_test(NAME packaging_install COMMAND ${CMAKE_COMMAND}
    -Dsource=${PROJECT_SOURCE_DIR} -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/install -Dprefix=${prefix}
    "-Doptions=-G${CMAKE_GENERATOR};${toolchain}" -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
set_tests_properties(packaging_install PROPERTIES LABELS packaging FIXTURES_SETUP installed)

# add_consumer_test(METHOD LIBRARY LANGUAGES...)
function(add_consumer_test method library)
    string(JOIN _ name packaging ${method} ${ARGN})
    string(TOLOWER ${name} name)
    set(options ${toolchain} -Dmethod=${method} -Dlibrary=${library})
    foreach(language IN LISTS ARGN)
        list(APPEND options -Duse_${language}=ON -DCMAKE_${language}_COMPILER=${CMAKE_${language}_COMPILER})
    endforeach()
    if(method STREQUAL "find_package")
        list(APPEND options -DCMAKE_PREFIX_PATH=${prefix})
        set(fixture installed)
        if(ISOTACH_HAS_MPI AND CXX IN_LIST ARGN)
            list(APPEND options -Dcomponents=mpi)
        endif()
    else()
        list(APPEND options -Dcheckout=${PROJECT_SOURCE_DIR})
    endif()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
        -Dsource=${CMAKE_CURRENT_SOURCE_DIR}/consumer -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/${name}
        "-Doptions=-G${CMAKE_GENERATOR};${options}" -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
    set_tests_properties(${name} PROPERTIES LABELS packaging FIXTURES_REQUIRED "${fixture}")
endfunction()

add_consumer_test(find_package isotach CXX)
add_consumer_test(fetch_content reproducible CXX)
if(ISOTACH_HAS_CUDA)
    add_consumer_test(find_package reproducible CUDA)
    add_consumer_test(add_subdirectory isotach CXX CUDA)
else()
    add_consumer_test(add_subdirectory isotach CXX)
endif()

# It is never built. It gives clang-tidy the flags of that source.
if(ISOTACH_HAS_MPI)
    add_library(consumer_ranks OBJECT EXCLUDE_FROM_ALL consumer/ranks.cpp)
    target_link_libraries(consumer_ranks PRIVATE isotach::mpi)
endif()
