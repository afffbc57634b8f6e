// Wiring stencils into programs: offsets between stages, tuples, loops, numbers and positions.
#include <utility>

#include "support/programs.hpp"

namespace tests::programs {

constexpr box inner{-3, 38, 1, 12, 0, 3};

BACKEND_SUITE(program);

inline constexpr iso::stencil below = [](auto u) { return u(k - 1); };
inline constexpr auto stage_below = [](auto u) { return below(identity(u)); };

TYPED_TEST(program, reads_a_stage_one_level_down) {
    box const column{0, 9, 0, 7, 0, 33};
    for (int n = 0; n < 6; ++n) {
        auto const backend = varied<TypeParam>(n);
        auto out = make(backend, column);
        iso::run<stage_below>(backend, domain_of(column), iso::into(out), make(backend, {0, 9, 0, 7, -1, 32}, ramp));
        EXPECT_TRUE(holds(out, column, [](int x, int y, int z) { return ramp(x, y, z) - 10000; }));
    }
}

inline constexpr iso::stencil south_difference = [](auto u) { return u(j - 1) - u(); };
inline constexpr iso::stencil east_difference = [](auto u) { return u(i + 1) - u(); };
inline constexpr auto crossed = [](auto u) {
    auto p = south_difference(u);
    return east_difference(product(p, p));
};

TYPED_TEST(program, extends_a_stage_to_the_last_column_that_the_next_reads) {
    TypeParam const backend;
    box const plane{0, 6, 0, 5, 0, 1};
    auto out = make(backend, plane.grown(1, 1));
    iso::run<crossed>(backend, domain_of(plane), iso::into(out),
                      make(backend, {0, 7, -1, 5, 0, 1}, [](int x, int y, int) { return (x + 2) * y; }));
    EXPECT_TRUE(holds(out, plane, [](int x, int, int) { return 2 * x + 5; }));
}

inline constexpr auto through_temporary = [](auto u) { return identity(identity(u)); };

TYPED_TEST(program, copies_through_temporaries_and_leaves_the_halo) {
    TypeParam const backend;
    box const small{0, 13, 0, 7, 0, 3};
    for (int halo = 0; halo <= 5; ++halo) {
        auto out = make(backend, small.grown(halo, halo));
        iso::run<through_temporary>(backend, domain_of(small), iso::into(out),
                                    make(backend, small.grown(halo, halo), noise(1)));
        EXPECT_TRUE(holds(out, small, noise(1)));
        iso::run<deep_average>(backend, domain_of(small), iso::into(out),
                               make(backend, small.grown(depth + halo, depth + halo), ramp));
        EXPECT_TRUE(holds(out, small, ramp));
    }
}

inline constexpr iso::stencil leap = [](auto old, auto now) { return iso::tuple(now(), old(j + 1) - 2 * now(i - 1)); };
inline constexpr auto three_leaps = [](auto old, auto now) { return iso::repeat<3>(leap, old, now); };

TYPED_TEST(program, repeats_a_step_with_several_states) {
    TypeParam const backend;
    formula old = noise(1);
    formula now = noise(2);
    auto a = make(backend, inner);
    auto b = make(backend, inner);
    iso::run<three_leaps>(backend, domain_of(inner), iso::into(a, b), make(backend, inner.grown(3, 3), old),
                          make(backend, inner.grown(3, 3), now));
    for (int n = 0; n < 3; ++n)
        old = std::exchange(now, [old, now](int x, int y, int z) { return old(x, y + 1, z) - 2 * now(x - 1, y, z); });
    EXPECT_TRUE(holds(a, inner, old));
    EXPECT_TRUE(holds(b, inner, now));
}

inline constexpr auto looped = [](auto u) {
    u = iso::repeat<0>(increment, u);
    for (int n = 1; n <= 3; ++n) u = product(east_difference(u), n);
    return u;
};

TYPED_TEST(program, assigns_to_its_variable_in_a_plain_loop) {
    TypeParam const backend;
    formula const u = noise(1);
    auto out = make(backend, inner);
    iso::run<looped>(backend, domain_of(inner), iso::into(out), make(backend, inner.grown(3, 0), u));
    EXPECT_TRUE(holds(out, inner, [&](int x, int y, int z) {
        return 6 * (u(x + 3, y, z) - 3 * u(x + 2, y, z) + 3 * u(x + 1, y, z) - u(x, y, z));
    }));
}

inline constexpr iso::stencil place = [](auto x, auto y, auto z, auto scale) {
    return scale(i + 4) * (x(i + 1, j + 5) + 100 * y(j - 2) + 10000 * z());
};
inline constexpr auto placed = [](auto z) { return below(place(iso::position(i), iso::position(j), z, 2)); };

TYPED_TEST(program, reads_positions_and_numbers_at_offsets) {
    TypeParam const backend;
    auto out = make<int>(backend, inner.grown(1, 1));
    iso::run<placed>(backend, domain_of(inner), iso::into(out), iso::position(k));
    EXPECT_TRUE(holds(out, inner, [](int x, int y, int z) { return 2 * ramp(x + 1, y - 2, z - 1); }));
}

inline constexpr auto shared_results = [](auto u, auto) {
    auto slope = east_difference(u);
    return iso::tuple(slope, south_difference(slope), slope, u);
};

TYPED_TEST(program, returns_a_stage_that_is_also_read_a_stage_twice_and_an_input) {
    TypeParam const backend;
    formula const u = noise(1);
    box const all = inner.grown(1, 1);
    auto slope = make(backend, all);
    auto twist = make(backend, all);
    auto again = make(backend, inner);
    auto same = make(backend, all);
    auto const unread = make(backend, box{});
    iso::run<shared_results>(backend, domain_of(inner), iso::into(slope, twist, again, same), make(backend, all, u),
                             unread);
    auto const want = [&](int x, int y, int z) { return u(x + 1, y, z) - u(x, y, z); };
    EXPECT_TRUE(holds(slope, inner, want));
    EXPECT_TRUE(holds(twist, inner, [&](int x, int y, int z) { return want(x, y - 1, z) - want(x, y, z); }));
    EXPECT_TRUE(holds(again, inner, want));
    EXPECT_TRUE(holds(same, inner, u));
}

inline constexpr iso::stencil pair_sum = [](auto u) { return u() + u(i + 1, j + 1); };

/// Coarsens, recurses and smooths, as a multigrid cycle does. `plain` follows it with serial loops.
template <class Backend, class Field>
void cycle(Backend const& backend, int size, Field& u, table& plain) {
    if (size == 0) return;
    box const level{0, size, 0, size, 0, 1};
    box const coarse{0, size / 2, 0, size / 2, 0, 1};
    auto v = make(backend, level);
    iso::run<pair_sum>(backend, domain_of(coarse), iso::into(v), u);
    table plain_v(level, [&](int x, int y, int z) {
        return coarse.contains(x, y, z) ? plain(x, y, z) + plain(x + 1, y + 1, z) : sentinel(x, y, z);
    });
    cycle(backend, size / 2, v, plain_v);
    iso::run<through_temporary>(backend, domain_of(coarse), iso::into(u), v);
    plain = table(level, [&](int x, int y, int z) { return (coarse.contains(x, y, z) ? plain_v : plain)(x, y, z); });
    EXPECT_TRUE(holds(u, level, plain));
}

TYPED_TEST(program, runs_at_every_depth_of_a_recursion) {
    box const finest{0, 64, 0, 64, 0, 1};
    auto u = make(TypeParam{}, finest, noise(1));
    table plain(finest, noise(1));
    cycle(TypeParam{}, 64, u, plain);
}

}  // namespace tests::programs
