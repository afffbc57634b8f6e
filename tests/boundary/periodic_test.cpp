// The periodic halo fill.
#include <cstdint>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::periodic_fills {

inline int wrap(int index, int lo, int hi) { return lo + ((index - lo) % (hi - lo) + (hi - lo)) % (hi - lo); }

/// `ramp` on the interior and the sentinel around it.
inline formula unfilled(box interior) {
    return [=](int x, int y, int z) { return interior.contains(x, y, z) ? ramp(x, y, z) : sentinel(x, y, z); };
}

inline formula wrapped(box interior) {
    return [=](int x, int y, int z) {
        return ramp(wrap(x, interior.x0, interior.x1), wrap(y, interior.y0, interior.y1),
                    wrap(z, interior.z0, interior.z1));
    };
}

void fill_i_and_j(auto const& backend, box interior, auto&... fields) {
    iso::fill_halo(backend, domain_of(interior), iso::into(fields...), iso::periodic(i), iso::periodic(j));
}

BACKEND_SUITE(periodic);

TYPED_TEST(periodic, fills_edges_and_corners_at_awkward_sizes) {
    int n = 0;
    for (box const interior : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        box const all = interior.grown(1 + n % 3, 1 + n % 2);
        auto u = make(backend, all, unfilled(interior));
        fill_i_and_j(backend, interior, u);
        ASSERT_TRUE(holds(u, all, wrapped(interior)));
    }
}

TYPED_TEST(periodic, fills_uneven_halos_and_halos_wider_than_the_interior) {
    box const interior{2, 5, -1, 1, 0, 3};
    for (box const all : {box{0, 5, -1, 2, 0, 3}, box{2, 6, -1, 1, 0, 3}, box{-9, 13, -8, 6, 0, 3}, interior}) {
        auto u = make(TypeParam{}, all, unfilled(interior));
        fill_i_and_j(TypeParam{}, interior, u);
        EXPECT_TRUE(holds(u, all, wrapped(interior)));
    }
}

TYPED_TEST(periodic, keeps_to_the_interior_along_other_dimensions) {
    box const interior{0, 7, 0, 5, 0, 4};
    auto u = make(TypeParam{}, interior.grown(2, 2, 2), unfilled(interior));
    fill_i_and_j(TypeParam{}, interior, u);
    EXPECT_TRUE(holds(u, interior.grown(2, 2), wrapped(interior)));

    elements_of(u).fill(unfilled(interior));
    iso::fill_halo(TypeParam{}, domain_of(interior), iso::into(u), iso::periodic(k));
    EXPECT_TRUE(holds(u, interior.grown(0, 0, 2), wrapped(interior)));
}

TYPED_TEST(periodic, fills_all_eight_corners_in_any_layout) {
    box const interior{0, 7, 0, 5, 0, 4};
    box const all = interior.grown(2, 1, 3);
    for (layout const& shape : foreign_layouts()) {
        foreign<float> const u(all, shape, unfilled(interior));
        iso::fill_halo(TypeParam{}, domain_of(interior), iso::into(u.view), iso::periodic(k), iso::periodic(i),
                       iso::periodic(j));
        EXPECT_TRUE(holds(u.view, all, wrapped(interior))) << shape.name;
        EXPECT_TRUE(u.gaps_are_untouched()) << shape.name;
    }
}

TYPED_TEST(periodic, fills_several_fields_with_their_own_types_and_halos) {
    box const interior{0, 33, 0, 9, 0, 2};
    auto a = make(TypeParam{}, interior.grown(3, 1), unfilled(interior));
    auto b = make<std::int16_t>(TypeParam{}, interior.grown(0, 2), unfilled(interior));
    auto c = make<float>(TypeParam{}, interior, unfilled(interior));
    fill_i_and_j(TypeParam{}, interior, a, b, c);
    EXPECT_TRUE(holds(a, interior.grown(3, 1), wrapped(interior)));
    EXPECT_TRUE(holds(b, interior.grown(0, 2), wrapped(interior)));
    EXPECT_TRUE(holds(c, interior, ramp));
}

TYPED_TEST(periodic, refuses_a_field_smaller_than_the_interior_before_filling_any) {
    box const interior{0, 7, 0, 5, 0, 4};
    auto const d = domain_of(interior);
    auto good = make(TypeParam{}, interior.grown(1, 1), unfilled(interior));
    auto small = make(TypeParam{}, {-1, 8, 0, 3, 0, 4}, sentinel, "small");
    auto const call = [&] { iso::fill_halo(TypeParam{}, d, iso::into(good, small), iso::periodic(i)); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "small", "[0, 5)", "[0, 3)"}));
    EXPECT_TRUE(holds(good, interior, ramp));
}

TYPED_TEST(periodic, refuses_a_halo_that_is_also_interior) {
    box const interior{0, 7, 0, 5, 0, 1};
    box const all = interior.grown(1, 1);
    foreign<float> const memory(all, {}, ramp);
    auto const folded = view_of(memory.view.origin(), all, {1, 7, 63}, "folded");
    EXPECT_TRUE(is_refused([&] { fill_i_and_j(TypeParam{}, interior, folded); }, {"folded"}));
    EXPECT_TRUE(holds(memory.view, all, ramp));
}

}  // namespace tests::periodic_fills
