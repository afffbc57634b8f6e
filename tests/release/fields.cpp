// Dimensions, domains, fields, views and errors. Never edit this to follow a break; see README.md.
#include <array>
#include <cstddef>
#include <cstdint>
#include <isotach/interop/mdspan.hpp>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

#include "release/model.hpp"

namespace release::fields {

static_assert(std::string_view(iso::version).find('.') != std::string_view::npos);
static_assert(std::is_same_v<iso::index, std::int64_t>);
static_assert(std::is_base_of_v<std::runtime_error, iso::error> && std::is_base_of_v<iso::error, iso::out_of_memory>);

inline constexpr iso::dimension<"tracer"> tracer;

TEST(release, domains) {
    constexpr iso::domain whole{i.range(0, 8), j.range(-2, 5), tracer.range(1, 3)};
    static_assert(whole.lo(j) == -2 && whole.hi(j) == 5 && whole.size(j) == 7 && whole.size() == 112);
    static_assert(whole.grown(2, i, j) == iso::domain{i.range(-2, 10), j.range(-4, 7), tracer.range(1, 3)});
    static_assert(iso::domain{i.range(3, 3)}.empty() && iso::domain{}.size() == 1);
    EXPECT_TRUE(four.within(four.grown(1, i)).whole() == four.grown(1, i));
    EXPECT_THROW((void)four.grown(1, i).within(four), iso::error);
}

TEST(release, fields_and_views) {
    iso::field<double, iso::naive::memory_space, decltype(four)> u;
    auto made = iso::make_field<double>(serial, four, "u");
    decltype(made) next;
    swap(next, made);
    EXPECT_TRUE(made.bounds().empty());
    u = std::move(next);
    EXPECT_STREQ(u.name(), "u");
    iso::copy(serial, iso::into(u), iso::position(i));
    EXPECT_EQ(u.origin()[3 * u.stride(i)], 3);
    EXPECT_EQ(iso::view(u).origin(), u.origin());

    numbers out(4, -1);
    iso::domain const middle{i.range(1, 3)};
    auto const backwards = iso::view<iso::host_memory>(&out[3], four, std::array{-1});
    iso::copy(serial, middle, iso::into(backwards), iso::view(u, middle));
    EXPECT_EQ(out, (numbers{-1, 2, 1, -1}));
    static_assert(std::is_same_v<decltype(iso::view<iso::device_memory>(out.data(), four, {1}))::memory_space,
                                 iso::device_memory>);
}

/// The members of a `std::mdspan` of rank 1 that a view uses.
struct span {
    struct accessor_type {
        using element_type = double;
        using data_handle_type = double*;
        using reference = double&;
        static constexpr double& access(double* data, std::size_t n) { return data[n]; }
    };
    struct mapping_type {
        using extents_type = std::array<int, 1>;
        static constexpr bool is_always_strided() { return true; }
    };

    static constexpr std::size_t rank() { return 1; }
    double* data_handle() const { return data; }
    std::array<int, 1> extents() const { return {3}; }
    int extent(std::size_t axis) const { return extents()[axis]; }
    int stride(std::size_t) const { return 2; }

    double* data;
};

TEST(release, views_of_mdspans) {
    numbers values(6);
    auto const adapted = iso::view(span{values.data()}, i.range(-1, 2), "q");
    EXPECT_TRUE(adapted.bounds() == iso::domain{i.range(-1, 2)});
    EXPECT_EQ(adapted.origin(), values.data());
    EXPECT_EQ(adapted.stride(i), 2);
    EXPECT_STREQ(adapted.name(), "q");
}

struct squares {
    struct cursor {
        iso::index n;
        constexpr double operator*() const { return static_cast<double>(n * n); }
        constexpr cursor operator+(iso::index steps) const { return {n + steps}; }
    };
    using memory_space = iso::any_memory;
    auto bounds() const { return four; }
    cursor origin() const { return {0}; }
    auto stride(auto) const { return std::integral_constant<iso::index, 1>{}; }
    char const* name() const { return "squares"; }
};

struct own_backend {
    using memory_space = iso::host_memory;
    void for_each(auto const& points, auto const& visit) const { iso::naive{}.for_each(points, visit); }
    void wait() const {}
};

static_assert(iso::sid<squares> && iso::backend<own_backend>);

TEST(release, own_sids_and_backends) {
    numbers out(4);
    iso::run<same>(own_backend{}, four, iso::into(line(out)), squares{});
    EXPECT_EQ(out, (numbers{0, 1, 4, 9}));
}

}  // namespace release::fields
