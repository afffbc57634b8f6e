// The same backend, with the planner's fused and vectorised kernels on its threads.
#pragma once

#include "threaded.hpp"

namespace lesson {

struct fused : threaded {};

}  // namespace lesson

template <>
struct isotach::backend_traits<lesson::fused> : isotach::cpu_traits<lesson::fused> {
    static int threads(lesson::fused const& backend) { return backend.threads; }

    static void in_parallel(lesson::fused const& /*backend*/, int threads, isotach::thread_task const& task) {
        std::vector<std::jthread> workers;
        for (int thread = 1; thread < threads; ++thread) workers.emplace_back(task, thread, threads);
        task(0, threads);
    }
};
