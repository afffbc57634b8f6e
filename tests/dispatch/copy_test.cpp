// Copies between layouts, element types and, on cuda, memory spaces.
#include <algorithm>
#include <vector>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::copies {

constexpr box bounds{-2, 35, 1, 12, -1, 3};

BACKEND_SUITE(copy);

TYPED_TEST(copy, moves_data_between_any_two_layouts) {
    for (layout const& from_shape : foreign_layouts()) {
        foreign<> const from(bounds.grown(1, 2), from_shape, ramp);
        for (layout const& to_shape : foreign_layouts()) {
            foreign<> const to(bounds, to_shape);
            iso::copy(TypeParam{}, iso::into(to.view), from.view);
            EXPECT_TRUE(holds(to.view, bounds, ramp)) << from_shape.name << " to " << to_shape.name;
            EXPECT_TRUE(to.gaps_are_untouched()) << from_shape.name << " to " << to_shape.name;
        }
    }
}

TYPED_TEST(copy, moves_data_from_and_to_host_arrays_of_any_layout) {
    TypeParam const backend;
    box const part{0, 33, 2, 12, 0, 2};
    for (layout const& shape : foreign_layouts()) {
        SCOPED_TRACE(shape.name);
        // The first element lies in the middle, which leaves room for strides of either sign.
        std::vector<float> memory(40000, -1);
        stride_list const strides = foreign_memory(bounds, shape, 1).strides();
        auto const host = iso::view(&memory[20000], domain_of(bounds), {strides[0], strides[1], strides[2]});
        elements_of(host).fill(ramp);

        auto field = make<float>(backend, bounds.grown(1, 1));
        iso::copy(backend, domain_of(bounds), iso::into(field), host);
        backend.wait();
        EXPECT_TRUE(holds(field, bounds, ramp));

        elements_of(field).fill(noise(1));
        elements_of(host).fill(sentinel);
        iso::copy(backend, domain_of(part), iso::into(host), field);
        backend.wait();
        EXPECT_TRUE(holds(host, part, noise(1)));
        EXPECT_EQ(std::ranges::count(memory, -1), 40000 - domain_of(bounds).size());
    }
}

TYPED_TEST(copy, converts_and_broadcasts_a_host_array) {
    TypeParam const backend;
    std::vector<double> const levels{0.1, 0.2, 0.3, 0.4};
    auto out = make<float>(backend, bounds);
    iso::copy(backend, iso::into(out), iso::view(levels.data(), iso::domain{k.range(-1, 3)}, {1}));
    backend.wait();
    EXPECT_TRUE(holds(out, bounds, [&](int, int, int z) { return float(levels[z + 1]); }));
}

TYPED_TEST(copy, writes_the_levels_from_any_start) {
    TypeParam const backend;
    box const column{0, 5, 0, 3, 0, 41};
    auto const from = make(backend, column, ramp);
    for (int start = 0; start <= 41; ++start) {
        box const upper{0, 5, 0, 3, start, 41};
        auto to = make(backend, column);
        iso::copy(backend, domain_of(upper), iso::into(to), from);
        EXPECT_TRUE(holds(to, upper, ramp));
    }
}

TYPED_TEST(copy, fills_part_of_a_column_with_a_number) {
    TypeParam const backend;
    auto column = iso::make_field<int>(backend, iso::domain{k.range(0, 8)});
    iso::copy(backend, iso::into(column), 7);
    iso::copy(backend, iso::domain{k.range(2, 5)}, iso::into(column), 1);
    std::vector<int> const want{7, 7, 1, 1, 1, 7, 7, 7};
    EXPECT_TRUE(elements_along(column, k).holds({0, 8, 0, 1, 0, 1}, [&](int z, int, int) { return want[z]; }));
}

TYPED_TEST(copy, refuses_a_source_that_is_too_small) {
    TypeParam const backend;
    auto to = make(backend, bounds);
    auto const small = make(backend, bounds.grown(0, -1), ramp, "small");
    auto const call = [&] { iso::copy(backend, iso::into(to), small); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "small", "[1, 12)", "[2, 11)"}));
    EXPECT_TRUE(is_untouched(to));
}

TYPED_TEST(copy, refuses_a_shifted_source_but_not_the_same_points) {
    foreign<> const u(bounds.grown(1, 0), {}, ramp, "target");
    auto const shifted = view_of(u.view.origin(), bounds, u.strides(), "shifted");
    auto const call = [&] { iso::copy(TypeParam{}, domain_of(bounds), iso::into(u.view), shifted); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "target", "shifted"}));
    iso::copy(TypeParam{}, iso::into(u.view), u.view);
    EXPECT_TRUE(holds(u.view, bounds.grown(1, 0), ramp));
}

}  // namespace tests::copies
