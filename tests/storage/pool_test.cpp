// Temporaries come from a pool: a time loop allocates only in its first step.
#include <thread>

#include "support/allocations.hpp"
#include "support/programs.hpp"

namespace tests::pools {

BACKEND_SUITE(pool);

TYPED_TEST(pool, allocates_nothing_after_the_first_step) {
    TypeParam const backend;
    box const inner{0, 150, 0, 90, 0, 3};
    auto const u = make(backend, inner.grown(depth, depth), ramp, "a name too long for a short string");
    auto v = make(backend, inner.grown(1, 1));
    auto w = make(backend, inner);
    auto const step = [&] {
        iso::run<deep_average>(backend, domain_of(inner), iso::into(v), u);
        iso::run<deep_average>(backend, domain_of(inner.grown(-9, -20)), iso::into(w), u);
        iso::fill_halo(backend, domain_of(inner), iso::into(v), iso::periodic(i), iso::periodic(j));
        iso::copy(backend, iso::into(w), v);
        iso::run<increment>(backend, domain_of(inner), iso::into(w), w);
    };
    step();
    for (int n = 0; n < 5; ++n) EXPECT_EQ(allocations_in(step), 0);
    backend.wait();
    EXPECT_TRUE(holds(w, inner, [](int x, int y, int z) { return ramp(x, y, z) + 1; }));
}

TYPED_TEST(pool, serves_growing_and_shrinking_runs) {
    TypeParam const backend;
    for (int const size : {3, 200, 17, 450, 1, 449}) {
        box const inner{0, size, 0, size, 0, 2};
        auto const u = make(backend, inner.grown(depth, depth), ramp);
        auto out = make(backend, inner);
        iso::run<deep_average>(backend, domain_of(inner), iso::into(out), u);
        EXPECT_TRUE(holds(out, inner, ramp));
    }
}

TYPED_TEST(pool, keeps_concurrent_callers_apart) {
    auto const caller = [](int offset) {
        TypeParam const backend;
        box const inner{0, 70 + offset, 0, 50, 0, 2};
        auto const value = [=](int x, int y, int z) { return ramp(x, y, z) + offset; };
        auto const u = make(backend, inner.grown(depth, depth), value);
        for (int n = 0; n < 20; ++n) {
            auto out = make(backend, inner);
            iso::run<deep_average>(backend, domain_of(inner), iso::into(out), u);
            ASSERT_TRUE(holds(out, inner, value));
        }
    };
    std::jthread const first(caller, 1);
    std::jthread const second(caller, 2);
    caller(3);
}

}  // namespace tests::pools
