# These tests are mostly compile time, and other suites run the code that optimisation makes.
string(REPLACE -O1 -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
isotach_add_suite(fortran_generator HOST generator_test.cpp entry_test.cpp)
add_library(mock_driver SHARED mock_driver.cpp)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
add_dependencies(fortran_generator_host mock_driver)
target_compile_definitions(fortran_generator_host PRIVATE ISOTACH_MOCK_DRIVER="$<TARGET_FILE:mock_driver>")
target_link_libraries(fortran_generator_host PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME fortran_old_compiler COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/old_compiler.cmake)
set_tests_properties(fortran_old_compiler PROPERTIES
    LABELS host PASS_REGULAR_EXPRESSION "needs gfortran 12 or flang 19; found 11.4")

include(${PROJECT_SOURCE_DIR}/cmake/fortran.cmake)
if(NOT ISOTACH_HAS_FORTRAN)
    skip_test(fortran_calls)
    return()
endif()
set(CMAKE_Fortran_FLAGS_RELEASE -O1)
add_library(fortran_checks STATIC checks.f90)
target_include_directories(fortran_checks INTERFACE ${CMAKE_CURRENT_BINARY_DIR})

# The program fortran_NAME, whose routines come from the module NAME_routines.
function(add_fortran_program name routines)
    isotach_add_fortran_module(${name}_routines ${routines})
    target_link_libraries(${name}_routines PRIVATE isotach_development)
    target_compile_options(${name}_routines_interface PRIVATE
        -Werror "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>"
        "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wpedantic;-fcheck=bounds,pointer,recursion>")
    add_executable(fortran_${name} ${ARGN})
    target_link_libraries(fortran_${name} PRIVATE ${name}_routines fortran_checks)
    set_target_properties(fortran_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

add_fortran_program(calls calls_routines.cpp calls_test.f90 sections_test.f90 errors_test.f90 threads_test.f90)
add_test(NAME fortran_calls COMMAND fortran_calls)
set_tests_properties(fortran_calls PROPERTIES LABELS host ENVIRONMENT "OMP_WAIT_POLICY=passive;OMP_NUM_THREADS=3")
add_test(NAME fortran_error_stop COMMAND sh -c "\"$0\" stop 2>&1; echo status $?" $<TARGET_FILE:fortran_calls>)
set_tests_properties(fortran_error_stop PROPERTIES FAIL_REGULAR_EXPRESSION "went on"
    PASS_REGULAR_EXPRESSION "ERROR STOP:? smooth: [^\n]*calls_routines.cpp:[0-9]+: isotach: input 1 \"u\" must cover.*status 1\n")

if(ISOTACH_HAS_MPI)
    find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(ISOTACH_HAS_MPI AND MPI_Fortran_HAVE_F08_MODULE)
    add_fortran_program(ranks ranks_routines.cpp ranks_test.f90)
    target_link_libraries(ranks_routines PRIVATE isotach::mpi)
    target_link_libraries(fortran_ranks PRIVATE MPI::MPI_Fortran)
    # The test takes teams of 1 to 4 from these ranks. A hang ends at the time limit.
    add_test(NAME fortran_ranks COMMAND ${PROJECT_SOURCE_DIR}/examples/common/launch.sh 4 $<TARGET_FILE:fortran_ranks>)
    set_tests_properties(fortran_ranks PROPERTIES LABELS host TIMEOUT 120 RUN_SERIAL ON
        ENVIRONMENT "OMP_NUM_THREADS=1;${mpi_test_environment}")
else()
    skip_test(fortran_ranks)
endif()

if(ISOTACH_HAS_CUDA)
    add_fortran_program(device device_routines.cu device_test.f90)
    # So that it also runs on a machine that has a GPU and no Fortran.
    target_link_libraries(fortran_device PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-l:libgfortran.a>)
    if(quadmath IN_LIST CMAKE_Fortran_IMPLICIT_LINK_LIBRARIES)
        target_link_libraries(fortran_device PRIVATE -l:libquadmath.a)
    endif()
    add_test(NAME fortran_device COMMAND fortran_device)
    set_tests_properties(fortran_device PROPERTIES LABELS cuda SKIP_RETURN_CODE 77)
endif()
