// Owning fields: layout, ownership, and sizes that cannot be allocated.
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::owning_fields {

using field_type = iso::field<double, tested_memory, decltype(domain_of({}))>;

static_assert(iso::sid<field_type>);
static_assert(!std::is_copy_constructible_v<field_type> && !std::is_copy_assignable_v<field_type>);
static_assert(std::is_nothrow_move_constructible_v<field_type> && std::is_nothrow_swappable_v<field_type>);
static_assert(std::is_same_v<decltype(std::declval<field_type const&>().origin()), double const*>);

BACKEND_SUITE(owning_field);

template <class T>
void expect_aligned_rows(auto const& backend, box bounds) {
    auto const field = iso::make_field<T>(backend, domain_of(bounds));
    EXPECT_EQ(iso::index(field.stride(i)), 1);
    box{0, 1, bounds.y0, bounds.y1, bounds.z0, bounds.z1}.for_each([&](int x, int y, int z) {
        T const* const zero =
            field.origin() + (x - bounds.x0) + (y - bounds.y0) * field.stride(j) + (z - bounds.z0) * field.stride(k);
        // Padding a short row to a cache line would multiply the field's size.
        unsigned const alignment = (bounds.x1 - bounds.x0) * sizeof(T) < 128 ? 16 : 64;
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(zero) % alignment, 0U) << bounds;
    });
}

TYPED_TEST(owning_field, aligns_index_zero_of_every_row_whatever_the_halo) {
    for (int halo = 0; halo <= 5; ++halo) {
        for (int const length : {13, 131}) {
            box const bounds = box{0, length, 0, 3, 0, 2}.grown(halo, halo);
            expect_aligned_rows<double>(TypeParam{}, bounds);
            expect_aligned_rows<float>(TypeParam{}, bounds);
            expect_aligned_rows<std::int8_t>(TypeParam{}, bounds);
        }
    }
}

TYPED_TEST(owning_field, makes_the_first_dimension_contiguous) {
    auto const field = iso::make_field<float>(TypeParam{}, iso::domain{k.range(0, 5), i.range(0, 3)});
    EXPECT_EQ(iso::index(field.stride(k)), 1);
    EXPECT_GE(field.stride(i), 5);
}

TYPED_TEST(owning_field, moves_and_swaps_without_moving_its_elements) {
    box const small{0, 3, 0, 2, 0, 2};
    box const large{-2, 40, 1, 5, 0, 3};
    field_type a = make(TypeParam{}, small, ramp, "first");
    field_type b = make(TypeParam{}, large, noise(1), "second");
    double const* const elements_of_a = a.origin();

    std::swap(a, b);
    EXPECT_EQ(b.origin(), elements_of_a);
    EXPECT_TRUE(holds(a, large, noise(1)));

    field_type c;
    EXPECT_TRUE(c.bounds().empty());
    c = std::move(b);
    EXPECT_TRUE(b.bounds().empty());  // NOLINT(bugprone-use-after-move): the state is documented.
    EXPECT_EQ(c.origin(), elements_of_a);
    EXPECT_TRUE(holds(c, small, ramp));
}

TYPED_TEST(owning_field, keeps_its_name) {
    std::string name = "a name too long for a short string";
    auto const field = make(TypeParam{}, {0, 1, 0, 1, 0, 1}, ramp, name.c_str());
    name.assign(name.size(), '?');
    EXPECT_EQ(std::string(field.name()), "a name too long for a short string");
}

TYPED_TEST(owning_field, may_be_empty) {
    for (box const bounds : empty_boxes({0, 5, 0, 4, 0, 3}))
        EXPECT_TRUE(iso::make_field<double>(TypeParam{}, domain_of(bounds)).bounds().empty()) << bounds;
}

TYPED_TEST(owning_field, refuses_sizes_that_overflow) {
    constexpr iso::index big = iso::index{1} << 32;
    constexpr iso::index top = iso::index{1} << 60;
    // In turn: the count wraps to 0, it wraps to a small number, only the bytes overflow, and one extent does.
    for (auto const& bounds : {iso::domain{i.range(0, big), j.range(0, big), k.range(0, 1)},
                               iso::domain{i.range(0, 64), j.range(0, (big << 26) + 1), k.range(0, 1)},
                               iso::domain{i.range(0, big), j.range(0, big / 8), k.range(0, 1)},
                               iso::domain{i.range(-top, top), j.range(0, 1), k.range(0, 1)}}) {
        auto const call = [&] { iso::make_field<double>(TypeParam{}, bounds, "vast"); };
        EXPECT_TRUE(is_refused(call, {previous_line(), "vast"}));
    }
    EXPECT_TRUE(is_refused([] { i.range(0, std::numeric_limits<iso::index>::max()); }, {"2^60"}));
}

TYPED_TEST(owning_field, reports_a_size_beyond_memory_and_recovers) {
    box const petabyte{0, 1 << 20, 0, 1 << 20, 0, 128};
    EXPECT_TRUE(is_refused([&] { iso::make_field<double>(TypeParam{}, domain_of(petabyte)); }, {"bytes"}));
    box const small{0, 3, 0, 2, 0, 2};
    EXPECT_TRUE(holds(make(TypeParam{}, small, ramp), small, ramp));
}

BACKEND_SUITE(new_field);

TYPED_TEST(new_field, holds_nan_or_for_integers_zero) {
    TypeParam const backend;
    for (box const bounds : {box{-1, 4, 0, 3, 0, 2}, box{0, 515, 0, 300, 0, 2}}) {
        make(backend, bounds);  // Its memory may come again.
        table const doubles = elements_of(iso::make_field<double>(backend, domain_of(bounds))).read();
        table const floats = elements_of(iso::make_field<float>(backend, domain_of(bounds))).read();
        bool are_nan = true;
        bounds.for_each(
            [&](int x, int y, int z) { are_nan &= std::isnan(doubles(x, y, z)) && std::isnan(floats(x, y, z)); });
        EXPECT_TRUE(are_nan);
        EXPECT_TRUE(holds(iso::make_field<int>(backend, domain_of(bounds)), bounds, [](int, int, int) { return 0; }));
    }
}

}  // namespace tests::owning_fields
