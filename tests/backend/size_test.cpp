// Every point is written once, whatever the shape and size. An update in place shows a point that is visited twice.
#include <cstdint>
#include <utility>
#include <vector>

#include "support/memory.hpp"
#include "support/programs.hpp"

namespace tests::sizes {

void expect_each_point_once(auto const& backend, box inner, box all) {
    auto const want = [](int x, int y, int z) { return noise(1)(x, y, z) + 1; };
    auto field = make(backend, all, noise(1));
    iso::run<increment>(backend, domain_of(inner), iso::into(field), field);
    EXPECT_TRUE(elements_of(field).holds(inner, want, 0, noise(1)));

    foreign<> const array(inner, {}, noise(1));
    iso::run<increment>(backend, domain_of(inner), iso::into(array.view), array.view);
    EXPECT_TRUE(holds(array.view, inner, want));
}

BACKEND_SUITE(size);

TYPED_TEST(size, near_every_pack_warp_and_block) {
    int n = 0;
    for (box const inner : awkward_boxes()) expect_each_point_once(varied<TypeParam>(++n), inner, inner.grown(1, 1));
}

TYPED_TEST(size, long_and_thin) {
    for (box const thin : {box{0, 2, 0, 131072, 0, 1}, box{0, 1, 0, 600000, 0, 1}, box{0, 1, 0, 1, 0, 70000},
                           box{0, 600000, 0, 1, 0, 1}})
        expect_each_point_once(varied<TypeParam>(2), thin, thin);
}

TYPED_TEST(size, long_and_thin_with_temporaries) {
    TypeParam const backend;
    for (box const thin : {box{0, 2, 0, 131072, 0, 1}, box{0, 1, 0, 1, 0, 3000}, box{0, 100000, 0, 1, 0, 1}}) {
        auto out = make(backend, thin);
        auto const u = make(backend, thin.grown(depth, depth), ramp);
        iso::run<deep_average>(backend, domain_of(thin), iso::into(out), u);
        EXPECT_TRUE(holds(out, thin, ramp));
    }
}

TYPED_TEST(size, far_from_the_origin) {
    iso::index const far = iso::index{1} << 40;
    box const inner{0, 37, 0, 9, 0, 2};
    auto const moved = [&](box b) {
        return iso::domain{i.range(far + b.x0, far + b.x1), j.range(b.y0 - far, b.y1 - far), k.range(b.z0, b.z1)};
    };
    auto u = iso::make_field<double>(TypeParam{}, moved(inner.grown(1, 1, 1)));
    auto out = iso::make_field<double>(TypeParam{}, moved(inner));
    elements(u.origin(), inner.grown(1, 1, 1), {1, u.stride(j), u.stride(k)}).fill(noise(1));
    iso::run<star>(TypeParam{}, moved(inner), iso::into(out), std::as_const(u));
    EXPECT_TRUE(elements(out.origin(), inner, {1, out.stride(j), out.stride(k)}).holds(inner, star_of(noise(1))));
}

// An output this large is streamed past the cache, from the first aligned point of each row.
TYPED_TEST(size, larger_than_the_cache) {
    TypeParam const backend;
    box const inner{-3, 2050, 0, 1021, 0, 5};
    auto u = make(backend, inner, ramp);
    auto const want = [](int x, int y, int z) { return ramp(x, y, z) + 1; };
    auto field = make(backend, inner.grown(1, 1));
    iso::run<increment>(backend, domain_of(inner), iso::into(field), u);
    EXPECT_TRUE(holds(field, inner, want));

    foreign<> const array(inner, {.padding = 2});
    iso::run<increment>(backend, domain_of(inner), iso::into(array.view), iso::view(u));
    EXPECT_TRUE(holds(array.view, inner, want));
    EXPECT_TRUE(array.gaps_are_untouched());
}

// Rows that are not whole cache lines apart are streamed through a buffer, in several parts if they are long.
TYPED_TEST(size, larger_than_the_cache_in_blocks_of_unaligned_rows) {
    box const inner{-3, 2050, 0, 1021, 0, 3};
    foreign<> const u(inner.grown(1, 1, 1), {}, ramp);
    foreign<> const out(inner, {.padding = 2});
    iso::run<star>(varied<TypeParam>(0), domain_of(inner), iso::into(out.view), u.view);
    EXPECT_TRUE(holds(out.view, inner, star_of(ramp)));
    EXPECT_TRUE(out.gaps_are_untouched());
}

inline constexpr iso::stencil next_byte = [](auto u) { return iso::cast<std::uint8_t>(u() + 1); };

TYPED_TEST(size, over_two_to_the_31_points) {
    // One long row, then many short ones, over the same memory. The period of the values divides no power of two.
    constexpr iso::index row = 251 * 4099L;
    constexpr iso::index rows = 2088;
    static_assert(row * rows > iso::index{1} << 31);
    auto const memory = allocate(row * rows);
    auto* const bytes = reinterpret_cast<std::uint8_t*>(memory.get());
    std::vector<std::uint8_t> pattern(row);
    for (iso::index n = 0; n < row; ++n) pattern[n] = std::uint8_t(n % 251);
    for (iso::index n = 0; n < rows; ++n) transfer(bytes + n * row, pattern.data(), row);

    for (iso::index const width : {row * rows, row}) {
        iso::domain const points{i.range(0, width), j.range(0, row * rows / width)};
        auto const u = iso::view<tested_memory>(bytes, points, {1, width});
        iso::run<next_byte>(TypeParam{}, points, iso::into(u), u);
    }

    for (std::uint8_t& value : pattern) value += 2;
    std::vector<std::uint8_t> found(row);
    for (iso::index n = 0; n < rows; ++n) {
        transfer(found.data(), bytes + n * row, row);
        ASSERT_TRUE(found == pattern) << "row " << n;
    }
}

}  // namespace tests::sizes
