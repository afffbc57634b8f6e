// Conditions that are a user's stencil.
#include <algorithm>

#include "support/counting.hpp"
#include "support/refusal.hpp"

namespace tests::computed_conditions {

inline constexpr iso::stencil extrapolate = [](auto u) { return 2 * u(i + 1) - u(i + 2); };
inline constexpr iso::stencil inflow = [](auto u, auto profile, auto gain, auto y) {
    return u(j - 1) + gain() * profile(i + 1) + y();
};
inline constexpr iso::stencil halve = [](auto u) { return u() / 2; };

inline number profile_at(int x, int /*y*/, int /*z*/) { return 3 * x; }

inline formula unfilled(box cells) {
    return [=](int x, int y, int z) { return cells.contains(x, y, z) ? ramp(x, y, z) : sentinel(x, y, z); };
}

/// `unfilled` after `fill_open`. Extrapolating a ramp continues it.
inline formula filled(box cells) {
    return [=](int x, int y, int z) {
        if (y < cells.y0) return sentinel(x, y, z);
        number value = ramp(std::min(x, cells.x1 - 1), std::min(y, cells.y1 - 1), z);
        for (int row = cells.y1; row <= y; ++row) value += 0.5 * profile_at(x + 1, 0, 0) + row;
        return value;
    };
}

auto make_profile(auto const& backend, int lo, int hi) {
    auto profile = iso::make_field<float>(backend, iso::domain{i.range(lo, hi)}, "profile");
    elements_along(profile, i).fill(profile_at);
    return profile;
}

void fill_open(auto const& backend, auto const& cells, auto& a, auto& b, auto const& profile) {
    iso::fill_halo(backend, cells, iso::into(a, b), iso::computed<extrapolate>(iso::lower(i)),
                   iso::zero_gradient(iso::upper(i)),
                   iso::computed<inflow>(iso::upper(j), iso::view(profile), 0.5, iso::position(j)));
}

BACKEND_SUITE(computed);

TYPED_TEST(computed, fills_outwards_from_the_field_and_its_inputs) {
    int n = 0;
    for (box const cells : {box{0, 2, 0, 1, 0, 1}, box{-3, 34, 2, 9, 1, 4}, box{0, 130, 0, 3, 0, 50}}) {
        auto const backend = varied<TypeParam>(++n);
        auto a = make(backend, cells.grown(4, 3), unfilled(cells));
        auto b = make<float>(backend, cells.grown(0, 1), unfilled(cells));
        fill_open(backend, domain_of(cells), a, b, make_profile(backend, cells.x0 - 3, cells.x1 + 5));
        EXPECT_TRUE(holds(a, cells.grown(4, 3), filled(cells)));
        EXPECT_TRUE(holds(b, cells.grown(0, 1), filled(cells)));
    }
}

TYPED_TEST(computed, may_read_a_points_old_value_on_both_sides_and_keeps_off_the_boundary_face) {
    box const cells{0, 5, 0, 4, 0, 3};
    box const all = cells.grown(0, 0, 2);
    auto w = make(TypeParam{}, all, ramp);
    auto const damping = iso::halo(iso::into(w), iso::staggered(k), iso::computed<halve>(k));
    for (int n = 0; n < 2; ++n) iso::fill_halo(TypeParam{}, domain_of(cells), damping);
    EXPECT_TRUE(holds(w, all, [](int x, int y, int z) { return ramp(x, y, z) / (z < 0 || z > 3 ? 4 : 1); }));
}

TYPED_TEST(computed, applies_only_where_a_part_touches_its_whole) {
    TypeParam const backend;
    box const cells{0, 8, 0, 4, 0, 2};
    box const all = cells.grown(2, 2);
    auto a = make(backend, all, unfilled(cells));
    auto b = make<float>(backend, all, unfilled(cells));
    auto const fill = [&](box part, auto const& profile) {
        fill_open(backend, domain_of(part).within(domain_of(cells)), a, b, profile);
    };
    fill({2, 6, 0, 3, 0, 2}, make_profile(backend, 0, 1));
    EXPECT_TRUE(holds(a, cells, ramp));
    fill({3, 8, 0, 4, 0, 2}, make_profile(backend, 4, 11));
    fill({0, 3, 0, 4, 0, 2}, make_profile(backend, -1, 4));
    EXPECT_TRUE(holds(a, all, filled(cells)));
}

TYPED_TEST(computed, refuses_reads_out_of_bounds_and_of_filled_fields) {
    TypeParam const backend;
    box const cells{0, 8, 0, 4, 0, 2};
    box const all = cells.grown(2, 2);
    auto a = make(backend, all, sentinel, "a");
    auto b = make<float>(backend, all, sentinel, "b");
    auto const fill = [&](box interior, int end) {
        fill_open(backend, domain_of(interior), a, b, make_profile(backend, -1, end));
    };
    EXPECT_TRUE(is_refused([&] { fill(cells, 10); }, {"input 1 \"profile\"", "[-1, 11) along i", "[-1, 10)"}));
    EXPECT_TRUE(is_refused([&] { fill({0, 1, 0, 4, 0, 2}, 11); }, {"reads 2 points", "along i", "only 1"}));

    auto const row_of_b = iso::view<tested_memory>(b.origin(), iso::domain{i.range(-1, 11)}, {1}, "row");
    auto const overlapping = [&] {
        iso::fill_halo(backend, domain_of(cells), iso::halo(iso::into(b), iso::zero_gradient(j)),
                       iso::halo(iso::into(a), iso::computed<inflow>(iso::upper(j), row_of_b, 1, 2)));
    };
    EXPECT_TRUE(is_refused(overlapping, {"field 1 \"b\" overlaps", "\"row\"", "earlier call"}));
    EXPECT_TRUE(is_untouched(a) && is_untouched(b));
}

#ifndef __CUDACC__
TEST(launches_of_stencil_conditions, are_one_for_each_dimension_with_a_point_to_write) {
    box const cells{0, 8, 0, 4, 0, 2};
    int launches = 0;
    counting_backend const backend{&launches};
    auto a = make(backend, cells.grown(2, 2), unfilled(cells));
    auto b = make<float>(backend, cells.grown(2, 2), unfilled(cells));
    auto const profile = make_profile(backend, -1, 11);
    fill_open(backend, a.bounds(), a, b, profile);
    EXPECT_EQ(launches, 0);
    fill_open(backend, domain_of(cells), a, b, profile);
    EXPECT_EQ(launches, 3);
}
#endif

}  // namespace tests::computed_conditions
