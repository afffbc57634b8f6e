// Upwind transport and a decay chain of several tracers, in four dimensions. The wind lacks the user's dimension, and
// the decay rates have no other.
#include <cstddef>

#include "problem.hpp"

namespace tests::regression::decay_chain {

inline constexpr iso::dimension<"species"> species;

inline constexpr iso::stencil flux = [](auto q, auto wind) { return wind() * iso::where(wind() > 0, q(), q(i + 1)); };
inline constexpr iso::stencil update = [](auto q, auto f, auto decayed) {
    return q() - (f() - f(i - 1)) - decayed() + decayed(species - 1);
};
inline constexpr iso::stencil decay = [](auto q, auto rate) { return rate() * q(); };
inline constexpr auto step = [](auto q, auto wind, auto rate) { return update(q, flux(q, wind), decay(q, rate)); };

inline auto with_species(box bounds, int lo, int hi) {
    return iso::domain{i.range(bounds.x0, bounds.x1), j.range(bounds.y0, bounds.y1), k.range(bounds.z0, bounds.z1),
                       species.range(lo, hi)};
}

elements one_species(auto const& field, box bounds, int n) {
    return {field.origin() + (n - field.bounds().lo(species)) * field.stride(species),
            bounds,
            {field.stride(i), field.stride(j), field.stride(k)}};
}

PROBLEM(tracers);

TYPED_TEST(tracers, fields) {
    auto const speed = [](int x, int y, int z) { return noise(9)(x, y, z) - 0.5; };
    auto const rate_of = [](int n, int = 0, int = 0) { return (n + 1) / 8.0; };
    std::size_t trial = 0;
    for (box const whole : small_boxes()) {
        auto const backend = backend_for(++trial);
        int const count = 2 + int(trial % 4);
        shared_domain const cells(with_species(whole, 1, count), trial, i, j);
        box const inner = cells.own();
        box const all = inner.grown(1, 0);
        auto q = iso::make_field<TypeParam>(backend, with_species(all, 0, count));
        auto out = iso::make_field<TypeParam>(backend, with_species(all, 0, count));
        auto rate = iso::make_field<TypeParam>(backend, iso::domain{species.range(0, count)});
        auto wind = make<TypeParam>(backend, all, cells.where_owned(speed));
        elements_along(rate, species).fill(rate_of);
        for (int n = 0; n < count; ++n) {
            one_species(q, all, n).fill(cells.where_owned(noise(n)));
            one_species(out, all, n).fill(sentinel);
        }

        cells.use([&](auto const& where) { iso::run<step>(backend, where, iso::into(out), q, wind, rate); });
        backend.wait();

        ASSERT_TRUE(one_species(out, all, 0).holds({}, sentinel));
        for (int n = 1; n < count; ++n) {
            formula const own = noise(n);
            formula const parent = noise(n - 1);
            auto const face = [&](int x, int y, int z) {
                return speed(x, y, z) * own(speed(x, y, z) > 0 ? x : x + 1, y, z);
            };
            auto const want = [&](int x, int y, int z) {
                return (1 - rate_of(n)) * own(x, y, z) - face(x, y, z) + face(x - 1, y, z) +
                       rate_of(n - 1) * parent(x, y, z);
            };
            ASSERT_TRUE(one_species(out, all, n).holds(inner, want, rounding<TypeParam>)) << "species " << n;
        }
    }
}

}  // namespace tests::regression::decay_chain
