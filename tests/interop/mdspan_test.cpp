// Views of cuda::std::mdspan, which has the interface of std::mdspan.
#if __has_include(<cuda/mdspan>)  // Lint reads this file where the build leaves it out.

#include <cstddef>
#include <cuda/mdspan>
#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <string>
#include <type_traits>
#include <vector>

#include "interop/adapted.hpp"

namespace tests::mdspans {

using namespace adapted;
namespace md = ::cuda::std;

template <class Layout, class T = double>
using cube = md::mdspan<T, md::dextents<int, 3>, Layout>;

auto elements_of(auto const& span) {
    return [span](int x, int y, int z) { return &span[md::array<int, 3>{x, y, z}]; };
}

/// A user's layout: the second subscript is contiguous, and the first the slowest. It skips seven elements.
struct middle_first {
    template <class Extents>
    struct mapping {
        using extents_type = Extents;
        using index_type = typename Extents::index_type;
        using size_type = typename Extents::size_type;
        using rank_type = typename Extents::rank_type;
        using layout_type = middle_first;

        constexpr mapping() = default;
        constexpr explicit mapping(Extents const& given) : sizes(given) {}

        constexpr Extents const& extents() const { return sizes; }
        constexpr index_type required_span_size() const { return 7 + stride(0) * sizes.extent(0); }
        constexpr index_type stride(rank_type axis) const {
            return axis == 1 ? 1 : axis == 2 ? sizes.extent(1) : sizes.extent(1) * sizes.extent(2);
        }
        constexpr index_type operator()(index_type x, index_type y, index_type z) const {
            return 7 + x * stride(0) + y + z * stride(2);
        }
        static constexpr bool is_always_unique() { return true; }
        static constexpr bool is_always_exhaustive() { return false; }
        static constexpr bool is_always_strided() { return true; }
        friend constexpr bool operator==(mapping const&, mapping const&) = default;

        Extents sizes;
    };
};

struct mdspan : testing::Test {
    std::vector<double> data = std::vector<double>(400);
};

TEST_F(mdspan, lists_the_contiguous_dimension_first) {
    cube<md::layout_left> const left(data.data(), 6, 5, 4);
    cube<md::layout_right> const right(data.data(), 6, 5, 4);
    cube<middle_first> const own(data.data(), 6, 5, 4);
    static_assert(has_order<decltype(iso::view(left, i, j, k)), i, j, k>);
    static_assert(has_order<decltype(iso::view(right, i, j, k)), k, j, i>);
    static_assert(has_order<decltype(iso::view(right, k, j, i)), i, j, k>);
    static_assert(has_order<decltype(iso::view(own, i, j, k)), j, k, i>);
    EXPECT_TRUE(is_on(iso::view(left, i, j, k), elements_of(left), {6, 5, 4}));
    EXPECT_TRUE(is_on(iso::view(right, i, j, k), elements_of(right), {6, 5, 4}));
    EXPECT_TRUE(is_on(iso::view(own, i, j, k), elements_of(own), {6, 5, 4}));
}

TEST_F(mdspan, with_strides_keeps_the_order_of_its_subscripts) {
    using strides = md::layout_stride::mapping<md::dextents<int, 3>>;
    cube<md::layout_stride> const gappy(data.data(), strides(md::dextents<int, 3>(6, 5, 4), md::array{10, 2, 70}));
    static_assert(has_order<decltype(iso::view(gappy, i, j, k)), i, j, k>);
    EXPECT_TRUE(is_on(iso::view(gappy, i, j, k), elements_of(gappy), {6, 5, 4}));
}

TEST_F(mdspan, may_be_a_part_of_another) {
    md::mdspan<double, md::dextents<int, 4>> const all(data.data(), 6, 5, 4, 3);
    auto const part = md::submdspan(all, md::pair{1, 4}, md::strided_slice<int, int, int>{0, 5, 2}, md::full_extent, 2);
    auto const in_all = [&](int x, int y, int z) { return &all[md::array<int, 4>{1 + x, 2 * y, z, 2}]; };
    EXPECT_TRUE(is_on(iso::view(part, i, j, k), in_all, {3, 3, 4}));
}

TEST_F(mdspan, takes_lower_bounds_from_ranges_and_may_have_a_name) {
    cube<md::layout_right> const span(data.data(), 6, 5, 4);
    auto const handle = iso::view(span, i.range(-2, 4), j, k.range(7, 11), std::string("theta"));
    EXPECT_TRUE(is_on(handle, elements_of(span), {6, 5, 4}, {-2, 0, 7}));
    EXPECT_STREQ(handle.name(), "theta");
    EXPECT_STREQ(iso::view(span, i, j, k).name(), "");
}

TEST_F(mdspan, refuses_a_range_of_another_length) {
    cube<md::layout_right> const span(data.data(), 6, 5, 4);
    auto const call = [&] { iso::view(span, i, j.range(-2, 4), k, "theta"); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "extent(1) of the array \"theta\" is 5", "along j", "[-2, 4)"}));
}

