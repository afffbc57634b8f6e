// A user's own backend needs only a memory space, a loop over points and `wait`.
#include <isotach/explain/explain.hpp>

#include "../../docs/guides/extending/coriolis.hpp"
#include "../../docs/guides/extending/fused.hpp"
#include "support/allocations.hpp"
#include "support/counting.hpp"
#include "support/refusal.hpp"

namespace tests::user_backends {

static_assert(iso::backend<counting_backend> && iso::backend<iso::naive> && iso::backend<iso::openmp>);
static_assert(!iso::backend<box>);

inline constexpr auto stars = [](auto u) { return increment(star(u)); };

struct user_backend : testing::Test {
    box inner{0, 9, 0, 5, 0, 3};
    box all = inner.grown(depth, depth, 1);
    foreign<> to{all, {}};
    foreign<> from{all, {}, ramp};
    int calls = 0;
    int launches = 0;
    counting_backend backend{&launches};
    counting_sid out{to.view.origin(), all, &calls};
    counting_sid in{from.view.origin(), all, &calls};
};

TEST_F(user_backend, runs_a_program_stage_by_stage) {
    iso::run<deep_average>(backend, domain_of(inner), iso::into(out), in);
    EXPECT_TRUE(holds(to.view, inner, ramp));
    EXPECT_GE(launches, depth);
    EXPECT_GT(calls, 0);
}

TEST_F(user_backend, allocates_copies_and_fills_halos) {
    box const wide = inner.grown(2, 0);
    auto field = make(backend, wide);
    iso::copy(backend, domain_of(inner), iso::into(field), in);
    iso::fill_halo(backend, domain_of(inner), iso::into(field), iso::periodic(i));
    EXPECT_TRUE(holds(field, wide, [](int x, int y, int z) { return ramp((x + 9) % 9, y, z); }));
    EXPECT_GE(launches, 2);
}

TEST_F(user_backend, sees_no_origin_stride_scratch_or_launch_with_nothing_to_write) {
    for (box const empty : empty_boxes(inner)) {
        counting_sid hollow{nullptr, empty, &calls};
        auto const call = [&] {
            write_nothing(backend, empty, out, in);
            iso::copy(backend, iso::into(hollow), in);
            iso::fill_halo(backend, domain_of(empty), iso::into(out), iso::periodic(i), iso::periodic(j));
        };
        EXPECT_EQ(allocations_in(call), 0) << empty;
    }
    EXPECT_EQ(calls, 0);
    EXPECT_EQ(launches, 0);
}

TEST_F(user_backend, sees_no_launch_of_a_refused_run) {
    EXPECT_TRUE(is_refused([&] { iso::run<deep_average>(backend, domain_of(inner.grown(1, 0)), iso::into(out), in); }));
    EXPECT_EQ(launches, 0);
}

TEST(extending_lesson, fuses_and_reduces_on_its_own_threads) {
    box const inner{0, 150, 0, 70, 0, 9};
    lesson::fused backend;
    backend.threads = 3;
    formula const given = whole_numbers(5);
    auto const u = make(backend, inner.grown(1, 1, 1), given);
    auto out = make(backend, inner);
    auto const plan = iso::explain<stars>(backend, domain_of(inner), iso::into(out), u);
    EXPECT_EQ(iso::detail::placements(plan), "ii");
    iso::run<stars>(backend, domain_of(inner), iso::into(out), u);
    EXPECT_TRUE(holds(out, inner, [&](int x, int y, int z) { return star_of(given)(x, y, z) + 1; }));
    EXPECT_EQ(iso::reduce<identity>(backend, domain_of(inner), iso::op::sum, out),
              iso::reduce<identity>(iso::naive{}, domain_of(inner), iso::op::sum, out));
    backend.threads = 0;
    EXPECT_TRUE(is_refused([&] { iso::run<stars>(backend, domain_of(inner), iso::into(out), u); }, {"1 thread"}));
}

TEST(extending_lesson, runs_its_sids_on_its_backend) {
    box const all{1, 84, 1, 62, 0, 1};
    formula const wind = noise(3);
    lesson::plane v{83, 61};
    elements_along(v, i, j).fill(wind);
    lesson::plane const force = lesson::coriolis_force(v, 0.5, 0.25);
    auto const expected = [&](int x, int y, int) {
        return y == 1 ? 0 : ((0.5 + 0.25 * y) * wind(x, y, 0) + (0.25 + 0.25 * y) * wind(x, y - 1, 0)) / 2;
    };
    EXPECT_TRUE(elements_along(force, i, j).holds(all, expected, rounding<double>));
}

}  // namespace tests::user_backends
