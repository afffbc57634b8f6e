# What `auto` does when the GPU cannot be used. These run with a GPU and without.
add_executable(other_architecture other_architecture.cu)
target_link_libraries(other_architecture PRIVATE isotach_development)
if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES 75)
    set_target_properties(other_architecture PROPERTIES CUDA_ARCHITECTURES 90-real)
else()
    set_target_properties(other_architecture PROPERTIES CUDA_ARCHITECTURES 75-real)
endif()

function(add_choice_test name environment expected)
    add_test(NAME select_${name} COMMAND other_architecture)
    set_tests_properties(select_${name} PROPERTIES
        LABELS cuda ENVIRONMENT "${environment}" PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

set(no_code "(no driver|no device|the program has no code for this GPU's architecture)")
add_choice_test(other_architecture ISOTACH_BACKEND=auto "^isotach: cuda: ${no_code}. using openmp\nopenmp\nopenmp\n$")
add_choice_test(hidden_devices "ISOTACH_BACKEND=;CUDA_VISIBLE_DEVICES="
    "^isotach: cuda: no (driver|device). using openmp\nopenmp\nopenmp\n$")
add_choice_test(named ISOTACH_BACKEND=cuda "\"cuda\" in ISOTACH_BACKEND cannot run: ${no_code}")
