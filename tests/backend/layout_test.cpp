// Stencils on other people's arrays. On the host each array touches a guard page, so a stray read or write crashes.
#include <cstddef>

#include "support/programs.hpp"

namespace tests::layouts {

BACKEND_SUITE(foreign_layout);

TYPED_TEST(foreign_layout, any_input_layout_goes_with_any_output_layout) {
    int n = 0;
    for (box const inner : {box{0, 1, 0, 1, 0, 1}, box{-3, 34, 2, 13, -1, 2}, box{0, 128, 0, 8, 0, 1}}) {
        for (layout const& in_shape : foreign_layouts()) {
            foreign<> const in(inner.grown(1, 1, 1), in_shape, noise(1));
            for (layout const& out_shape : foreign_layouts()) {
                foreign<> const out(inner, out_shape);
                iso::run<star>(varied<TypeParam>(++n), domain_of(inner), iso::into(out.view), in.view);
                EXPECT_TRUE(holds(out.view, inner, star_of(noise(1)))) << in_shape.name << " to " << out_shape.name;
                EXPECT_TRUE(out.gaps_are_untouched()) << in_shape.name << " to " << out_shape.name;
            }
        }
    }
}

TYPED_TEST(foreign_layout, an_input_may_have_zero_strides) {
    box const inner{0, 37, 0, 11, 0, 3};
    box const all = inner.grown(1, 1, 1);
    foreign<> const memory(all, {}, noise(1));
    for (int axis = 0; axis < 3; ++axis) {
        stride_list strides = memory.strides();
        strides[axis] = 0;
        foreign<> const out(inner, {});
        iso::run<star>(TypeParam{}, domain_of(inner), iso::into(out.view), view_of(memory.view.origin(), all, strides));
        auto const broadcast = [=](int x, int y, int z) {
            return noise(1)(axis == 0 ? -1 : x, axis == 1 ? -1 : y, axis == 2 ? -1 : z);
        };
        EXPECT_TRUE(holds(out.view, inner, star_of(broadcast))) << "axis " << axis;
    }
}

TYPED_TEST(foreign_layout, the_stride_of_an_axis_of_length_one_does_not_matter) {
    box const row{0, 37, 4, 5, 0, 1};
    foreign<> const in(row.grown(1, 1, 1), {}, noise(1));
    for (std::ptrdiff_t const stride : {0L, 1L, -5L, 1L << 40}) {
        foreign<> const out(row, {});
        iso::run<star>(TypeParam{}, domain_of(row), iso::into(view_of(out.view.origin(), row, {1, stride, stride})),
                       in.view);
        EXPECT_TRUE(holds(out.view, row, star_of(noise(1)))) << "stride " << stride;
    }
}

inline constexpr iso::stencil above = [](auto u) { return u(k + 1); };

TYPED_TEST(foreign_layout, nothing_is_read_beyond_the_last_level) {
    for (layout const& shape : foreign_layouts()) {
        box const all{0, 13, 0, 7, 0, 6};
        box const lower{0, 13, 0, 7, 0, 5};
        foreign<float> const in(all, shape, ramp);
        auto out = make<float>(TypeParam{}, all);
        iso::run<above>(TypeParam{}, domain_of(lower), iso::into(out), in.view);
        EXPECT_TRUE(holds(out, lower, [](int x, int y, int z) { return ramp(x, y, z + 1); })) << shape.name;
    }
}

TYPED_TEST(foreign_layout, fields_and_views_of_several_types_mix_in_one_run) {
    box const inner{1, 70, 0, 11, 0, 2};
    auto const a = make<float>(TypeParam{}, inner.grown(3, 1), noise(1));
    for (layout const& shape : foreign_layouts()) {
        foreign<short> const b(inner, shape, ramp);
        foreign<> const out(inner, shape);
        iso::run<product>(TypeParam{}, domain_of(inner), iso::into(out.view), a, b.view);
        auto const want = [](int x, int y, int z) { return noise(1)(x, y, z) * ramp(x, y, z); };
        EXPECT_TRUE(holds(out.view, inner, want, rounding<float>)) << shape.name;
        EXPECT_TRUE(out.gaps_are_untouched()) << shape.name;
    }
}

}  // namespace tests::layouts
