// The tuned backend on the CPU: thread counts, callers on several threads, and relative paths.
#include <thread>

#include "tuning/runs.hpp"

namespace tests::tuned_on_cpus {

using tuned_openmp = with_tuned_runs;

TEST_F(tuned_openmp, has_an_entry_for_each_thread_count) {
    climber model;
    for (int const threads : {1, 3, 1}) model.step(iso::tuned(iso::openmp(threads), path));
    EXPECT_TRUE(model.has_taken(3));
    ASSERT_EQ(entries().size(), 2U);
    EXPECT_TRUE(entries()[0].key.device.ends_with(", 1 thread"));
    EXPECT_TRUE(entries()[1].key.device.ends_with(", 3 threads"));
}

TEST_F(tuned_openmp, serves_several_threads_at_once) {
    iso::tuned const backend(iso::openmp(1), path);
    std::vector<std::thread> callers;
    callers.reserve(6);
    for (int n = 0; n < 6; ++n)
        callers.emplace_back([&, n] {
            climber model({0, 20 + n % 3, 0, 9, 0, 2});
            for (int step = 0; step < 20; ++step) model.step(backend);
            EXPECT_TRUE(model.has_taken(20));
        });
    for (std::thread& each : callers) each.join();
    EXPECT_EQ(entries().size(), 3U);
}

TEST_F(tuned_openmp, keeps_its_file_when_the_working_folder_changes) {
    fs::path const before = fs::current_path();
    fs::current_path(folder);
    iso::tuned const backend(iso::openmp{}, "plans.json");
    fs::current_path(before);
    climber().step(backend);
    EXPECT_EQ(entries().size(), 1U);
}

}  // namespace tests::tuned_on_cpus
