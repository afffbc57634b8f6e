// Look-up tables, and switches that are known at run time.
#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::lookups {

inline constexpr iso::dimension<"kelvin"> kelvin;
inline constexpr iso::dimension<"species"> species;

constexpr auto or_else(auto read, double otherwise) { return iso::where(iso::isnan(read), otherwise, read); }

inline constexpr iso::stencil tabulated = [](auto n, auto table, auto q, auto which) {
    return iso::tuple(or_else(table.at(species, 1)[n()], -1),
                      or_else(q.at(species, which())(i + 1), -2) + q[iso::cast<int>(n() > 0)]);
};

inline constexpr iso::stencil at_level = [](auto p, auto level) { return or_else(p.at(k, level())(i - 1), -1); };

inline constexpr auto of_argument_and_stage = [](auto table, auto p, auto n) {
    return iso::tuple(at_level(table, iso::position(k) + n), at_level(iso::lookup(2 * p, k), iso::position(k) + n));
};

inline number whole_noise(int x, int y, int z) { return static_cast<int>(9 * noise(5)(x, y, z)) - 4; }

BACKEND_SUITE(lookup);

TYPED_TEST(lookup, reads_along_dimensions_that_the_domain_lacks) {
    TypeParam const backend;
    box const all{0, 23, 0, 5, 0, 1};
    auto const n = make<int>(backend, all, whole_noise);
    auto table = iso::make_field<double>(backend, iso::domain(species.range(0, 2), kelvin.range(-3, 4)), "table");
    elements_along(table, species, kelvin).fill(ramp);
    auto q = iso::make_field<double>(backend, iso::domain(i.range(0, 24), j.range(0, 5), species.range(0, 3)), "q");
    elements_along(q, i, j, species).fill(ramp);
    std::array out{make(backend, all), make(backend, all)};
    for (int const which : {2, 3, -1}) {
        iso::run<tabulated>(backend, domain_of(all), iso::into(out), n, iso::lookup(table, kelvin, species),
                            iso::lookup(q, species), which);
        EXPECT_TRUE(holds(out[0], all, [](int x, int y, int z) {
            int const at = static_cast<int>(whole_noise(x, y, z));
            return at >= -3 && at < 4 ? ramp(1, at, 0) : -1;
        }));
        EXPECT_TRUE(holds(out[1], all, [&](int x, int y, int z) {
            return (which == 2 ? ramp(x + 1, y, 2) : -2) + ramp(x, y, whole_noise(x, y, z) > 0 ? 1 : 0);
        }));
    }
}

TYPED_TEST(lookup, reads_any_of_a_field_s_own_levels_without_a_halo) {
    TypeParam const backend;
    box const all{1, 20, 0, 3, 0, 11};
    auto p = make(backend, {0, 20, 0, 3, 0, 12}, ramp, "p");
    auto const n = make<int>(backend, all, whole_noise);
    auto first = make(backend, all);
    auto second = make(backend, all);
    box const part{1, 20, 0, 3, 2, 11};
    auto const run_into = [&](auto& out) {
        iso::run<of_argument_and_stage>(backend, domain_of(part).within(domain_of(all)), iso::into(out, second),
                                        iso::lookup(p, k), p, n);
    };
    run_into(first);
    auto const want = [](int factor, int levels) {
        return [=](int x, int y, int z) {
            int const level = z + static_cast<int>(whole_noise(x, y, z));
            return level >= 0 && level < levels ? factor * ramp(x - 1, y, level) : -1;
        };
    };
    EXPECT_TRUE(holds(first, part, want(1, 12)));
    EXPECT_TRUE(holds(second, part, want(2, 11)));
    EXPECT_TRUE(is_refused([&] { run_into(p); }, {"output 1 \"p\" overlaps input 1 \"p\""}));
}

inline constexpr iso::stencil picked = [](auto p, auto level) { return p.at(k, level())(); };
inline constexpr auto picked_from_stage = [](auto p, auto level) { return picked(iso::lookup(p + 1, k), level); };

TEST(lookup_checked, follows_the_index_to_a_fault) {
    iso::checked<tuned_backend> const backend;
    box const all{0, 3, 0, 2, 0, 4};
    auto p = iso::make_field<double>(backend, domain_of(all), "p");
    elements_of(iso::view(p, domain_of({0, 3, 0, 2, 0, 3}))).fill(ramp);
    auto out = make(backend, all);
    auto const run_at = [&](int level) {
        iso::run<picked_from_stage>(backend, domain_of(all), iso::into(out), p, level);
    };
    run_at(2);
    EXPECT_TRUE(holds(out, all, [](int x, int y, int) { return ramp(x, y, 2) + 1; }));
    EXPECT_TRUE(is_refused([&] { run_at(3); }, {"input 1 \"p\" at i = 0, j = 0, k = 3", "never written"}));
    EXPECT_TRUE(is_refused([&] { run_at(-1); }, {"looks up the index -1 in the result of stage 0", "[0, 4)"}));
}

inline constexpr iso::stencil upwind = [](auto u) { return u() - u(i - 1); };
inline constexpr iso::stencil above = [](auto u) { return u(j + 1); };

inline constexpr auto switched = [](auto u, auto forcing, auto scheme) {
    return above(iso::choose(scheme == 1, upwind(u), iso::choose(scheme > 1, u * forcing, 5)));
};

BACKEND_SUITE(choose);

TYPED_TEST(choose, needs_no_array_for_the_side_that_is_off) {
    TypeParam const backend;
    box const all{0, 18, 0, 5, 0, 2};
    auto const wide = make(backend, all.grown(1, 1), ramp);
    auto const tight = make(backend, {0, 18, 1, 6, 0, 2}, noise(1));
    decltype(make(backend, all)) const none;
    auto out = make(backend, all);
    auto const run_with = [&](auto const& u, auto const& forcing, int scheme) {
        iso::run<switched>(backend, domain_of(all), iso::into(out), u, forcing, scheme);
    };
    run_with(none, none, 0);
    EXPECT_TRUE(holds(out, all, [](int, int, int) { return 5; }));
    run_with(wide, none, 1);
    EXPECT_TRUE(holds(out, all, [](int, int, int) { return 1; }));
    run_with(tight, wide, 2);
    EXPECT_TRUE(holds(out, all, [](int x, int y, int z) { return noise(1)(x, y + 1, z) * ramp(x, y + 1, z); }));
    EXPECT_TRUE(is_refused([&] { run_with(tight, wide, 1); }, {"input 1", "must cover [-1, 18)"}));
    EXPECT_TRUE(is_refused([&] { run_with(wide, none, 2); }, {"input 2", "must cover"}));
}

}  // namespace tests::lookups