TEST_F(mdspan, may_have_static_extents_and_const_elements) {
    md::mdspan<double const, md::extents<std::size_t, 6, md::dynamic_extent, 4>> const span(data.data(), 5);
    auto const handle = iso::view(span, i, j, k);
    static_assert(has_order<decltype(handle), k, j, i>);
    static_assert(std::is_same_v<decltype(handle.origin()), double const*>);
    EXPECT_TRUE(is_on(handle, elements_of(span), {6, 5, 4}));
}

TEST_F(mdspan, of_rank_0_is_one_point) {
    auto const handle = iso::view(md::mdspan<double, md::extents<int>>(&data[3]), "dt");
    static_assert(has_order<decltype(handle)>);
    EXPECT_EQ(handle.origin(), &data[3]);
    EXPECT_STREQ(handle.name(), "dt");
}

TEST_F(mdspan, may_have_all_eight_dimensions) {
    using iso::dims::cell, iso::dims::edge, iso::dims::vertex, iso::dims::slot;
    constexpr iso::dimension<"tracer"> tracer;
    md::mdspan<double, md::dextents<int, 8>> const span(data.data(), 2, 1, 3, 1, 2, 1, 4, 5);
    auto const handle = iso::view(span, i, j, k, cell, edge, vertex, slot, tracer.range(1, 6), "q");
    static_assert(has_order<decltype(handle), tracer, slot, vertex, edge, cell, k, j, i>);
    EXPECT_EQ(handle.stride(k), 40);
    EXPECT_EQ(handle.bounds().lo(tracer), 1);
    EXPECT_STREQ(handle.name(), "q");
}

TEST_F(mdspan, without_points_needs_no_memory) {
    EXPECT_TRUE(iso::view(cube<md::layout_left>(), i, j, k).bounds().empty());
    EXPECT_TRUE(iso::view(cube<md::layout_right>(nullptr, 6, 0, 4), i, j.range(5, 2), k).bounds().empty());
    auto const call = [] { iso::view(cube<md::layout_right>(nullptr, 6, 1, 4), i, j, k, "u"); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "\"u\" has points but no memory"}));
}

TEST_F(mdspan, refuses_an_extent_past_the_limit) {
    md::mdspan<double, md::dextents<std::size_t, 1>> const span(data.data(), std::size_t{1} << 63);
    EXPECT_TRUE(is_refused([&] { iso::view(span, i); }, {"2^60"}));
}

TEST_F(mdspan, may_have_an_accessor_that_only_makes_promises) {
    using line = md::dextents<int, 1>;
    md::mdspan<double, line, md::layout_right, md::aligned_accessor<double, 16>> const aligned(data.data(), 9);
    ::cuda::restrict_mdspan<double, line> const unaliased(data.data(), 9);
    EXPECT_EQ(iso::view(aligned, i).origin(), data.data());
    EXPECT_EQ(iso::view(unaliased, i).origin(), data.data());
}

TEST_F(mdspan, is_in_host_memory_unless_the_caller_says) {
    cube<md::layout_left> const span(data.data(), 6, 5, 4);
    static_assert(std::is_same_v<decltype(iso::view(span, i, j, k))::memory_space, iso::host_memory>);
    auto const on_device = iso::view<iso::device_memory>(span, i, j, k);
    static_assert(std::is_same_v<decltype(on_device)::memory_space, iso::device_memory>);
    EXPECT_TRUE(is_on(on_device, elements_of(span), {6, 5, 4}));
}

TEST_F(mdspan, is_read_and_written_in_place) {
    cube<md::layout_right> const from(data.data(), 6, 5, 4);
    cube<md::layout_left> const to(&data[200], 4, 3, 3);
    expect_slope(to, from, elements_of(to), elements_of(from));
}

}  // namespace tests::mdspans

#endif
