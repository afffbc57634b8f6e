// `when` and `iterate`, against the same code with `if` and `for`.
#include <array>
#include <cmath>

#include <isotach/explain/explain.hpp>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::blocks {

inline constexpr iso::stencil phases = [](auto t, auto q, auto is_on) {
    auto heat = t();
    std::array water{q(), iso::zero_like(q)};
    auto events = iso::cast<int>(iso::zero_like(q));
    auto scratch = q();  // It is assigned before each use, so no block lists it.
    iso::when(
        heat < 0.3, iso::into(heat, water, events),
        [&] {
            scratch = iso::min(water[0], q(i + 1));
            water[0] -= scratch, water[1] += scratch;
            iso::when(scratch > 0.5 && is_on(), iso::into(heat, events), [&] { heat += t(j - 1), events = 3; });
        },
        [&] {
            scratch = heat / 2;
            iso::when(is_on(), iso::into(heat), [&] { heat = scratch; }, [&] { heat = 7; });
            events += 1;
        });
    return iso::tuple(heat, water[0] - 2 * water[1], iso::cast<double>(events));
};

inline constexpr auto only_events = [](auto t, auto q) { return phases(t, q, true).template get<2>(); };

inline std::array<number, 3> plain_phases(int x, int y, int z, bool is_on) {
    number const heat = noise(1)(x, y, z);
    number const water = noise(2)(x, y, z);
    if (heat >= number{0.3}) return {is_on ? heat / 2 : 7, water, 1};
    number const frozen = std::min(water, noise(2)(x + 1, y, z));
    bool const is_strong = frozen > 0.5 && is_on;
    return {heat + (is_strong ? noise(1)(x, y - 1, z) : 0), water - 3 * frozen, is_strong ? number{3} : 0};
}

static_assert(iso::reach<phases, 0>.lo(j) == -1 && iso::reach<phases, 1>.hi(i) == 1);
static_assert(iso::reach<only_events, 0>.lo(j) == 0 && iso::reach<only_events, 1>.hi(i) == 1);

template <class T>
struct matrix {
    std::array<std::array<T, 5>, 5> rows;
};

/// g++ 12 gives the elements that nothing has touched other bits than the rest.
inline constexpr iso::stencil in_matrix = [](auto u) {
    matrix<decltype(u())> m{};
    iso::when(u() > 0, iso::into(m.rows[4]), [&] { m.rows[4][0] += u(i + 1); });
    return m.rows[4][0];
};
static_assert(iso::reach<in_matrix, 0>.hi(i) == 1);

inline constexpr iso::stencil root = [](auto a, auto tolerance) {
    auto x = iso::zero_like(a) + 1;
    auto passes = iso::zero_like(a);
    auto const has_converged = iso::iterate<6>(iso::into(x, passes), [&] {
        auto change = (x - a() / x) / 2;
        iso::when(change > 8, iso::into(change), [&] { change = 8; });
        x -= change, passes += 1;
        return iso::abs(change) < tolerance();
    });
    return iso::tuple(x, iso::where(has_converged, passes, -passes));
};

inline number radicand(int x, int y, int z) { return 1 + 400 * std::pow(noise(3)(x, y, z), 4); }

inline std::array<number, 2> plain_root(double a) {
    double x = 1;
    for (int pass = 1; pass <= 6; ++pass) {
        double const change = std::min((x - a / x) / 2, 8.0);
        x -= change;
        if (std::abs(change) < 1e-3) return {x, number(pass)};
    }
    return {x, -6};
}

BACKEND_SUITE(block);

TYPED_TEST(block, of_when_updates_its_variables_only_where_it_applies) {
    TypeParam const backend;
    box const all{-3, 70, 0, 9, 0, 3};
    auto const t = make(backend, all.grown(0, 1), noise(1));
    auto const q = make(backend, all.grown(1, 0), noise(2));
    std::array out{make(backend, all), make(backend, all), make(backend, all)};
    for (bool const is_on : {false, true}) {
        iso::run<phases>(backend, domain_of(all), iso::into(out), t, q, is_on);
        for (int n = 0; n < 3; ++n)
            EXPECT_TRUE(holds(out[n], all, [&](int x, int y, int z) { return plain_phases(x, y, z, is_on)[n]; })) << n;
    }
    iso::run<only_events>(backend, domain_of(all), iso::into(out[0]), t, q);
    EXPECT_TRUE(holds(out[0], all, [](int x, int y, int z) { return plain_phases(x, y, z, true)[2]; }));
}

TYPED_TEST(block, of_iterate_stops_at_each_point_on_its_own_and_says_where_it_did_not) {
    TypeParam const backend;
    box const all{0, 37, 0, 7, 0, 2};
    auto const a = make(backend, all, radicand);
    std::array out{make(backend, all), make(backend, all)};
    iso::run<root>(backend, domain_of(all), iso::into(out), a, 1e-3);
    for (int n = 0; n < 2; ++n)
        EXPECT_TRUE(holds(
            out[n], all, [&](int x, int y, int z) { return plain_root(double(radicand(x, y, z)))[n]; },
            rounding<double>));
    auto const [fewest, most] = iso::reduce(backend, domain_of(all), iso::tuple(iso::op::min, iso::op::max), out[1]);
    EXPECT_EQ(fewest, -6);
    EXPECT_EQ(most, 6);
}

TEST(block_checked, counts_a_read_only_where_its_block_runs) {
    iso::checked<tuned_backend> const backend;
    box const all{0, 9, 0, 4, 0, 1};
    auto t = make(backend, all.grown(0, 1), [](int x, int, int) { return x == 8 ? 0.5 : 0.25; });
    auto q = iso::make_field<double>(backend, domain_of(all.grown(1, 0)), "q");
    elements_of(iso::view(q, domain_of(all))).fill(noise(2));
    std::array out{make(backend, all), make(backend, all), make(backend, all)};
    auto const run = [&] {
        iso::run<phases>(backend, domain_of(all), iso::into(out), std::as_const(t), std::as_const(q), true);
    };
    run();
    EXPECT_TRUE(holds(out[2], all, [](int x, int y, int z) {
        return x == 8 ? 1 : std::min(noise(2)(x, y, z), noise(2)(x + 1, y, z)) > 0.5 ? 3 : 0;
    }));
    elements_of(t).fill([](int, int, int) { return 0.25; });
    EXPECT_TRUE(is_refused(run, {"at i = 8, j = 0", "input 2 \"q\" at i = 9", "never written"}));
}

TEST(block_listing, shows_nested_regions) {
    tuned_backend const backend;
    box const all{0, 2, 0, 2, 0, 1};
    auto const a = make(backend, all);
    std::array out{make(backend, all), make(backend, all)};
    std::string const text = iso::explain_passes<root>(backend, domain_of(all), iso::into(out), a, 1e-3);
    for (char const* const line :
         {"\n    loop<6>()\n", "\n      when(", "\n      end()\n", "\n      until(", "= converged()"})
        EXPECT_NE(text.find(line), text.npos) << line << text;
}

TEST(block_on_numbers, is_an_ordinary_branch_or_loop) {
    double x = 40;
    iso::when(x > 50, iso::into(x), [&] { x = 0; }, [&] { x += 8; });
    EXPECT_TRUE(iso::iterate<9>(iso::into(x), [&] { return (x /= 2) < 5; }));
    EXPECT_EQ(x, 3);
}

}  // namespace tests::blocks
