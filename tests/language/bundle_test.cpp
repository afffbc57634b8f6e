// Bundles and arrays as arguments and results.
#include <array>
#include <cmath>
#include <vector>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::bundles {

ISOTACH_BUNDLE(wind, u, v);
ISOTACH_BUNDLE(air, flow, heat, tracers);

struct constants {
    double rate = 0.25;
    int order = 2;
    float weights[3] = {1, 2, 4};
    ISOTACH_MEMBERS(rate, order, weights);
};

using cells = decltype(domain_of({}));
template <class T = double>
using field = iso::field<T, tested_memory, cells>;
using state = air<wind<field<>>, field<float>, std::array<field<>, 3>>;

inline constexpr iso::stencil tendencies = [](auto s, auto c) {
    auto const drag = iso::where(c.order == 2, s.flow.u(i + 1), s.flow.v(j - 1));
    std::array<decltype(drag * 1), 3> mixed{};
    for (int n = 0; n < 3; ++n) mixed[n] = c.weights[n] * s.tracers[(n + 1) % 3](k + n);
    return air{.flow = wind{drag, 0}, .heat = c.rate * s.heat(), .tracers = mixed};
};

inline constexpr auto two_steps = [](auto now, auto c, auto dt) {
    for (int n = 0; n < 2; ++n) {
        now = now + dt * tendencies(now, c);
        c.rate = 2 * c.rate;
    }
    return now;
};

inline state make_state(auto const& backend, box bounds, bool is_noisy) {
    auto made = iso::make_fields<state>(backend, domain_of(bounds));
    unsigned seed = 0;
    iso::map([&](auto& member) { elements_of(member).fill(is_noisy ? noise(++seed) : sentinel); }, made);
    return made;
}

TEST(bundle_reach, is_round_all_members) {
    constexpr auto reach = iso::reach_with<two_steps, 0, state, constants, double>;
    EXPECT_TRUE(reach.around(domain_of({0, 4, 0, 3, 0, 2})) == domain_of({0, 6, -1, 3, 0, 5}));
}

BACKEND_SUITE(bundle);

TYPED_TEST(bundle, nests_and_comes_back_as_a_result) {
    TypeParam const backend;
    box const all{-1, 18, 0, 5, 0, 3};
    state const now = make_state(backend, all.grown(2, 1, 4), true);
    for (int const order : {2, 4}) {
        state next = make_state(backend, all.grown(1, 1), false);
        iso::run<two_steps>(backend, domain_of(all), iso::into(next), now, constants{.order = order}, 0.5);
        auto const u = [&](int x, int y, int z) {
            return noise(1)(x, y, z) + (order == 2 ? noise(1)(x + 1, y, z) : noise(2)(x, y - 1, z)) / 2;
        };
        auto const tracer = [](int n, int x, int y, int z) {
            return noise(4 + n)(x, y, z) + (1 << n) * noise(4 + (n + 1) % 3)(x, y, z + n) / 2;
        };
        EXPECT_TRUE(holds(next.flow.u, all, [&](int x, int y, int z) {
            return u(x, y, z) + (order == 2 ? u(x + 1, y, z) : noise(2)(x, y - 1, z)) / 2;
        }));
        EXPECT_TRUE(holds(next.flow.v, all, noise(2)));
        EXPECT_TRUE(holds(
            next.heat, all, [](int x, int y, int z) { return 1.125 * 1.25 * noise(3)(x, y, z); }, rounding<float>));
        for (int n = 0; n < 3; ++n)
            EXPECT_TRUE(holds(next.tracers[n], all, [&](int x, int y, int z) {
                return tracer(n, x, y, z) + (1 << n) * tracer((n + 1) % 3, x, y, z + n) / 2;
            }));
    }

    state small = make_state(backend, all.grown(2, 1, 4), true);
    small.tracers[1] = make(backend, all, ramp, "rain");
    state next = make_state(backend, all, false);
    EXPECT_TRUE(is_refused(
        [&] { iso::run<two_steps>(backend, domain_of(all), iso::into(next), std::as_const(small), constants{}, 0.5); },
        {"member tracers[1] of input 1 \"rain\" must cover", "along k"}));
    EXPECT_TRUE(is_untouched(next.heat));
}

inline constexpr auto mix = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto q, auto c) {
    for (int n : levels) {
        out.u[n] = 0;
        for (int s = 0; s < 3; ++s) out.u[n] += c.weights[s] * q[s][n];
        out.v[n] = q[1][n + c.order];
    }
});

TYPED_TEST(bundle, passes_to_a_column_kernel) {
    TypeParam const backend;
    box const all{0, 9, 0, 4, 0, 5};
    state const now = make_state(backend, all.grown(0, 0, 2), true);
    state next = make_state(backend, all, false);
    auto const run_with = [&](int order) {
        iso::run<mix>(backend, domain_of(all), iso::into(next.flow), now.tracers, constants{.order = order});
        backend.wait();
    };
    run_with(2);
    EXPECT_TRUE(holds(next.flow.u, all, [](int x, int y, int z) {
        return noise(4)(x, y, z) + 2 * noise(5)(x, y, z) + 4 * noise(6)(x, y, z);
    }));
    EXPECT_TRUE(holds(next.flow.v, all, [](int x, int y, int z) { return noise(5)(x, y, z + 2); }));
    EXPECT_TRUE(is_refused([&] { run_with(3); }, {"member [1] of input 1 at k = 7"}));
}

