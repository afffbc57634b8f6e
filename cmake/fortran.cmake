# Enables Fortran in the folder that includes this, if there is a compiler, and sets ISOTACH_HAS_FORTRAN.

include(CheckLanguage)
if(NOT CMAKE_Fortran_COMPILER)
    unset(CMAKE_Fortran_COMPILER CACHE)  # One may have been installed since.
    check_language(Fortran)
endif()
set(ISOTACH_HAS_FORTRAN FALSE)
if(CMAKE_Fortran_COMPILER)
    set(ISOTACH_HAS_FORTRAN TRUE)
    enable_language(Fortran)
    add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wall;-Wextra;-Wno-compare-reals>")
endif()
