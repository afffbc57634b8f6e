// A program of STAGES stencils, all of distinct types, for compile_time.py. With DIAMONDS it is flux-limited diffusion
// over and over, in which two stages read one and a fourth joins them. Without, each stage reads only the one before.
#include <utility>

#include "stages/stages.hpp"

#ifndef STAGES
#define STAGES 4
#endif
#ifndef DIAMONDS
#define DIAMONDS 0
#endif

namespace perftests::stages {

static_assert(STAGES > 0 && STAGES % group_size == 0, "STAGES must be a positive multiple of four");

#if DIAMONDS

template <int Group>
inline constexpr iso::stencil laplacian = [](auto u) { return 4 * u() - (u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1)); };

template <int Group, auto d>
inline constexpr iso::stencil limited_flux = [](auto u, auto lap) {
    auto flux = lap(d + 1) - lap();
    return iso::where(flux * (u(d + 1) - u()) > 0, 0, flux);
};

template <int Group>
inline constexpr iso::stencil update = [](auto u, auto c, auto fx, auto fy) {
    return u() - 1.0 / (40 + Group) * c() * (fx() - fx(i - 1) + fy() - fy(j - 1));
};

template <int Group>
inline constexpr auto group = [](auto u, auto c) {
    auto lap = laplacian<Group>(u);
    return update<Group>(u, c, limited_flux<Group, i>(u, lap), limited_flux<Group, j>(u, lap));
};

#else

template <int Group, auto d>
inline constexpr iso::stencil advect =
    [](auto u, auto c) { return u() - 1.0 / (10 + Group) * c() * iso::where(c() > 0, u() - u(d - 1), u(d + 1) - u()); };

template <int Group>
inline constexpr iso::stencil diffuse =
    [](auto u) { return u() + 1.0 / (20 + Group) * (u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1) - 4 * u()); };

template <int Group>
inline constexpr iso::stencil react = [](auto u) { return u() + 1.0 / (5 + Group) * u() * (1 - u() * u()); };

template <int Group>
inline constexpr auto group =
    [](auto u, auto c) { return react<Group>(diffuse<Group>(advect<Group, j>(advect<Group, i>(u, c), c))); };

#endif

template <int... Group>
constexpr auto in_turn(auto u, auto c, std::integer_sequence<int, Group...> /*groups*/) {
    ((u = group<Group>(u, c)), ...);
    return u;
}

inline constexpr auto program = [](auto u, auto c) {
    return in_turn(u, c, std::make_integer_sequence<int, STAGES / group_size>{});
};

description describe() { return {.groups = STAGES / group_size, .has_diamonds = DIAMONDS != 0}; }

void run(box const& cells, field& out, field const& u, field const& c) {
    iso::run<program>(backend{}, cells, iso::into(out), u, c);
}

}  // namespace perftests::stages
