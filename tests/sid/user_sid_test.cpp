// A user's own SID types, unchanged on every backend.
#include <type_traits>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::user_sids {

constexpr box tile_bounds{-1, 36, -1, 11, -1, 4};

/// A dense array whose strides are compile-time constants.
struct tile {
    using memory_space = tested_memory;
    double* data;

    static auto bounds() { return domain_of(tile_bounds); }
    double* origin() const { return data; }
    static auto stride(iso::dimension<"i">) { return std::integral_constant<iso::index, 1>{}; }
    static auto stride(iso::dimension<"j">) { return std::integral_constant<int, 37>{}; }
    static auto stride(iso::dimension<"k">) { return std::integral_constant<iso::index, 444>{}; }
    static char const* name() { return "my tile"; }
};

/// The square of `ramp`, computed on demand. It has no name, and its cursor is no pointer.
struct squares {
    using memory_space = iso::any_memory;
    box extent;

    struct cursor {
        iso::index root;
        constexpr double operator*() const { return double(root * root); }
        constexpr cursor operator+(iso::index step) const { return {root + step}; }
    };

    auto bounds() const { return domain_of(extent); }
    cursor origin() const { return {iso::index(ramp(extent.x0, extent.y0, extent.z0))}; }
    static int stride(iso::dimension<"i">) { return 1; }
    static iso::index stride(iso::dimension<"j">) { return 100; }
    static auto stride(iso::dimension<"k">) { return std::integral_constant<int, 10000>{}; }
};

static_assert(iso::sid<tile> && iso::sid<squares>);
static_assert(!iso::sid<box> && !iso::sid<double*>);

inline number squared_ramp(int x, int y, int z) { return ramp(x, y, z) * ramp(x, y, z); }

BACKEND_SUITE(user_sid);

TYPED_TEST(user_sid, with_static_strides_is_read_and_written) {
    foreign<> const from(tile_bounds, {}, noise(1));
    foreign<> const to(tile_bounds, {});
    tile const in{from.view.origin()};
    tile out{to.view.origin()};
    box const inner = tile_bounds.grown(-1, -1, -1);
    iso::run<star>(TypeParam{}, domain_of(inner), iso::into(out), in);
    EXPECT_TRUE(holds(to.view, inner, star_of(noise(1))));

    tile const alias = out;
    auto const call = [&] { iso::run<star>(TypeParam{}, domain_of(inner), iso::into(out), alias); };
    EXPECT_TRUE(is_refused(call, {"my tile"}));
}

TYPED_TEST(user_sid, with_a_computed_cursor_is_read_at_offsets) {
    box const inner{-3, 70, 2, 13, 0, 3};
    squares const in{inner.grown(1, 1, 1)};
    auto out = make(TypeParam{}, inner.grown(1, 1));
    auto const run_on = [&](box where) { iso::run<star>(TypeParam{}, domain_of(where), iso::into(out), in); };
    EXPECT_TRUE(is_refused([&] { run_on(inner.grown(1, 0)); }));
    run_on(inner);
    EXPECT_TRUE(holds(out, inner, star_of(squared_ramp)));
}

TYPED_TEST(user_sid, is_copied_and_has_its_halo_filled) {
    foreign<> const to(tile_bounds, {});
    tile out{to.view.origin()};
    iso::copy(TypeParam{}, iso::into(out), squares{tile_bounds});
    EXPECT_TRUE(holds(to.view, tile_bounds, squared_ramp));

    iso::fill_halo(TypeParam{}, domain_of(tile_bounds.grown(-1, 0)), iso::into(out), iso::periodic(i));
    EXPECT_TRUE(holds(to.view, tile_bounds, [](int x, int y, int z) { return squared_ramp((x + 35) % 35, y, z); }));
}

}  // namespace tests::user_sids
