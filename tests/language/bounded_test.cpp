// Reads at offsets that data decides.
#include <algorithm>
#include <cmath>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::bounded_offsets {

/// Linear interpolation at the departure point, along i and then a whole step along j. NaN shows as -1000.
inline constexpr iso::stencil depart = [](auto q, auto courant, auto rows) {
    auto const whole = iso::floor(-courant());
    auto const cell = i + iso::bounded<-3, 2>(iso::cast<int>(whole));
    auto const row = j + 1 + iso::bounded<-1, 0>(rows());
    auto const found = q(cell, row) + (-courant() - whole) * (q(cell + 1, row) - q(cell, row));
    return iso::where(iso::isnan(found), -1000, found);
};
inline constexpr auto staged = [](auto q, auto courant, auto rows) { return depart(increment(q), courant, rows); };

static_assert(iso::reach<staged, 0>.lo(i) == -3 && iso::reach<staged, 0>.hi(i) == 3 &&
              iso::reach<staged, 0>.lo(j) == 0 && iso::reach<staged, 0>.hi(j) == 1);

/// Some points are beyond the bound.
inline number courant(int x, int y, int z) { return std::floor(80 * noise(1)(x, y, z)) / 8 - 5; }
inline number rows(int x, int y, int z) { return std::floor(4 * noise(2)(x, y, z)) - 2; }

inline number departed(int x, int y, int z) {
    number const whole = std::floor(-courant(x, y, z));
    if (whole < -3 || whole > 2 || rows(x, y, z) < -1 || rows(x, y, z) > 0) return -1000;
    int const cell = x + int(whole);
    int const row = y + 1 + int(rows(x, y, z));
    formula const q = whole_numbers(3);
    return q(cell, row, z) + (-courant(x, y, z) - whole) * (q(cell + 1, row, z) - q(cell, row, z));
}

inline box read_for(box inner) { return {inner.x0 - 3, inner.x1 + 3, inner.y0, inner.y1 + 1, inner.z0, inner.z1}; }

BACKEND_SUITE(bounded_offset);

TYPED_TEST(bounded_offset, reads_a_stage) {
    std::size_t n = 0;
    for (box const inner : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        auto out = make(backend, inner.grown(1, 1));
        iso::run<staged>(backend, domain_of(inner), iso::into(out), make(backend, read_for(inner), whole_numbers(3)),
                         make(backend, inner, courant), make<std::int64_t>(backend, inner, rows));
        ASSERT_TRUE(holds(out, inner, [](int x, int y, int z) {
            return departed(x, y, z) == -1000 ? -1000 : departed(x, y, z) + 1;
        }));
    }
}

TYPED_TEST(bounded_offset, stays_inside_a_view_and_needs_the_whole_bound_as_halo) {
    for (layout const& shape : foreign_layouts())
        for (box const inner : {box{0, 3, 0, 1, 0, 2}, box{-2, 35, 1, 12, 0, 2}}) {
            foreign<float> const out(inner, shape);
            foreign<float> const speed(inner, shape, courant);
            foreign<int> const steps(inner, shape, rows);
            auto const run = [&](box bounds) {
                foreign<float> const q(bounds, shape, whole_numbers(3), "q");
                iso::run<depart>(TypeParam{}, domain_of(inner), iso::into(out.view), q.view, speed.view, steps.view);
                TypeParam{}.wait();
            };
            ASSERT_TRUE(is_refused([&] { run(inner.grown(2, 1)); }, {"\"q\"", "offsets -3 to 3"}));
            run(read_for(inner));
            ASSERT_TRUE(holds(out.view, inner, departed)) << shape.name;
        }
}

inline constexpr iso::stencil look_up = [](auto table, auto n) { return table(i + iso::bounded<-2, 1>(n())); };
inline constexpr iso::stencil look_up_near = [](auto table, auto n) {
    return table(i + iso::bounded<-2, 1>(iso::clamp(n(), -2, 1)));
};

TYPED_TEST(bounded_offset, into_integers_is_refused_unless_it_cannot_pass_its_bounds) {
    TypeParam const backend;
    box const inner{-2, 35, 1, 4, 0, 2};
    auto const steps = [](int x, int y, int z) { return std::floor(8 * noise(2)(x, y, z)) - 4; };
    auto const table = make<int>(backend, inner.grown(2, 0), whole_numbers(3));
    auto const n = make<int>(backend, inner, steps);
    auto out = make<int>(backend, inner);
    EXPECT_TRUE(is_refused([&] { iso::run<look_up>(backend, domain_of(inner), iso::into(out), table, n); },
                           {"stage 0", "bounded_test.cpp", "isotach::clamp"}));
    EXPECT_TRUE(is_untouched(out));
    iso::run<look_up_near>(backend, domain_of(inner), iso::into(out), table, n);
    EXPECT_TRUE(holds(out, inner, [&](int x, int y, int z) {
        return whole_numbers(3)(x + std::clamp(int(steps(x, y, z)), -2, 1), y, z);
    }));
}

}  // namespace tests::bounded_offsets
