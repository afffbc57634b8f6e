// Views of Kokkos views.
#include <Kokkos_Core.hpp>
#include <Kokkos_OffsetView.hpp>
#include <type_traits>
#include <utility>

#include "interop/adapted.hpp"
#include "interop/spaces.hpp"

namespace tests::kokkos_views {

using namespace adapted;

template <class Data, class Layout = Kokkos::LayoutRight>
using on_host = Kokkos::View<Data, Layout, Kokkos::HostSpace>;

auto elements_of(auto const& array) {
    return [&array](int x, int y, int z) { return &array(x, y, z); };
}

struct kokkos : testing::Test {
    static void SetUpTestSuite() { Kokkos::initialize(); }
    static void TearDownTestSuite() { Kokkos::finalize(); }

    on_host<double***, Kokkos::LayoutLeft> const left{"left", 4, 3, 3};
    on_host<double***> const right{"right", 6, 5, 4};
};

TEST_F(kokkos, lists_the_contiguous_dimension_first) {
    static_assert(has_order<decltype(iso::view(left, i, j, k)), i, j, k>);
    static_assert(has_order<decltype(iso::view(right, i, j, k)), k, j, i>);
    EXPECT_TRUE(is_on(iso::view(left, i, j, k), elements_of(left), {4, 3, 3}));
    EXPECT_TRUE(is_on(iso::view(right, i, j, k), elements_of(right), {6, 5, 4}));
}

TEST_F(kokkos, may_have_padded_rows) {
    on_host<double***, Kokkos::LayoutLeft> const padded(Kokkos::view_alloc("padded", Kokkos::AllowPadding), 67, 3, 2);
    ASSERT_GT(padded.stride(1), 67U);
    EXPECT_TRUE(is_on(iso::view(padded, i, j, k), elements_of(padded), {67, 3, 2}));
}

TEST_F(kokkos, may_be_a_temporary_subview) {
    auto const handle = iso::view(Kokkos::subview(right, std::pair(1, 4), Kokkos::ALL, std::pair(2, 4)), i, j, k);
    static_assert(has_order<decltype(handle), i, j, k>);
    EXPECT_TRUE(is_on(handle, [&](int x, int y, int z) { return &right(1 + x, y, 2 + z); }, {3, 5, 2}));
}

TEST_F(kokkos, has_its_label_unless_it_gets_a_name) {
    EXPECT_STREQ(iso::view(left, i, j, k).name(), "left");
    EXPECT_STREQ(iso::view(left, i, j, k, "u").name(), "u");
    auto const call = [&] { iso::view(left, i.range(-1, 5), j, k); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "\"left\" is 4", "[-1, 5)"}));
}

TEST_F(kokkos, keeps_the_bounds_of_an_offset_view_unless_it_gets_a_range) {
    Kokkos::Experimental::OffsetView<double***, Kokkos::LayoutRight, Kokkos::HostSpace> const shifted(right,
                                                                                                      {-2, 3, 1});
    EXPECT_TRUE(is_on(iso::view(shifted, i, j, k.range(0, 4)), elements_of(right), {6, 5, 4}, {-2, 3, 0}));
}

TEST_F(kokkos, may_have_static_extents_and_const_elements) {
    on_host<double const* [5][4]> const fixed(right.data(), 6);
    static_assert(std::is_same_v<decltype(iso::view(fixed, i, j, k).origin()), double const*>);
    EXPECT_TRUE(is_on(iso::view(fixed, i, j, k), elements_of(fixed), {6, 5, 4}));
}

TEST_F(kokkos, of_rank_0_is_one_point) {
    on_host<double> const number(&right(1, 2, 3));
    static_assert(has_order<decltype(iso::view(number))>);
    EXPECT_EQ(iso::view(number).origin(), &number());
}

TEST_F(kokkos, that_is_not_allocated_is_empty_or_refused) {
    EXPECT_TRUE(iso::view(on_host<double***>(), i, j, k).bounds().empty());
    EXPECT_TRUE(is_refused([] { iso::view(on_host<double>()); }, {"no memory"}));
}

template <auto const& Space, class Asked, class Found>
constexpr bool lies_in = std::is_same_v<typename decltype(iso::view<Asked>(line_in<Space>(), i))::memory_space, Found>;

static_assert(std::is_same_v<decltype(iso::view(on_host<double*>(), i))::memory_space, iso::host_memory>);
static_assert(lies_in<cuda_space, void, iso::device_memory>);
static_assert(lies_in<managed_space, void, iso::device_memory> &&
              lies_in<managed_space, iso::host_memory, iso::host_memory>);
static_assert(lies_in<pinned_space, void, iso::host_memory> &&
              lies_in<pinned_space, iso::device_memory, iso::device_memory>);
static_assert(lies_in<unknown_space, iso::host_memory, iso::host_memory>);

TEST_F(kokkos, is_read_and_written_in_place) { expect_slope(left, right, elements_of(left), elements_of(right)); }

}  // namespace tests::kokkos_views
