// Scans with one body.
#include <type_traits>

#include "support/programs.hpp"

namespace tests::recurrences {

ISOTACH_BUNDLE(carried, flux, levels);
ISOTACH_BUNDLE(column, q, speed);

inline constexpr auto fall =
    iso::scan(iso::backward(k), iso::initial(carried{iso::input<1>, 0}), [](auto above, auto c, auto) {
        auto const leaving = (c.q() + above.flux) * c.speed;
        return iso::tuple(carried{leaving, above.levels + 1}, iso::tuple(above.flux - leaving, above.levels));
    });

/// It reads the level below, and so needs no halo only because it leaves out the first.
inline constexpr auto climb = iso::scan(iso::forward(k), iso::between(k, iso::input<1>, iso::input<2>),
                                        iso::initial(0.5), [](auto below, auto q, auto, auto) {
                                            auto const sum = below + q(k - 1);
                                            return iso::tuple(sum, 2 * sum);
                                        });

BACKEND_SUITE(recurrence);

TYPED_TEST(recurrence, keeps_its_state_apart_from_its_results) {
    box const all{0, 21, 0, 3, -1, 19};
    auto const backend = varied<TypeParam>(0);
    column const c{make(backend, all, noise(1)), 0.5};
    auto const top = make(backend, {0, 21, 0, 3, 18, 19}, noise(2));
    auto change = make(backend, all);
    auto count = make<int>(backend, all);
    box const part{2, 21, 0, 3, 0, 7};
    iso::run<fall>(backend, domain_of(part).within(domain_of(all)), iso::into(change, count), c, top);
    auto const want = [](int x, int y, int z) {
        number flux = noise(2)(x, y, 18);
        for (int level = 18; level > z; --level) flux = (noise(1)(x, y, level) + flux) / 2;
        return flux - (noise(1)(x, y, z) + flux) / 2;
    };
    EXPECT_TRUE(holds(change, part, want, rounding<double>));
    EXPECT_TRUE(holds(count, part, [](int, int, int z) { return 18 - z; }));
}

TYPED_TEST(recurrence, runs_on_some_levels_in_the_precision_of_its_fields) {
    TypeParam const backend;
    box const all{0, 19, 0, 2, 0, 20};
    for (auto const& [lo, hi] : {std::pair{1, 20}, {3, 9}, {0, 4}, {5, 5}}) {
        auto const q = make<float>(backend, {0, 19, 0, 2, lo - 1, hi - 1}, noise(1));
        auto out = make(backend, all);
        iso::run<climb>(backend, domain_of(all), iso::into(out), q, lo, hi);
        auto const want = [&, first = lo, end = hi](int x, int y, int z) {
            float sum = 0.5;
            for (int level = first; level <= z; ++level) sum += static_cast<float>(noise(1)(x, y, level - 1));
            return z >= first && z < end ? 2 * sum : 0;
        };
        EXPECT_TRUE(holds(out, all, want)) << lo;
    }
}

}  // namespace tests::recurrences
