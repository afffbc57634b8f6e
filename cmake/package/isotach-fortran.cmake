# Defines isotach_add_fortran_module.

# isotach_add_fortran_module(NAME SOURCES...): the static library NAME, of C++ or CUDA sources that define
# `void NAME(isotach::fortran_module&)`. Fortran that links it can `use NAME`. The target NAME_generator writes the
# sources of NAME_interface, which comes along. See docs/guides/fortran.md.
function(isotach_add_fortran_module name)
    if(NOT CMAKE_CXX_COMPILER_LOADED OR NOT CMAKE_Fortran_COMPILER_LOADED)
        message(FATAL_ERROR "isotach_add_fortran_module needs the languages CXX and Fortran: name both in project().")
    endif()
    if(NOT name MATCHES "^[A-Za-z][A-Za-z0-9_]*$" OR NOT ARGN)
        message(FATAL_ERROR "isotach_add_fortran_module takes the name of a C++ function, and then its sources.")
    endif()

    set(least_GNU 12)
    set(least_LLVMFlang 19)
    set(least ${least_${CMAKE_Fortran_COMPILER_ID}})
    if(least AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS least)
        message(FATAL_ERROR "Isotach needs gfortran ${least_GNU} or flang ${least_LLVMFlang}; "
            "found ${CMAKE_Fortran_COMPILER_VERSION}.")
    endif()

    # The descriptors' layout is the Fortran compiler's. A header of that name among the C++ compiler's may differ.
    file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
    cmake_path(GET compiler PARENT_PATH compiler_folder)
    find_file(ISOTACH_FORTRAN_BINDING ISO_Fortran_binding.h NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
        PATHS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${compiler_folder}/../include PATH_SUFFIXES flang
        DOC "The Fortran compiler's ISO_Fortran_binding.h")
    if(NOT ISOTACH_FORTRAN_BINDING)
        message(FATAL_ERROR "Isotach did not find the ISO_Fortran_binding.h of ${CMAKE_Fortran_COMPILER}: "
            "set ISOTACH_FORTRAN_BINDING to that file.")
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}_generated)
    # Its own folder also holds headers that only its compiler can read.
    file(CONFIGURE OUTPUT ${folder}/binding/ISO_Fortran_binding.h CONTENT "#include \"${ISOTACH_FORTRAN_BINDING}\"\n")

    add_library(${name} STATIC ${ARGN})
    target_link_libraries(${name} PRIVATE isotach::isotach ${CMAKE_DL_LIBS}
        INTERFACE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:ISOTACH_IS_GENERATOR>>>:${name}_interface>)

    file(CONFIGURE OUTPUT ${folder}/generator.cpp CONTENT [[
#include <isotach/interop/fortran/generator.hpp>
void @name@(isotach::fortran_module&);
int main() { return isotach::generate_fortran(@name@, "@name@"); }
]] @ONLY)
    add_executable(${name}_generator EXCLUDE_FROM_ALL ${folder}/generator.cpp)
    target_link_libraries(${name}_generator PRIVATE ${name} isotach::isotach)
    target_compile_options(${name}_generator PRIVATE -O0)
    set_target_properties(${name}_generator PROPERTIES ISOTACH_IS_GENERATOR ON RUNTIME_OUTPUT_DIRECTORY ${folder})

    set(generated ${folder}/${name}_module.f90 ${folder}/${name}_entries.cpp)
    add_custom_command(OUTPUT ${generated} COMMAND ${name}_generator DEPENDS ${name}_generator
        WORKING_DIRECTORY ${folder} COMMENT "Generating the Fortran module ${name}" VERBATIM)
    add_library(${name}_interface STATIC ${generated})
    target_link_libraries(${name}_interface PRIVATE ${name} isotach::isotach)
    target_include_directories(${name}_interface SYSTEM PRIVATE ${folder}/binding)
    file(MAKE_DIRECTORY ${folder}/modules)
    target_include_directories(${name}_interface INTERFACE $<BUILD_INTERFACE:${folder}/modules>)
    # Tools that read compile_commands.json would miss these sources until they are built.
    set_target_properties(${name}_interface PROPERTIES
        Fortran_MODULE_DIRECTORY ${folder}/modules EXPORT_COMPILE_COMMANDS OFF)
endfunction()
