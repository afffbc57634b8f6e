# Installs `source` into `prefix` with -DBUILD_TESTING=OFF, as if only the required dependencies were present.

set(CMAKE_EXECUTE_PROCESS_COMMAND_ECHO STDOUT)
file(REMOVE_RECURSE ${scratch} ${prefix})

# Searches for packages see only an empty folder, which leaves what the compiler knows and what `options` names.
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND} -S ${source} -B ${scratch}/build ${options}
    -DBUILD_TESTING=OFF -DCMAKE_FIND_ROOT_PATH=${scratch}/nothing -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY)

file(STRINGS ${scratch}/build/CMakeCache.txt unwanted REGEX "^(CMAKE_CUDA_COMPILER|_?Python)")
if(unwanted)
    message(FATAL_ERROR "Installing must look for neither CUDA nor Python, but the cache has ${unwanted}")
endif()

# Moving the installation shows that it is relocatable.
execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_COMMAND} --install ${scratch}/build --prefix ${scratch}/prefix)
file(RENAME ${scratch}/prefix ${prefix})
file(REMOVE_RECURSE ${scratch})
