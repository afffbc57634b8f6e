# The target headers_alone, which compiles each header by itself. It is not part of the default build.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/*.hpp)
set(needs_nvcc "^isotach/(backend/cuda/|storage/device_|tuning/gpu_)")

add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers_alone PRIVATE isotach_development)
target_compile_options(headers_alone PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Werror>)

# One of nvcc's three passes is enough to find a missing include.
set_target_properties(headers_alone PROPERTIES CUDA_PTX_COMPILATION ON)

foreach(header IN LISTS headers)
    if(NOT header MATCHES "${needs_nvcc}")
        set(source ${PROJECT_BINARY_DIR}/headers_alone/${header}.cpp)
    elseif(ISOTACH_HAS_CUDA)
        set(source ${PROJECT_BINARY_DIR}/headers_alone/${header}.cu)
    else()
        continue()
    endif()
    # The second inclusion finds a missing `#pragma once`.
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
    target_sources(headers_alone PRIVATE ${source})
endforeach()
