// The WENO arithmetic that Isotach, the twins and the peers share, so that they differ only in scheduling.
#pragma once

namespace perftests {

/// Jiang and Shu's 1e-6, scaled like the smoothness indicators of `weno_edge`.
inline constexpr double weno_epsilon = 12e-6;

constexpr auto squared(auto x) { return x * x; }

/// The fifth-order value at the face between cells `c` and `d`, for a flow from `a` toward `e`.
/// The weights share a denominator, which leaves one division. Integer literals keep the arguments' precision.
constexpr auto weno_edge(auto a, auto b, auto c, auto d, auto e, auto epsilon) {
    auto const rough0 = squared(epsilon + 13 * squared(a - 2 * b + c) + 3 * squared(a - 4 * b + 3 * c));
    auto const rough1 = squared(epsilon + 13 * squared(b - 2 * c + d) + 3 * squared(b - d));
    auto const rough2 = squared(epsilon + 13 * squared(c - 2 * d + e) + 3 * squared(3 * c - 4 * d + e));
    auto const weight0 = rough1 * rough2;
    auto const weight1 = 6 * rough0 * rough2;
    auto const weight2 = 3 * rough0 * rough1;
    return (weight0 * (2 * a - 7 * b + 11 * c) + weight1 * (5 * c - b + 2 * d) + weight2 * (2 * c + 5 * d - e)) /
           (6 * (weight0 + weight1 + weight2));
}

/// The upwinded flux through the face between cells `c` and `d`. `Value` is `T` or a compiler vector of `T`.
template <class T, class Value>
constexpr Value weno_flux(Value velocity, Value a, Value b, Value c, Value d, Value e, Value f) {
    auto const forward = velocity > 0;
    return velocity * weno_edge(forward ? a : f, forward ? b : e, forward ? c : d, forward ? d : c, forward ? e : b,
                                static_cast<T>(weno_epsilon));
}

}  // namespace perftests
