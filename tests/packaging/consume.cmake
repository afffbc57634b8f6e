# Configures the project `source` afresh in `scratch` with `options`, builds it and runs its tests.

set(CMAKE_EXECUTE_PROCESS_COMMAND_ECHO STDOUT)
file(REMOVE_RECURSE ${scratch})

execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND} -S ${source} -B ${scratch} ${options})
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND} --build ${scratch} --config Debug)
execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_CTEST_COMMAND} --test-dir ${scratch} --build-config Debug --output-on-failure --no-tests=error)
