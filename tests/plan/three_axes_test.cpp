// Programs that read along three axes, whose register tiles span layers or slide planes, against plain loops. All
// values are exact.
#include <cstddef>
#include <vector>

#include "support/programs.hpp"

namespace tests::three_axes {

/// Lopsided, so that a wrong row or layer shows.
inline constexpr iso::stencil mix = [](auto u) {
    return u(i - 1) + 2 * u(i + 1) - u(j - 1) + 3 * u(j + 1) + 5 * u(k - 1) - 2 * u(k + 1) - u();
};
inline constexpr auto two_mixes = [](auto sum, auto u) { return sum + mix(mix(u)); };

inline constexpr iso::stencil star = [](auto u) {
    auto sum = u();
    for (int n = -3; n <= 4; ++n) sum += (n + 4) * u(i + n) - n * u(j + n) + (n * n + 1) * u(k - n);
    return sum;
};

formula mixed(box inner, formula const& u) {
    return table(inner, [&](int x, int y, int z) {
        return u(x - 1, y, z) + 2 * u(x + 1, y, z) - u(x, y - 1, z) + 3 * u(x, y + 1, z) + 5 * u(x, y, z - 1) -
               2 * u(x, y, z + 1) - u(x, y, z);
    });
}

/// Every depth round those of a register tile and of a block, with rows that fill no warp, one, and several.
std::vector<box> boxes() {
    std::vector<box> all;
    for (int depth = 1; depth <= 19; ++depth)
        all.push_back(
            {depth - 9, depth * depth / 2 + depth - 8, -2, depth * 37 % 61 - 1, 3 - depth % 5, 3 - depth % 5 + depth});
    return all;
}

TEST(three_axes, two_steps_are_right_in_place_at_every_depth) {
    std::size_t n = 0;
    for (box const inner : boxes()) {
        auto const backend = varied<tuned_backend>(++n);
        auto const in = make<float>(backend, inner.grown(2, 2, 2), whole_numbers(1));
        auto sum = make<float>(backend, inner, whole_numbers(2));
        iso::run<two_mixes>(backend, domain_of(inner), iso::into(sum), sum, in);
        formula const twice = mixed(inner, mixed(inner.grown(1, 1, 1), whole_numbers(1)));
        ASSERT_TRUE(holds(sum, inner, [&](int x, int y, int z) { return whole_numbers(2)(x, y, z) + twice(x, y, z); }))
            << inner;
    }
}

TEST(three_axes, a_wide_star_stays_inside_foreign_arrays) {
    std::size_t n = 0;
    formula const u = whole_numbers(1);
    for (box const inner : boxes()) {
        layout const shape = foreign_layouts()[++n % foreign_layouts().size()];
        foreign<> const in({inner.x0 - 3, inner.x1 + 4, inner.y0 - 3, inner.y1 + 4, inner.z0 - 4, inner.z1 + 3}, shape,
                           u);
        foreign<> const out(inner, shape);
        iso::run<star>(varied<tuned_backend>(n), domain_of(inner), iso::into(out.view), in.view);
        auto const expected = [&](int x, int y, int z) {
            number sum = u(x, y, z);
            for (int m = -3; m <= 4; ++m)
                sum += (m + 4) * u(x + m, y, z) - m * u(x, y + m, z) + (m * m + 1) * u(x, y, z - m);
            return sum;
        };
        ASSERT_TRUE(holds(out.view, inner, expected)) << inner << ' ' << shape.name;
        ASSERT_TRUE(out.gaps_are_untouched());
    }
}

}  // namespace tests::three_axes
