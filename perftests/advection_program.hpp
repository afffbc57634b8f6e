// Implicit vertical advection as a modeller writes it: staged, with nothing said about the schedule.
#pragma once

#include <isotach/isotach.hpp>

#include "programs.hpp"

namespace perftests {

inline constexpr double rate = 0.15;

// Each level's equation is a x(k - 1) + b x + c x(k + 1) = d. Nothing flows through the ends of a column.
inline constexpr iso::stencil face_sum = [](auto w) { return w() + w(i + 1); };
inline constexpr auto lower_diagonal =
    iso::piecewise(iso::first(k, 1), [](auto) { return 0; }, iso::elsewhere, [](auto w) { return -w() / 8; });
inline constexpr auto upper_diagonal =
    iso::piecewise(iso::last(k, 1), [](auto) { return 0; }, iso::elsewhere, [](auto w) { return w(k + 1) / 8; });
inline constexpr iso::stencil diagonal = [](auto a, auto c) { return rate - a() - c(); };
inline constexpr auto explicit_part = iso::piecewise(
    iso::first(k, 1), [](auto, auto c, auto u) { return c() * (u(k + 1) - u()); },  //
    iso::last(k, 1), [](auto a, auto, auto u) { return a() * (u(k - 1) - u()); },   //
    iso::elsewhere, [](auto a, auto c, auto u) { return a() * (u(k - 1) - u()) + c() * (u(k + 1) - u()); });
inline constexpr iso::stencil right_side = [](auto stage, auto pos, auto tend, auto known) {
    return rate * pos() + tend() + stage() - known();
};

inline constexpr auto eliminate = iso::scan(
    iso::forward(k), [](auto, auto b, auto c, auto d) { return iso::tuple(c() / b(), d() / b()); },
    [](auto previous, auto a, auto b, auto c, auto d) {
        auto [cp, dp] = previous;
        auto pivot = 1 / (b() - a() * cp);
        return iso::tuple(c() * pivot, (d() - a() * dp) * pivot);
    });
inline constexpr auto substitute = iso::scan(
    iso::backward(k), [](auto, auto d) { return d(); }, [](auto above, auto c, auto d) { return d() - c() * above; });
inline constexpr iso::stencil tendency = [](auto x, auto pos) { return rate * (x() - pos()); };

/// Gives the new `stage`, which may be stored in place. `w` needs one more point in i.
inline constexpr auto advection = [](auto stage, auto u, auto w, auto pos, auto tend) {
    auto faces = face_sum(w);
    auto a = lower_diagonal(faces);
    auto c = upper_diagonal(faces);
    auto [cp, dp] = eliminate(a, diagonal(a, c), c, right_side(stage, pos, tend, explicit_part(a, c, u)));
    return tendency(substitute(cp, dp), pos);
};

}  // namespace perftests
