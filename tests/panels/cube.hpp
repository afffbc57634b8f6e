// Fields on a cube from its geometry alone, which knows no links. The panels are numbered along k.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <isotach/panels/panels.hpp>

#include "support/programs.hpp"

namespace tests::cubes {

struct cube {
    int cells;

    box whole() const { return {0, cells, 0, cells, 0, 6}; }

    /// Places count half cells from a panel's centre.
    int place(int index, bool is_staggered) const { return 2 * index + (is_staggered ? 0 : 1) - cells; }
    bool is_corner(int a, int b) const { return std::abs(a) > cells && std::abs(b) > cells; }

    /// Beyond an edge, the panel is bent round the cube.
    std::array<int, 3> in_space(int a, int b, int panel) const {
        int const height = cells - std::max(std::max(std::abs(a), std::abs(b)) - cells, 0);
        auto const& [first, second, centre] = iso::cube_axes[panel];
        std::array<int, 3> at{};
        for (int n = 0; n < 3; ++n)
            at[n] =
                std::clamp(a, -cells, cells) * first[n] + std::clamp(b, -cells, cells) * second[n] + height * centre[n];
        return at;
    }

    number value(int a, int b, int panel) const {
        auto const [x, y, z] = in_space(a, b, panel);
        return 2 * std::floor(1000 * noise(7)(x, y, z));
    }

    /// Of the panels that have the place, the lowest among those that have it on the fewest upper sides.
    int owner(int a, int b, int panel) const {
        auto const along = [at = in_space(a, b, panel)](auto const& way) {
            return at[0] * way[0] + at[1] * way[1] + at[2] * way[2];
        };
        int least = 99;
        for (int n = 0; n < 6; ++n)
            if (auto const& [first, second, centre] = iso::cube_axes[n]; along(centre) == cells)
                least = std::min(least, 6 * (int{along(first) == cells} + int{along(second) == cells}) + n);
        return least % 6;
    }
};

/// One field. A component of a vector is a difference along its axis, and one of a scalar pair is a sum.
struct cube_field {
    cube shape;
    bool on_i_faces = false, on_j_faces = false;
    int component = -1;
    bool is_vector = false;

    box around(box part, int width) const {
        if (part.empty()) return {};
        return {part.x0 - width, part.x1 + width + on_i_faces, part.y0 - width, part.y1 + width + on_j_faces, part.z0,
                part.z1};
    }

    /// All but a vector show which panel they are taken from.
    number at(int x, int y, int panel, bool is_filled) const {
        int const a = shape.place(x, on_i_faces), b = shape.place(y, on_j_faces);
        int const da = component == 0 ? 1 : 0, db = component == 1 ? 1 : 0;
        number const above = shape.value(a + da, b + db, panel), below = shape.value(a - da, b - db, panel);
        return is_vector ? above - below : above + below + 10000 * (is_filled ? shape.owner(a, b, panel) : panel);
    }

    /// Only the points that the part owns have values.
    formula before(box part) const {
        box own = part;
        own.x1 += on_i_faces && part.x1 == shape.cells, own.y1 += on_j_faces && part.y1 == shape.cells;
        return [*this, own](int x, int y, int z) {
            return own.contains(x, y, z) ? at(x, y, z, false) : sentinel(x, y, z);
        };
    }

    /// Geometry says nothing of the corners, nor of a direction on their borders.
    bool is_known(int x, int y) const {
        int const more = component >= 0 ? 1 : 0;
        int const a = std::abs(shape.place(x, on_i_faces)), b = std::abs(shape.place(y, on_j_faces));
        return !shape.is_corner(a + more, b + more);
    }

    testing::AssertionResult is_filled(auto const& field) const {
        auto const found = elements_of(field).read();
        box const all = box_of(field.bounds());
        for (int z = all.z0; z < all.z1; ++z)
            for (int y = all.y0; y < all.y1; ++y)
                for (int x = all.x0; x < all.x1; ++x)
                    if (is_known(x, y) ? found(x, y, z) != at(x, y, z, true) : found(x, y, z) == sentinel(x, y, z))
                        return testing::AssertionFailure() << "(" << x << ", " << y << ") of panel " << z << " holds "
                                                           << found(x, y, z) << ", not " << at(x, y, z, true);
        return testing::AssertionSuccess();
    }
};

inline std::array<cube_field, 2> pair_on(cube shape, iso::arakawa places, bool is_vector) {
    bool const across = places == iso::arakawa::b || places == iso::arakawa::c;
    bool const along = places == iso::arakawa::b || places == iso::arakawa::d;
    return {{{shape, across, along, 0, is_vector}, {shape, along, across, 1, is_vector}}};
}

/// Fills every kind of field on `where`, whose part is `part`, and tests the adjoint against that.
void expect_right_fills(auto const& backend, cube shape, auto const& where, box part, int width,
                        auto const& sum_over_ranks) {
    auto const sphere = iso::cubed_sphere(domain_of(shape.whole()));
    for (iso::arakawa const places : {iso::arakawa::a, iso::arakawa::b, iso::arakawa::c, iso::arakawa::d}) {
        SCOPED_TRACE(testing::Message() << shape.cells << " cells, grid " << "abcd"[int(places)]);
        bool const at_corners = places == iso::arakawa::b;
        auto const winds = pair_on(shape, places, true), lengths = pair_on(shape, places, false);
        std::array const kinds{cube_field{shape, at_corners, at_corners}, winds[0], winds[1], lengths[0], lengths[1]};
        auto const make_all = [&](auto const& values) {
            return iso::map([&](int n) { return make(backend, kinds[n].around(part, width), values(n)); },
                            std::array{0, 1, 2, 3, 4});
        };
        auto const with_groups = [&](auto& all, auto const& use) {
            use(iso::scalars(iso::into(all[0]), at_corners ? places : iso::arakawa::a),
                iso::vector_pair(iso::into(all[1], all[2]), places),
                iso::scalar_pair(iso::into(all[3], all[4]), places));
        };
        auto const fill = [&](auto... groups) { iso::fill_halo(backend, where, sphere, std::move(groups)...); };

        auto fields = make_all([&](int n) { return kinds[n].before(part); });
        with_groups(fields, fill);
        for (int n = 0; n < 5; ++n) EXPECT_TRUE(kinds[n].is_filled(fields[n])) << "field " << n;

        // Whole numbers make both dot products exact.
        auto const whole_numbers = [&](unsigned seed) {
            return [=](int n) -> formula {
                return [=](int x, int y, int z) {
                    return std::floor(99 * noise(seed + n + 7 * (part.x0 + part.y0))(x, y, z));
                };
            };
        };
        auto const dot = [&](auto const& a, auto const& b) {
            double total = 0;
            for (int n = 0; n < 5; ++n) total += iso::reduce<product>(backend, a[n].bounds(), iso::op::sum, a[n], b[n]);
            return sum_over_ranks(total);
        };
        auto const change = make_all(whole_numbers(1)), seed = make_all(whole_numbers(6));
        auto filled = make_all(whole_numbers(1)), gradient = make_all(whole_numbers(6));
        with_groups(filled, fill);
        with_groups(gradient,
                    [&](auto... groups) { iso::adjoint_fill_halo(backend, where, sphere, std::move(groups)...); });
        EXPECT_EQ(dot(filled, seed), dot(change, gradient));
    }
}

}  // namespace tests::cubes
