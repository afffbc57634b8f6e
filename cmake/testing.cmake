# The functions that make test executables.

find_package(GTest CONFIG REQUIRED)
if(NOT ISOTACH_JSON_INCLUDE_DIR)
    message(FATAL_ERROR "Isotach's tests need nlohmann/json: install nlohmann-json3-dev or set nlohmann_json_ROOT.")
endif()

# Open MPI then starts as root and on more ranks than cores. It leaks from modules that it unloads, which no suppression can name.
set(mpi_test_environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 LSAN_OPTIONS=detect_leaks=0)

# A test that CTest shows as skipped, for want of a tool.
function(skip_test name)
    add_test(NAME ${name} COMMAND sh -c "exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# These cannot run without a GPU and are slow to build. Examples and other suites bring most of their code to nvcc.
set(large_cuda_suites derivative_cuda language_cuda mesh_cuda ranks_cuda regression_cuda solver_cuda tuning_cuda
    vertical_cuda whole_models_cuda)
option(ISOTACH_LARGE_CUDA_SUITES "Build the large CUDA tests by default" ${ISOTACH_HAS_GPU})

# isotach_add_test(NAME host|cuda SOURCES...): a GoogleTest executable in <build>/bin, and its CTest entry, which starts
# with the variable test_launcher.
function(isotach_add_test name platform)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_support test_support_${platform})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    if(name IN_LIST large_cuda_suites AND NOT ISOTACH_LARGE_CUDA_SUITES)
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
        skip_test(${name})
        return()
    endif()
    add_test(NAME ${name} COMMAND ${test_launcher} $<TARGET_FILE:${name}> --gtest_brief=1)
    # Some tests start more threads than there are cores, where spinning is slow.
    set_tests_properties(${name} PROPERTIES LABELS ${platform} SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

# isotach_add_suite(NAME [EVERYWHERE files...] [HOST files...] [CUDA files...]): NAME_host runs on naive and openmp,
# NAME_cuda on cuda. Each is one translation unit, so that its files share the headers and their instantiations;
# every file therefore has a namespace of its own.
function(isotach_add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 files "" "" "EVERYWHERE;HOST;CUDA")
    add_joined_test(${name}_host host cpp ${files_EVERYWHERE} ${files_HOST})
    if(ISOTACH_HAS_CUDA)
        add_joined_test(${name}_cuda cuda cu ${files_EVERYWHERE} ${files_CUDA})
    endif()
endfunction()

function(add_joined_test name platform extension)
    if(NOT ARGN)
        return()
    endif()
    set(text "")
    foreach(file IN LISTS ARGN)
        string(APPEND text "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${file}\"\n")
    endforeach()
    file(CONFIGURE OUTPUT ${name}.${extension} CONTENT "${text}" @ONLY)
    isotach_add_test(${name} ${platform} ${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension})
endfunction()

# add_misuses(NAME FLAGS...): a test of the errors that this folder's misuses.hpp gives.
function(add_misuses name)
    set(compile ${CMAKE_CXX_COMPILER} ${isotach_standard} -x c++ -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
        -I${ISOTACH_BOOST_INCLUDE_DIR} ${ARGN})
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/misuses.hpp
        "-DCOMPILE=${compile}" -P ${PROJECT_SOURCE_DIR}/tests/support/misuse.cmake)
    set_tests_properties(${name} PROPERTIES LABELS compile_fail)
endfunction()
