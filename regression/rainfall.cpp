// Time steps of a small model: a halo fill, a stencil, a column kernel whose levels depend on the data, and a budget.
#include <algorithm>
#include <cstddef>
#include <utility>

#include "problem.hpp"

namespace tests::regression::falling_rain {

inline constexpr iso::stencil drift = [](auto q) { return 0.5 * q() + 0.25 * (q(i - 1) + q(j + 1)); };

/// From the top down, what a level holds beyond a half falls to the next, and at last to the ground.
inline constexpr auto fall = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q, auto rain) {
    for (int const n : levels.reversed()) {
        auto const excess = q[n] - 0.5F;
        if (excess <= 0) continue;
        q[n] -= excess;
        (n > levels.lo() ? q[n - 1] : rain()) += excess;
    }
});

inline constexpr iso::stencil amount = [](auto rain) { return rain(); };

constexpr int steps = 2;

/// The water after a step, with all the rain so far as one more level below it.
inline table stepped(box all, table const& old) {
    auto const drifted = [&](int x, int y, int z) {
        if (z < all.z0) return old(x, y, z);
        return old(x, y, z) / 2 +
               (old(x > all.x0 ? x - 1 : all.x1 - 1, y, z) + old(x, std::min(y + 1, all.y1 - 1), z)) / 4;
    };
    return {{all.x0, all.x1, all.y0, all.y1, all.z0 - 1, all.z1}, [&](int x, int y, int z) {
                number water = drifted(x, y, all.z1 - 1);
                for (int level = all.z1 - 2; level >= z; --level)
                    water = drifted(x, y, level) + std::max(water - 0.5L, 0.0L);
                return z < all.z0 ? water : std::min(water, 0.5L);
            }};
}

inline table reference(box all) {
    table state({all.x0, all.x1, all.y0, all.y1, all.z0 - 1, all.z1},
                [&, start = noise(1)](int x, int y, int z) { return z < all.z0 ? 0 : start(x, y, z); });
    for (int step = 0; step < steps; ++step) state = stepped(all, state);
    return state;
}

PROBLEM(rainfall);

TYPED_TEST(rainfall, fields) {
    std::size_t n = 0;
    for (box const all : small_boxes()) {
        auto const backend = backend_for(++n);
        shared_domain const cells(domain_of(all), n, i, j, iso::periodic(i));
        box const own = cells.own();
        box const held = own.empty() ? own : own.grown(1, 1);
        auto q = make<TypeParam>(backend, held, cells.where_owned(noise(1)));
        auto next = make<TypeParam>(backend, held);
        auto rain = iso::make_field<TypeParam>(backend, iso::domain{i.range(own.x0, own.x1), j.range(own.y0, own.y1)});
        elements_along(rain, i, j).fill([](int, int, int) { return 0; });

        auto const [total, most] = cells.use([&](auto const& where) {
            for (int step = 0; step < steps; ++step) {
                iso::fill_halo(backend, where, iso::into(q), iso::periodic(i), iso::zero_gradient(j));
                iso::run<drift>(backend, where, iso::into(next), q);
                iso::run<fall>(backend, where, iso::into(next, rain));
                std::swap(q, next);
            }
            return iso::reduce<amount>(backend, where, iso::tuple(iso::op::exact_sum, iso::op::max), rain);
        });
        backend.wait();

        table const want = reference(all);
        auto const ground = [&](int x, int y, int) { return want(x, y, all.z0 - 1); };
        // The halo holds whatever an earlier step left there.
        ASSERT_TRUE(holds(iso::view(q, domain_of(own)), own, want, rounding<TypeParam>));
        ASSERT_TRUE(
            elements_along(rain, i, j).holds({own.x0, own.x1, own.y0, own.y1, 0, 1}, ground, rounding<TypeParam>));
        number sum = 0;
        number greatest = 0;
        all.for_each([&](int x, int y, int z) {
            sum += ground(x, y, z);
            greatest = std::max(greatest, ground(x, y, z));
        });
        ASSERT_NEAR(total, double(sum), rounding<TypeParam> * double(1 + sum)) << all;
        ASSERT_NEAR(most, double(greatest), rounding<TypeParam>) << all;
    }
}

}  // namespace tests::regression::falling_rain
