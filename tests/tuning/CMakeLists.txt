isotach_add_suite(tuning
    EVERYWHERE tuned_test.cpp
    HOST store_test.cpp timed_trials_test.cpp tuner_test.cpp openmp_test.cpp
    CUDA cuda_test.cu)
target_compile_definitions(tuning_host PRIVATE ISOTACH_TUNING_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.json")
