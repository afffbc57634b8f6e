// Scans: where they start, what may be read of them, and their levels as fields without that dimension.
#include "support/allocations.hpp"
#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::scans {

inline constexpr iso::stencil difference = [](auto u) { return u(i + 1) - u(j - 1); };
inline constexpr iso::stencil below = [](auto u) { return u(k - 1); };
inline constexpr auto gradient = [](auto u) { return difference(running_sum<k>(u)); };
inline constexpr auto lagging = [](auto u) { return below(running_sum<k>(u)); };

inline constexpr iso::stencil add = [](auto a, auto b) { return a() + b(); };
inline constexpr auto totals = [](auto u, auto so_far, auto n) {
    auto const sums = running_sum<k>(u);
    auto const total = iso::last_level(k, sums);
    return iso::tuple(add(u, total), add(so_far, total),
                      add(iso::at_level(k, n, sums), iso::first_level(k, iso::position(k))));
};

/// The state starts as a float, and the later levels read a double.
inline constexpr auto count_down = iso::scan(
    iso::backward(k), [](auto seed, auto) { return iso::tuple(seed(), 0); },
    [](auto above, auto, auto step) {
        auto const [sum, count] = above;
        return iso::tuple(sum + step(k + 1), count + 1);
    });

BACKEND_SUITE(scan);

TYPED_TEST(scan, starts_at_the_whole_and_writes_only_its_part) {
    box const all{0, 11, 0, 3, 0, 8};
    for (int lo = 0; lo < 8; ++lo)
        for (int hi = lo + 1; hi <= 8; ++hi) {
            auto const backend = varied<TypeParam>(lo + hi);
            box const part{0, 11, 0, 3, lo, hi};
            auto u = make(backend, all, ramp);
            iso::run<running_sum<k>>(backend, domain_of(part).within(domain_of(all)), iso::into(u), u);
            ASSERT_TRUE(elements_of(u).holds(part, running_sum_of(ramp, 0), 0, ramp)) << part;
            auto out = make(backend, all);
            iso::run<running_sum<k>>(backend, domain_of(part), iso::into(out), make(backend, part, ramp));
            ASSERT_TRUE(holds(out, part, running_sum_of(ramp, lo))) << part;
        }
}

TYPED_TEST(scan, runs_along_the_contiguous_dimension_and_on_one_column) {
    std::size_t n = 0;
    for (box const all : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        auto u = make(backend, all, ramp);
        iso::run<running_sum<i>>(backend, domain_of(all), iso::into(u), u);
        auto const want = [&](int x, int y, int z) {
            return (ramp(all.x0, y, z) + ramp(x, y, z)) * (x - all.x0 + 1) / 2;
        };
        ASSERT_TRUE(holds(u, all, want));
    }
    TypeParam const backend;
    auto line = iso::make_field<int>(backend, iso::domain{k.range(1, 100)});
    iso::run<running_sum<k>>(backend, line.bounds(), iso::into(line), iso::position(k));
    EXPECT_TRUE(elements_along(line, k).holds({1, 100, 0, 1, 0, 1}, [](int z, int, int) { return z * (z + 1) / 2; }));
}

TYPED_TEST(scan, keeps_a_type_for_each_component_and_reads_each_body_where_it_applies) {
    TypeParam const backend;
    box const all{0, 9, 0, 5, 2, 21};
    auto const seed = make<float>(backend, {0, 9, 0, 5, 20, 21}, noise(1));
    auto const thirds = [](int x, int y, int z) { return double(noise(2)(x, y, z)) / 3; };
    auto const step = make(backend, {0, 9, 0, 5, 3, 21}, thirds);
    auto sums = make(backend, all);
    auto counts = make<int>(backend, all);
    iso::run<count_down>(backend, domain_of(all), iso::into(sums, counts), seed, step);
    EXPECT_TRUE(holds(sums, all, [&](int x, int y, int z) {
        auto sum = double(noise(1)(x, y, 20));
        for (int level = 19; level >= z; --level) sum += thirds(x, y, level + 1);
        return sum;
    }));
    EXPECT_TRUE(holds(counts, all, [](int, int, int z) { return 20 - z; }));
}

TYPED_TEST(scan, is_read_at_horizontal_offsets_without_allocating_again) {
    TypeParam const backend;
    box const all{0, 300, 0, 23, 0, 11};
    auto const u = make(backend, {0, 301, -1, 23, 0, 11}, whole_numbers(1));
    auto out = make(backend, all.grown(1, 1, 1));
    auto const run = [&] { iso::run<gradient>(backend, domain_of(all), iso::into(out), u); };
    run();
    EXPECT_EQ(allocations_in(run), 0);
    formula const sums = running_sum_of(whole_numbers(1), 0);
    EXPECT_TRUE(holds(out, all, [&](int x, int y, int z) { return sums(x + 1, y, z) - sums(x, y - 1, z); }));
}

TYPED_TEST(scan, gives_levels_to_fields_without_its_dimension) {
    for (box const all : {box{0, 3, 0, 2, 1, 4}, box{-1, 270, 0, 31, 1, 13}}) {
        TypeParam const backend;
        box const ground{all.x0, all.x1, all.y0, all.y1, 0, 1};
        iso::domain const plane{i.range(all.x0, all.x1), j.range(all.y0, all.y1)};
        auto u = make(backend, all, whole_numbers(1));
        auto const before = make(backend, all, whole_numbers(1));
        auto so_far = iso::make_field<double>(backend, plane);
        auto third = iso::make_field<double>(backend, plane);
        elements_along(so_far, i, j).fill(ramp);
        iso::run<totals>(backend, domain_of(all), iso::into(u, so_far, third), u, so_far, 3);

        formula const sums = running_sum_of(whole_numbers(1), 1);
        auto const total = [&](int x, int y) { return sums(x, y, all.z1 - 1); };
        EXPECT_TRUE(holds(u, all, [&](int x, int y, int z) { return whole_numbers(1)(x, y, z) + total(x, y); }));
        EXPECT_TRUE(
            elements_along(so_far, i, j).holds(ground, [&](int x, int y, int) { return ramp(x, y, 0) + total(x, y); }));
        EXPECT_TRUE(elements_along(third, i, j).holds(ground, [&](int x, int y, int) { return sums(x, y, 3) + 1; }));
        EXPECT_TRUE(is_refused(
            [&] { iso::run<totals>(backend, domain_of(all), iso::into(u, so_far, third), before, so_far, 13); },
            {"scan along k", "is read on"}));
    }
}

TYPED_TEST(scan, is_refused_beyond_the_whole_and_in_place_of_a_neighbour) {
    TypeParam const backend;
    box const all{0, 5, 0, 4, 0, 3};
    auto u = make(backend, all.grown(1, 1, 1));
    auto out = make(backend, all);
    EXPECT_TRUE(is_refused([&] { iso::run<lagging>(backend, domain_of(all), iso::into(out), u); },
                           {"scan along k", "[0, 3)", "[-1, 2)"}));
    EXPECT_TRUE(is_refused([&] { iso::run<gradient>(backend, domain_of(all), iso::into(u), u); }, {"overlaps"}));
    auto plane = iso::make_field<double>(backend, iso::domain{i.range(0, 5), j.range(0, 4)});
    EXPECT_TRUE(is_refused([&] { iso::run<running_sum<k>>(backend, domain_of(all), iso::into(plane), u); },
                           {"overlaps itself", "varies"}));
    EXPECT_TRUE(is_untouched(out) && is_untouched(u));
}

}  // namespace tests::scans
