// Shallow water on a panel of the equiangular cubed sphere, by differences of sixth order. The wind has its three
// Cartesian components, so that a halo needs no turning. A cell lies at the tangents x and y of its two angles.
#pragma once

#include "globe/sphere.hpp"

#include <isotach/isotach.hpp>

#include <array>
#include <type_traits>

namespace examples::globe {

namespace iso = isotach;
using iso::dims::i, iso::dims::j;
inline constexpr iso::dimension<"panel"> panel;
using I = std::remove_const_t<decltype(i)>;
using J = std::remove_const_t<decltype(j)>;

/// The halo that the differences read across an edge, and that with its interpolation along one.
inline constexpr int stencil_width = 3, halo_width = 5;

template <class T>
struct state {
    T surface;
    std::array<T, 3> wind;
    ISOTACH_MEMBERS(surface, wind);
};

/// One of a panel's two dimensions.
template <class Line, class Plane, class Axis>
struct coordinate {
    Line centre, face;              ///< Tangents.
    Plane displacement;             ///< Along the edge, of the halo across this dimension.
    std::array<Axis, 3> direction;  ///< In space.
    ISOTACH_MEMBERS(centre, face, displacement, direction);
};

struct constants {
    int size = 0;
    double spacing = 0;    ///< Radians.
    double viscosity = 0;  ///< m^2/s.
    double damping = 0;    ///< The speed, in m/s, at which upwind differences would damp as much.
    std::array<double, 3> axis{};
    ISOTACH_MEMBERS(size, spacing, viscosity, damping, axis);
};

/// A halo is a copy of the next panel's cells, and those lie on its lines, not on this one's. Cubics along the edge
/// move them there.
template <class Along>
inline constexpr iso::stencil straightened = [](auto q, auto displacement, auto place, auto place_along, auto size) {
    auto own = iso::map([](auto each) { return each(); }, q);
    iso::when(place() < 0 || place() >= size(), iso::into(own), [&] {
        auto const first =
            iso::clamp(iso::cast<int>(iso::floor(displacement())) - 1, -place_along(), size() - 4 - place_along());
        auto const t = displacement() - first;
        auto const at = Along{} + iso::bounded<-4, 1>(first);
        own = iso::map(
            [&](auto each) {
                return ((t - 2) * (t - 3) * (3 * t * each(at + 1) - (t - 1) * each(at)) +
                        t * (t - 1) * ((t - 2) * each(at + 3) - 3 * (t - 3) * each(at + 2))) *
                       (1.0 / 6);
            },
            q);
    });
    return own;
};

/// How fast a vector crosses the lines of the coordinate `own`, but for a factor. `centre` is the panel's.
constexpr auto across_lines(auto const& vector, auto const& own, auto const& centre) {
    auto const part = [&](int n) { return vector[n]() * (own.direction[n]() - own.centre() * centre[n]()); };
    return part(0) + part(1) + part(2);
}

/// Of a cell, for unit angles on the unit sphere.
constexpr auto area_at(auto x, auto y) {
    auto const squared = 1 + x * x + y * y;
    return (1 + x * x) * (1 + y * y) / (squared * iso::sqrt(squared));
}

inline constexpr iso::stencil mass_transport = [](auto q, auto bottom, auto own, auto other, auto centre) {
    return (q.surface() - bottom()) * across_lines(q.wind, own, centre) * (1 + other() * other()) /
           (1 + own.centre() * own.centre() + other() * other());
};

/// Through the lower face along `D`, of each variable. `q` is straightened along `D`, and `sideways` along `E`.
template <class D, class E>
inline constexpr iso::stencil diffusive_flux = [](auto q, auto sideways, auto bottom, auto face, auto other, auto c) {
    D const d;
    E const e;
    auto const damping = c.damping * area_at(face(), other()) * (1.0 / 60);
    auto const viscous = c.viscosity / (radius * c.spacing) / iso::sqrt(1 + face() * face() + other() * other());
    auto const of_viscosity = [&](auto u, auto s) {
        return viscous * ((1 + other() * other()) * (u() - u(d - 1)) +
                          face() * other() * (s(e + 1) + s(d - 1, e + 1) - s(e - 1) - s(d - 1, e - 1)) * 0.25);
    };
    auto flux = iso::map(
        [&](auto u, auto s) {
            return -damping * (10 * (u() - u(d - 1)) - 5 * (u(d + 1) - u(d - 2)) + (u(d + 2) - u(d - 3))) -
                   of_viscosity(u, s);
        },
        q, sideways);
    flux.surface += of_viscosity(bottom, bottom);
    return flux;
};

template <class D>
inline constexpr iso::stencil on_face = [](auto u) {
    D const d;
    return (37 * (u() + u(d - 1)) - 8 * (u(d + 1) + u(d - 2)) + (u(d + 2) + u(d - 3))) * (1.0 / 60);
};

/// For each cell along `D`.
template <class D>
inline constexpr iso::stencil slopes = [](auto q) {
    return iso::map(
        [d = D{}](auto u) {
            return (45 * (u(d + 1) - u(d - 1)) - 9 * (u(d + 2) - u(d - 2)) + (u(d + 3) - u(d - 3))) * (1.0 / 60);
        },
        q);
};

/// The upward direction at a cell, and the gradients of its two indices.
template <class T>
struct frame {
    std::array<T, 3> up, of_i, of_j;
};

constexpr auto frame_of(auto const& x, auto const& y, auto const& centre, auto spacing) {
    auto const length = iso::sqrt(1 + x.centre() * x.centre() + y.centre() * y.centre());
    auto const gradient = [&](auto const& own) {
        auto const scale = length / (radius * spacing * (1 + own.centre() * own.centre()));
        return iso::map([&](auto along, auto middle) { return scale * (along() - own.centre() * middle()); },
                        own.direction, centre);
    };
    auto const shrunk = 1 / length;
    auto const up = [&](auto a, auto b, auto middle) {
        return shrunk * (middle() + x.centre() * a() + y.centre() * b());
    };
    return frame<decltype(shrunk * shrunk)>{iso::map(up, x.direction, y.direction, centre), gradient(x), gradient(y)};
}

constexpr auto inner(auto const& a, auto const& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
constexpr auto outer(auto const& a, auto const& b, int n) {
    return a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3];
}
constexpr auto here(auto const& fields) {
    return iso::map([](auto each) { return each(); }, fields);
}

/// Of the wind, along the sphere.
inline constexpr iso::stencil acceleration = [](auto wind, auto along_i, auto along_j, auto through_i, auto through_j,
                                                auto x, auto y, auto centre, auto c) {
    auto const [up, of_i, of_j] = frame_of(x, y, centre, c.spacing);
    auto const v = here(wind);
    auto const coriolis = 2 * rotation * inner(up, c.axis);
    auto const per_area = 1 / (radius * c.spacing * area_at(x.centre(), y.centre()));
    auto change = v;
    for (int n = 0; n < 3; ++n)
        change[n] = -inner(v, of_i) * along_i.wind[n]() - inner(v, of_j) * along_j.wind[n]() -
                    coriolis * outer(up, v, n) - gravity * (of_i[n] * along_i.surface() + of_j[n] * along_j.surface()) -
                    per_area * (through_i[n](i + 1) - through_i[n]() + through_j[n](j + 1) - through_j[n]());
    auto const upwards = inner(change, up);
    for (int n = 0; n < 3; ++n) change[n] -= upwards * up[n];
    return change;
};

constexpr auto straightened_both(auto q, auto x, auto y, auto c) {
    return iso::tuple(straightened<J>(q, x.displacement, iso::position(i), iso::position(j), c.size),
                      straightened<I>(q, y.displacement, iso::position(j), iso::position(i), c.size));
}

/// Gives the fluxes of mass through each cell's two lower faces, and the wind `dt` after `old_wind`.
inline constexpr auto move_air = [](auto q, auto old_wind, auto dt, auto bottom, auto x, auto y, auto centre, auto c) {
    auto const [on_i, on_j] = straightened_both(q, x, y, c);
    auto const through_i = diffusive_flux<I, J>(on_i, on_j, bottom, x.face, y.centre, c);
    auto const through_j = diffusive_flux<J, I>(on_j, on_i, bottom, y.face, x.centre, c);
    return iso::tuple(on_face<I>(mass_transport(on_i, bottom, x, y.centre, centre)) + through_i.surface,
                      on_face<J>(mass_transport(on_j, bottom, y, x.centre, centre)) + through_j.surface,
                      old_wind + dt * acceleration(q.wind, slopes<I>(on_i), slopes<J>(on_j), through_i.wind,
                                                   through_j.wind, x, y, centre, c));
};

inline constexpr iso::stencil move_surface = [](auto old, auto through_i, auto through_j, auto dt, auto x, auto y,
                                                auto c) {
    return old() - dt() * (through_i(i + 1) - through_i() + through_j(j + 1) - through_j()) /
                       (radius * c.spacing * area_at(x(), y()));
};

inline constexpr iso::stencil curl = [](auto along_i, auto along_j, auto x, auto y, auto centre, auto c) {
    auto const [up, of_i, of_j] = frame_of(x, y, centre, c.spacing);
    auto const part = [&](int n) { return up[n] * (outer(of_i, here(along_i), n) + outer(of_j, here(along_j), n)); };
    return part(0) + part(1) + part(2);
};

inline constexpr auto relative_vorticity = [](auto wind, auto x, auto y, auto centre, auto c) {
    auto const [on_i, on_j] = straightened_both(wind, x, y, c);
    return curl(slopes<I>(on_i), slopes<J>(on_j), x, y, centre, c);
};

/// A cell's mass, but for a factor, and the speed of its fastest wave.
inline constexpr iso::stencil mass_and_speed = [](auto q, auto bottom, auto x, auto y) {
    auto const depth = q.surface() - bottom();
    return iso::tuple(depth * area_at(x(), y()),
                      iso::sqrt(gravity * depth) + iso::sqrt(inner(here(q.wind), here(q.wind))));
};

}  // namespace examples::globe
