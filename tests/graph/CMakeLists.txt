isotach_add_suite(graph CUDA replay_test.cu refusal_test.cu)
