// Implicit vertical advection as in COSMO: coefficients in pieces, then a tridiagonal solve in each column. No stage
// has both a first and a last piece, so a single level is valid too.
#pragma once

#include "harness/suite.hpp"

namespace tests::regression::implicit_advection {

inline constexpr double rate = 0.15;

/// The coefficient of the level on one `Side`, and its explicit part.
template <int Side>
inline constexpr auto coupling = iso::piecewise(
    Side < 0 ? iso::first(k) : iso::last(k), [](auto, auto) { return iso::tuple(0, 0); }, iso::elsewhere,
    [](auto u, auto w) {
        auto const weight = Side * (w(k + (Side + 1) / 2) + w(i + 1, k + (Side + 1) / 2)) / 8;
        return iso::tuple(weight, weight * (u(k + Side) - u()));
    });
inline constexpr iso::stencil equation = [](auto a, auto c, auto below, auto above, auto stage, auto pos, auto tend) {
    return iso::tuple(rate - a() - c(), rate * pos() + tend() + stage() - below() - above());
};
inline constexpr auto eliminate = iso::scan(
    iso::forward(k), [](auto, auto b, auto c, auto d) { return iso::tuple(c() / b(), d() / b()); },
    [](auto previous, auto a, auto b, auto c, auto d) {
        auto const [cp, dp] = previous;
        auto const pivot = 1 / (b() - a() * cp);
        return iso::tuple(c() * pivot, (d() - a() * dp) * pivot);
    });
inline constexpr auto substitute =
    iso::scan(iso::backward(k), [](auto, auto d) { return d(); }, [](auto x, auto c, auto d) { return d() - c() * x; });
inline constexpr iso::stencil tendency = [](auto x, auto pos) { return rate * (x() - pos()); };

inline constexpr auto advection = [](auto stage, auto u, auto w, auto pos, auto tend) {
    auto const [a, below] = coupling<-1>(u, w);
    auto const [c, above] = coupling<1>(u, w);
    auto const [b, d] = equation(a, c, below, above, stage, pos, tend);
    auto const [cp, dp] = eliminate(a, b, c, d);
    return tendency(substitute(cp, dp), pos);
};

}  // namespace tests::regression::implicit_advection
