# The corner of the matrix that CTest runs: the two fast backends, on one rank. run.py builds the rest, in standalone/.
include(suite.cmake)
file(GLOB problems CONFIGURE_DEPENDS *.cpp)

isotach_regression_source(host.cpp BACKEND isotach::openmp PRECISIONS float double PROBLEMS ${problems})
isotach_add_test(regression_host host ${CMAKE_CURRENT_BINARY_DIR}/host.cpp)
if(ISOTACH_HAS_CUDA)
    isotach_regression_source(cuda.cu BACKEND isotach::cuda PRECISIONS float double PROBLEMS ${problems})
    isotach_add_test(regression_cuda cuda ${CMAKE_CURRENT_BINARY_DIR}/cuda.cu)
endif()
