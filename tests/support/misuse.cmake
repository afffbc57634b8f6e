# Runs the command COMPILE on SOURCE. The errors must be those that its lines name after "// <-", in their order.

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILE} ${SOURCE} OUTPUT_VARIABLE output ERROR_VARIABLE output)

# A semicolon would split a list.
string(REPLACE ";" "," output "${output}")
string(REGEX MATCHALL "error: [^\n]*" errors "${output}")
file(READ ${SOURCE} text)
string(REGEX MATCHALL "// <- [^\n]+" marks "${text}")
list(TRANSFORM marks REPLACE "// <- " "")

foreach(words error IN ZIP_LISTS marks errors)
    if(NOT words OR NOT error MATCHES "isotach: .*${words}")
        message("${output}")
        message(FATAL_ERROR "Expected an error with \"${words}\"; found \"${error}\"")
    endif()
endforeach()
list(LENGTH marks count)
if(count EQUAL 0)
    message(FATAL_ERROR "No line is marked with // <-")
endif()
message("${count} errors")
