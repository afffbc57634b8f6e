isotach_add_suite(tuning HOST store_test.cpp contest_test.cpp)
target_compile_definitions(tuning_host PRIVATE ISOTACH_TUNING_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.json")
