// What only the openmp backend has: a thread count.
#include <omp.h>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::openmp_backend {

constexpr box inner{-1, 300, 0, 203, 0, 3};

TEST(openmp, reports_its_thread_count) {
    EXPECT_EQ(iso::openmp{3}.threads(), 3);
    EXPECT_EQ(iso::openmp{}.threads(), omp_get_max_threads());
}

TEST(openmp, refuses_a_negative_thread_count) {
    EXPECT_TRUE(is_refused([] { static_cast<void>(iso::openmp{-2}); }, {"-2"}));
}

TEST(openmp, gives_the_same_bits_with_any_thread_count) {
    auto const u = make(iso::openmp{}, inner.grown(depth, depth),
                        [](int x, int y, int z) { return double(noise(1)(x, y, z)) / 3; });
    auto serial = make(iso::naive{}, inner);
    iso::run<deep_average>(iso::naive{}, domain_of(inner), iso::into(serial), u);
    table const want = elements_of(serial).read();
    for (int const threads : {1, 2, 3, 7, 64}) {
        auto out = make(iso::openmp{threads}, inner);
        iso::run<deep_average>(iso::openmp{threads}, domain_of(inner), iso::into(out), u);
        EXPECT_TRUE(holds(out, inner, want)) << threads << " threads";
    }
}

// A nested region usually gets fewer threads than it asks for.
TEST(openmp, runs_inside_a_parallel_region) {
    auto const u = make(iso::openmp{}, inner.grown(depth, depth), ramp);
#pragma omp parallel num_threads(3)
    {
        auto out = make(iso::openmp{4}, inner);
        iso::run<deep_average>(iso::openmp{4}, domain_of(inner), iso::into(out), u);
        EXPECT_TRUE(holds(out, inner, ramp));
    }
}

}  // namespace tests::openmp_backend
