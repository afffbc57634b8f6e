# Asks for a module as a project whose compiler is gfortran 11 would.
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/package/isotach-fortran.cmake)
set(CMAKE_CXX_COMPILER_LOADED TRUE)
set(CMAKE_Fortran_COMPILER_LOADED TRUE)
set(CMAKE_Fortran_COMPILER_ID GNU)
set(CMAKE_Fortran_COMPILER_VERSION 11.4)
isotach_add_fortran_module(dynamics dynamics.cpp)