template <class Field>
struct dated {
    double time = 0;
    Field main;
    std::vector<Field> others;
    ISOTACH_MEMBERS(time, main, others);
};

inline constexpr iso::stencil damped = [](auto u, auto c) { return c.rate * u(j + 1); };

TYPED_TEST(bundle, is_filled_and_copied_with_its_lists) {
    TypeParam const backend;
    box const inner{0, 5, 0, 4, 0, 2};
    box const all{-2, 7, -1, 4, 0, 2};
    auto const made = [&](bool is_noisy) {
        dated<field<>> fields{is_noisy ? 7.0 : 0.0, make(backend, all, is_noisy ? noise(0) : sentinel), {}};
        for (unsigned n = 1; n < 60; ++n) fields.others.push_back(make(backend, all, is_noisy ? noise(n) : sentinel));
        return fields;
    };
    auto from = made(true);
    auto to = made(false);
    iso::fill_halo(backend, domain_of(inner), iso::into(from), iso::periodic(i),
                   iso::computed<damped>(iso::lower(j), constants{}));
    iso::copy(backend, iso::into(to), from);
    EXPECT_EQ(to.time, 7);
    for (unsigned n = 0; n < 60; ++n)
        ASSERT_TRUE(holds(n == 0 ? to.main : to.others[n - 1], all, [&](int x, int y, int z) {
            return noise(n)((x + 5) % 5, std::max(y, 0), z) / (y < 0 ? 4 : 1);
        })) << n;

    to.others.pop_back();
    EXPECT_TRUE(is_refused([&] { iso::copy(backend, iso::into(to), from); }, {"as many fields", "58 and 59"}));
}

TYPED_TEST(bundle, is_refused_as_a_whole) {
    TypeParam const backend;
    box const all{0, 5, 0, 4, 0, 2};
    wind to{make(backend, all), make(backend, all.grown(1, 0))};
    wind const from{make(backend, all, ramp), make(backend, all, ramp)};
    EXPECT_TRUE(
        is_refused([&] { iso::copy(backend, iso::into(to), from); }, {"member v of input 1", "must cover [-1, 6)"}));
    EXPECT_TRUE(is_untouched(to.u));
    EXPECT_TRUE(
        is_refused([&] { iso::copy(backend, domain_of(all), iso::into(to), wind{iso::view(to.v), iso::view(to.u)}); },
                   {"member u of output 1", "overlaps member v of input 1"}));
    EXPECT_TRUE(
        is_refused([&] { iso::fill_halo(backend, domain_of(all.grown(1, 0)), iso::into(to), iso::periodic(i)); },
                   {"member u of field 1", "must cover"}));
}

inline constexpr iso::stencil from_second = [](auto q, auto by) { return q[0]() + q[1](i + iso::bounded<0, 1>(by())); };
inline constexpr auto of_two_kinds = [](auto u, auto by) { return from_second(std::array{2 * u, u}, by); };

TEST(bundle_planned, has_an_array_whose_elements_are_read_in_different_ways) {
    tuned_backend const backend;
    box const all{0, 21, 0, 3, 0, 2};
    auto out = make(backend, all);
    auto const odd = [](int x, int, int) { return x % 2; };
    iso::run<of_two_kinds>(backend, domain_of(all), iso::into(out), make(backend, all.grown(1, 0), ramp),
                           make<int>(backend, all, odd));
    EXPECT_TRUE(holds(out, all, [](int x, int y, int z) { return 3 * ramp(x, y, z) + x % 2; }));
}

inline constexpr auto at_order = [](auto u, auto c) { return iso::at_level(k, c.order, u) + 0; };

TYPED_TEST(bundle, has_a_number_that_chooses_a_level) {
    TypeParam const backend;
    box const all{0, 11, 0, 3, 1, 4};
    auto out = make(backend, all);
    iso::run<at_order>(backend, domain_of(all), iso::into(out), make(backend, all, ramp), constants{});
    EXPECT_TRUE(holds(out, all, [](int x, int y, int) { return ramp(x, y, 2); }));
}

inline constexpr iso::dimension<"species"> species;

inline constexpr auto rotate = [](auto q) { return std::array{q[1] + 0, q[2] * 2, q[0] - q[1]}; };

TYPED_TEST(bundle, of_slices_serves_a_dimension_that_the_domain_lacks) {
    TypeParam const backend;
    auto q = iso::make_field<double>(backend, iso::domain(i.range(0, 11), j.range(0, 3), species.range(1, 4)));
    elements_along(q, i, j, species).fill(ramp);
    iso::run<rotate>(backend, iso::domain{i.range(0, 11), j.range(0, 3)}, iso::into(iso::slices<3>(q, species)),
                     iso::slices<3>(q, species));
    EXPECT_TRUE(elements_along(q, i, j, species).holds({0, 11, 0, 3, 1, 4}, [](int x, int y, int s) {
        return s == 3 ? -10000 : s * ramp(x, y, s + 1);
    }));
    EXPECT_TRUE(is_refused([&] { iso::slices<4>(q, species); }, {"slices<4>", "[1, 4)"}));
}

}  // namespace tests::bundles
