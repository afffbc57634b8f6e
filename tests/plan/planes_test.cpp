// Kernels with windows of planes, against plain loops. Other backends run the same programs in their own way.
#include <array>
#include <cstddef>
#include <isotach/explain/explain.hpp>
#include <string>
#include <vector>

#include "support/programs.hpp"

namespace tests::planes {

/// With blocks of one warp to many, and strips of one row to all.
auto sliding(std::size_t n) {
    constexpr std::array<iso::tile_size, 5> tiles{{{}, {32, 1}, {}, {96, 5}, {2000, 64}}};
    return iso::hinted(varied<tuned_backend>(n), iso::windowed<>, tiles[n % tiles.size()]);
}

/// They start anywhere in a vector, and fill less than a tile, one, and several.
std::vector<box> boxes() {
    return {{0, 1, 0, 1, 0, 1},    {1, 33, -2, 14, 3, 19}, {-3, 70, 2, 39, -1, 2},
            {2, 7, 5, 8, -20, 21}, {0, 64, 0, 33, 0, 17},  {-1, 30, 1, 20, 1, 35}};
}

/// Two tendencies that share a viscosity, which a third phase reads. The fluxes divide.
inline constexpr iso::stencil viscosity = [](auto u, auto scale) {
    return scale() * (u(i + 1) - 2 * u(j - 1) + 3 * u(k + 1, i - 1) - u(k - 1));
};
template <auto d>
inline constexpr iso::stencil flux =
    [](auto u, auto q, auto nu) { return (u(d - 2) - 3 * u(d + 1) + nu(d - 1)) / q(); };
inline constexpr iso::stencil divergence = [](auto x, auto y, auto z) {
    return x(i + 1) - x() + 2 * (y(j + 1) - y()) + 3 * (z(k + 1) - z());
};
inline constexpr auto tendencies = [](auto u, auto q, auto scale) {
    auto const nu = viscosity(u, scale);
    return iso::tuple(divergence(flux<i>(u, q, nu), flux<j>(u, q, nu), flux<k>(u, q, nu)), star(nu));
};

TEST(planes, take_fluxes_that_divide_and_a_coefficient_without_levels) {
    formula const u = whole_numbers(1);
    formula const scale = [values = whole_numbers(3)](int x, int y, int) { return values(x, y, 0); };
    // The rare huge divisor raises a GPU's doubt.
    formula const q = [values = whole_numbers(2)](int x, int y, int z) {
        return values(x, y, z) == 7 ? 0x1p300 : 1 + values(x, y, z);
    };
    formula const nu = [&](int x, int y, int z) {
        return scale(x, y, z) * (u(x + 1, y, z) - 2 * u(x, y - 1, z) + 3 * u(x - 1, y, z + 1) - u(x, y, z - 1));
    };
    auto const change = [&](int x, int y, int z, int a, int b, int c) {
        auto const at = [&](int n) {
            auto const of = [&](formula const& f, int m) {
                return f(x + (n + m) * a, y + (n + m) * b, z + (n + m) * c);
            };
            return (of(u, -2) - 3 * of(u, 1) + of(nu, -1)) / of(q, 0);
        };
        return at(1) - at(0);
    };
    std::size_t n = 0;
    for (box const inner : boxes()) {
        auto const backend = sliding(++n);
        box const wide = inner.grown(2, 2, 2);
        auto const u_in = make(backend, wide, u);
        auto const q_in = make(backend, wide, q);
        auto scale_in =
            iso::make_field<double>(backend, iso::domain{i.range(wide.x0, wide.x1), j.range(wide.y0, wide.y1)});
        elements_along(scale_in, i, j).fill(scale);
        auto dq = make(backend, inner.grown(1, 1, 1));
        auto du = make(backend, inner.grown(1, 1, 1));
        iso::run<tendencies>(backend, domain_of(inner), iso::into(dq, du), u_in, q_in, scale_in);
        auto const expected = [&](int x, int y, int z) {
            return change(x, y, z, 1, 0, 0) + 2 * change(x, y, z, 0, 1, 0) + 3 * change(x, y, z, 0, 0, 1);
        };
        ASSERT_TRUE(holds(dq, inner, expected, 1e-9)) << inner;
        ASSERT_TRUE(holds(du, inner, star_of(nu))) << inner;
    }
}

/// One-sided at both ends of k. Its two results have different types, and are read on different sides.
inline constexpr auto rise = iso::piecewise(
    iso::first(k), [](auto u, auto) { return iso::tuple(u(k + 1) - u(), u() > 100000); }, iso::last(k),
    [](auto u, auto) { return iso::tuple(u() - u(k - 1), u() > 100000); }, iso::elsewhere,
    [](auto u, auto x) { return iso::tuple(u(k + 1) - u(k - 1) + u(j + 1) + x(), u(i - 1) > 100000); });
inline constexpr iso::stencil ahead = [](auto slope, auto is_high) {
    return iso::where(is_high(j - 1), slope(i + 1, j + 1), slope(i + 2));
};
inline constexpr auto bounded_rise = [](auto sum, auto u) {
    auto const [slope, is_high] = rise(star(star(u)), iso::position(i));
    return sum + ahead(slope, is_high);
};

TEST(planes, respect_pieces_in_foreign_arrays_and_an_output_in_place) {
    std::size_t n = 0;
    for (box const inner : boxes()) {
        if (inner.z1 - inner.z0 < 2) continue;
        layout const shape = foreign_layouts()[++n % foreign_layouts().size()];
        box const read{inner.x0 - 1, inner.x1 + 2, inner.y0 - 1, inner.y1 + 2, inner.z0, inner.z1};
        foreign<> const in(read.grown(2, 2, 2), shape, whole_numbers(1));
        foreign<> const sum(inner, shape, whole_numbers(2));
        formula const u = table(read, star_of(table(read.grown(1, 1, 1), star_of(whole_numbers(1)))));
        iso::run<bounded_rise>(sliding(n), domain_of(inner), iso::into(sum.view), sum.view, in.view);
        auto const slope = [&](int x, int y, int z) {
            return z == inner.z0       ? u(x, y, z + 1) - u(x, y, z)
                   : z == inner.z1 - 1 ? u(x, y, z) - u(x, y, z - 1)
                                       : u(x, y, z + 1) - u(x, y, z - 1) + u(x, y + 1, z) + x;
        };
        auto const expected = [&](int x, int y, int z) {
            bool const is_high = u(z == inner.z0 || z == inner.z1 - 1 ? x : x - 1, y - 1, z) > 100000;
            return whole_numbers(2)(x, y, z) + (is_high ? slope(x + 1, y + 1, z) : slope(x + 2, y, z));
        };
        ASSERT_TRUE(holds(sum.view, inner, expected)) << inner << ' ' << shape.name;
        ASSERT_TRUE(sum.gaps_are_untouched());
    }
}

#ifndef __CUDACC__
TEST(planes, are_what_a_gpu_takes_for_these_programs) {
    auto const where = domain_of({0, 8, 0, 8, 0, 8});
    auto const in = make(iso::naive{}, {-4, 12, -4, 12, -4, 12});
    auto a = make(iso::naive{}, {0, 8, 0, 8, 0, 8});
    auto b = make(iso::naive{}, {0, 8, 0, 8, 0, 8});
    auto const gpu = iso::hinted(iso::gpu_model{}, iso::windowed<>);
    for (auto const& plan : {iso::explain<tendencies>(gpu, where, iso::into(a, b), in, in, in),
                             iso::explain<bounded_rise>(gpu, where, iso::into(a), a, in)})
        EXPECT_NE(plan.text().find("sliding planes"), std::string::npos) << plan;
}
#endif

}  // namespace tests::planes
