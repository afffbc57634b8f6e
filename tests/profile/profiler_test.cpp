// What the profiler counts for each kind of operation, on the tuned backend of each platform.
#include <atomic>
#include <thread>

#include "profile/reading.hpp"
#include "support/allocations.hpp"

namespace tests::profiles {

inline constexpr bool on_device = std::is_same_v<tested_memory, iso::device_memory>;
inline constexpr auto smooth = iso::named(iso::reads<"u">, average);
inline constexpr auto lift = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto u, auto by) {
    for (int const z : levels) u[z] += by();
});

struct derived : tuned_backend {};

}  // namespace tests::profiles

template <>
struct isotach::backend_traits<tests::profiles::derived> : backend_traits<tests::tuned_backend> {};

namespace tests::profiles {

TEST(profiler, starts_empty_and_records_only_while_it_lives) {
    auto u = make(tuned_backend{}, cells, ramp);
    add_one(tuned_backend{}, u);
    for (int calls : {0, 3, 1}) {
        iso::profiler const profiler;
        for (int n = 0; n < calls; ++n) add_one(tuned_backend{}, u);
        EXPECT_EQ(profiler.rows().size(), calls == 0 ? 0U : 1U);
        EXPECT_EQ(row_of(profiler, "tests::increment").calls, calls);
    }
    EXPECT_EQ(allocations_in([&] { add_one(tuned_backend{}, u); }), 0);
    EXPECT_TRUE(holds(u, cells, ramp_plus(6)));
}

TEST(profiler, gives_each_program_its_calls_bytes_and_share) {
    tuned_backend const backend;
    auto const u = make(backend, cells.grown(3, 3), ramp);
    auto v = make(backend, cells);
    iso::profiler const profiler({.host_limit = 2e9, .device_limit = 5e9});
    for (int n = 0; n < 2; ++n) iso::run<smooth>(backend, domain_of(cells), iso::into(v), iso::arg<"u"> = u);
    add_one(backend, v);

    auto const row = row_of(profiler, "tests::profiles::smooth");
    EXPECT_EQ(row.calls, 2);
    EXPECT_EQ(row.on_device, on_device);
    EXPECT_EQ(row.bytes, 2 * (field_bytes + 8L * 12 * 8 * 4));
    EXPECT_EQ(row.bytes_to_device + row.bytes_to_host, 0);
    EXPECT_GT(row.seconds, 0);
    EXPECT_DOUBLE_EQ(row.bandwidth.value_or(0), double(row.bytes) / row.seconds);
    EXPECT_DOUBLE_EQ(row.share_of_limit.value_or(0), double(row.bytes) / row.seconds / (on_device ? 5e9 : 2e9));
    EXPECT_EQ(row_of(profiler, "tests::increment").bytes, 2 * field_bytes);
    auto const rows = profiler.rows();
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_GE(rows[0].seconds, rows[1].seconds);
}

TEST(profiler, counts_reductions_columns_fills_and_copies) {
    tuned_backend const backend;
    auto u = make(backend, cells.grown(1, 2), ramp);
    auto v = make(backend, cells);
    iso::profiler const profiler;
    iso::reduce<product>(backend, domain_of(cells), iso::op::sum, u, u);
    iso::run<lift>(backend, domain_of(cells), iso::into(u), 2.0);
    iso::fill_halo(backend, domain_of(cells), iso::into(u), iso::periodic(i), iso::periodic(j));
    iso::copy(backend, iso::into(v), u);

    EXPECT_EQ(profiler.rows().size(), 4U);
    auto const sum = row_of(profiler, "tests::product", "reduce");
    EXPECT_EQ(sum.bytes, field_bytes + 8);
    EXPECT_EQ(sum.bytes_to_host, on_device ? 8 : 0);
    EXPECT_FALSE(sum.share_of_limit.has_value());
    EXPECT_EQ(row_of(profiler, "tests::profiles::lift", "column kernel").bytes, field_bytes);
    EXPECT_EQ(row_of(profiler, "", "fill_halo").bytes, 2L * 8 * (12L * 10 * 4 - points));
    EXPECT_EQ(row_of(profiler, "", "copy").bytes, 2 * field_bytes);
}

TEST(profiler, leaves_out_empty_refused_and_described_calls) {
    auto u = make(tuned_backend{}, cells, ramp);
    iso::profiler const profiler;
    iso::run<increment>(tuned_backend{}, domain_of(box{}), iso::into(u), u);
    EXPECT_TRUE(
        is_refused([&] { iso::run<increment>(tuned_backend{}, domain_of(cells.grown(1, 0)), iso::into(u), u); }));
    EXPECT_TRUE(profiler.rows().empty());
}

TEST(profiler, takes_a_derived_backend_for_its_base) {
    auto u = make(tuned_backend{}, cells, ramp);
    iso::profiler const profiler;
    add_one(derived{}, u);
    EXPECT_EQ(tracks_of(profiler).size(), on_device ? 2U : 1U);
    add_one(tuned_backend{}, u);
    EXPECT_EQ(row_of(profiler, "tests::increment").calls, 2);
}

TEST(profiler, measures_the_limit_of_its_backend_outside_the_record) {
    auto u = make(tuned_backend{}, cells, ramp);
    iso::profiler const profiler(tuned_backend{});
    EXPECT_TRUE(profiler.rows().empty());
    add_one(tuned_backend{}, u);
    EXPECT_GT(row_of(profiler, "tests::increment").share_of_limit.value_or(0), 0);
}

TEST(profiler, traces_each_call_with_its_line) {
    auto u = make(tuned_backend{}, cells, ramp);
    iso::profiler const profiler;
    add_one(tuned_backend{}, u);
    iso::fill_halo(tuned_backend{}, domain_of(cells.grown(-1, -1)), iso::into(u), iso::periodic(i), iso::periodic(j));
    std::string const line = previous_line();

    auto const tracks = tracks_of(profiler);
    ASSERT_EQ(tracks.size(), on_device ? 2U : 1U);
    for (auto const& [name, slices] : tracks) {
        ASSERT_EQ(slices.size(), 2U) << name;
        EXPECT_EQ(slices[0].name, "tests::increment");
        EXPECT_EQ(slices[0].bytes, 2 * field_bytes);
        EXPECT_EQ(slices[1].name, "fill_halo");
        EXPECT_NE(slices[1].site.find(line), std::string::npos) << slices[1].site;
    }
    slice const& work = tracks.begin()->second[0];
    EXPECT_NEAR(work.end - work.begin, 1e6 * row_of(profiler, "tests::increment").seconds, 2e-3);
}

TEST(profiler, counts_the_calls_of_all_threads_while_one_reads) {
    iso::profiler const profiler;
    std::atomic<int> finished = 0;
    std::vector<std::jthread> threads(4);
    for (auto& thread : threads)
        thread = std::jthread([&] {
            auto u = make(tuned_backend{}, cells, ramp);
            for (int n = 0; n < 100; ++n) add_one(tuned_backend{}, u);
            ++finished;
        });
    while (finished < 4) EXPECT_LE(row_of(profiler, "tests::increment").calls, 400);
    EXPECT_EQ(row_of(profiler, "tests::increment").calls, 400);
    auto const tracks = tracks_of(profiler);
    EXPECT_EQ(tracks.size(), on_device ? 8U : 4U);
    for (auto const& [name, slices] : tracks) EXPECT_EQ(slices.size(), 100U) << name;
}

}  // namespace tests::profiles
