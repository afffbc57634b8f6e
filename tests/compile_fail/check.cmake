# Runs the command COMPILE on SOURCE. It must fail briefly, with the file's message and at its marked line.

set(most_lines 40)
if(COMPILE MATCHES "^[^;]*clang")
    set(most_lines 100)  # It takes three lines for each call on the way, where g++ takes one.
endif()

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILE} ${SOURCE} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)

function(fail why)
    message("${output}")
    message(FATAL_ERROR "${why}")
endfunction()

function(count_lines text result)
    string(REGEX REPLACE "[^\n]" "" ends "${text}")
    string(LENGTH "${ends}" count)
    set(${result} ${count} PARENT_SCOPE)
endfunction()

if(status EQUAL 0)
    fail("The misuse compiles")
endif()

file(READ ${SOURCE} text)
string(REGEX MATCH "^// ([^\n]+)" first_line "${text}")
set(expected "${CMAKE_MATCH_1}")
string(FIND "${output}" "${expected}" place)
if(NOT first_line OR place LESS 0)
    fail("The output lacks \"${expected}\"")
endif()

count_lines("${output}" lines)
if(lines GREATER most_lines)
    fail("The output has ${lines} lines, more than ${most_lines}")
endif()

if(NOT text MATCHES "\n// Only under nvcc, whose assembler knows no line")
    string(FIND "${text}" "// <-" place)
    if(place LESS 0)
        fail("No line is marked with // <-")
    endif()
    string(SUBSTRING "${text}" 0 ${place} before)
    count_lines("${before}\n" marked)
    cmake_path(GET SOURCE FILENAME file)
    # clang spells a lambda's type with its place, which is not a pointer to the mistake.
    string(REGEX REPLACE "lambda at [^)]*" "" places "${output}")
    if(NOT places MATCHES "${file}(:${marked}:|\\(${marked}\\))|at line ${marked} of [^\n]*${file}")
        fail("The output does not show line ${marked}")
    endif()
endif()
message("${lines} lines")
