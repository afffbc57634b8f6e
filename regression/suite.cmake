# isotach_regression_source(FILE BACKEND type [HEADER path] [MPI ON] PRECISIONS types... PROBLEMS paths...) writes the
# one translation unit that runs the problems on a backend.
function(isotach_regression_source file)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "BACKEND;HEADER;MPI" "PRECISIONS;PROBLEMS")
    list(JOIN given_PRECISIONS ", " precisions)
    set(text "#define REGRESSION_BACKEND ${given_BACKEND}\n#define REGRESSION_PRECISIONS ${precisions}\n")
    string(APPEND text "#define REGRESSION_MPI $<BOOL:${given_MPI}>\n")
    foreach(source IN LISTS given_HEADER ITEMS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/harness/ranks.cpp ${given_PROBLEMS})
        string(APPEND text "#include \"${source}\"\n")
    endforeach()
    file(GENERATE OUTPUT ${file} CONTENT "${text}")
endfunction()
