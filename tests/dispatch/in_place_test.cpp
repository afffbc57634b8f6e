// Outputs that share memory with inputs and are accepted. Every read sees the values from before the run.
#include "support/programs.hpp"

namespace tests::in_place_runs {

inline number ramp_plus_one(int x, int y, int z) { return ramp(x, y, z) + 1; }

BACKEND_SUITE(in_place);

inline constexpr auto exchange = [](auto a, auto b) { return iso::tuple(b, a); };

TYPED_TEST(in_place, swaps_two_fields) {
    TypeParam const backend;
    box const bounds{-1, 70, 0, 11, 0, 2};
    auto a = make(backend, bounds, noise(1));
    auto b = make(backend, bounds, noise(2));
    iso::run<exchange>(backend, domain_of(bounds), iso::into(a, b), a, b);
    EXPECT_TRUE(holds(a, bounds, noise(2)));
    EXPECT_TRUE(holds(b, bounds, noise(1)));
}

// The first result is ready at once, but the second reads `a` only after a chain that the planner must cut.
inline constexpr iso::stencil add_difference = [](auto a, auto x, auto y) { return a() + (x() - y()); };
inline constexpr auto slow_exchange = [](auto a, auto b, auto linear) {
    auto early = identity(b);
    return iso::tuple(early, add_difference(a, deep_average(linear), linear));
};

TYPED_TEST(in_place, swaps_two_fields_across_several_kernels) {
    for (box const bounds : {box{0, 8, 0, 8, 0, 1}, box{-2, 700, 0, 301, 0, 2}}) {
        auto const backend = varied<TypeParam>(2);
        auto a = make(backend, bounds, noise(1));
        auto b = make(backend, bounds, noise(2));
        auto const linear = make(backend, bounds.grown(depth, depth), ramp);
        iso::run<slow_exchange>(backend, domain_of(bounds), iso::into(a, b), a, b, linear);
        EXPECT_TRUE(holds(a, bounds, noise(2)));
        EXPECT_TRUE(holds(b, bounds, noise(1)));
    }
}

TYPED_TEST(in_place, updates_the_same_points_through_another_view) {
    box const bounds{0, 21, 0, 9, 0, 3};
    box const part{2, 19, 1, 9, 1, 2};
    for (layout const& shape : foreign_layouts()) {
        foreign<> const u(bounds, shape, ramp);
        iso::run<increment>(TypeParam{}, domain_of(part), iso::into(iso::view(u.view, domain_of(part))), u.view);
        EXPECT_TRUE(elements_of(u.view).holds(part, ramp_plus_one, 0, ramp)) << shape.name;
    }
}

TYPED_TEST(in_place, writes_one_box_of_an_array_from_another) {
    box const bounds{0, 40, 0, 20, 0, 6};
    box const low{0, 20, 0, 10, 0, 3};
    for (layout const& shape : foreign_layouts()) {
        for (stride_list const shift : {stride_list{20, 0, 0}, {0, 10, 0}, {0, 0, 3}, {20, 5, 1}}) {
            foreign<> const u(bounds, shape, ramp);
            stride_list const strides = u.strides();
            double* const corner =
                u.view.origin() + shift[0] * strides[0] + shift[1] * strides[1] + shift[2] * strides[2];
            iso::run<increment>(TypeParam{}, domain_of(low), iso::into(u.view), view_of(corner, low, strides));
            number const distance = ramp(int(shift[0]), int(shift[1]), int(shift[2]));
            auto const want = [&](int x, int y, int z) { return ramp_plus_one(x, y, z) + distance; };
            EXPECT_TRUE(elements_of(u.view).holds(low, want, 0, ramp)) << shape.name;
        }
    }
}

TYPED_TEST(in_place, writes_one_interleaved_component_from_the_neighbours_of_another) {
    box const inner{0, 19, 0, 9, 0, 3};
    box const all = inner.grown(1, 1, 1);
    foreign<> const first(all, {.steps = {3, 1, 1}}, noise(1));
    auto const second = view_of(first.view.origin() + 1, all, first.strides());
    elements_of(second).fill(sentinel);
    iso::run<star>(TypeParam{}, domain_of(inner), iso::into(second), first.view);
    EXPECT_TRUE(holds(second, inner, star_of(noise(1))));
    EXPECT_TRUE(holds(first.view, all, noise(1)));
}

}  // namespace tests::in_place_runs
