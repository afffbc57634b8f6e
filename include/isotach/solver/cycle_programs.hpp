// The programs of a multigrid cycle. On every level the operator is a star: each cell has a coupling to its `lower` and
// its `upper` neighbour along each dimension, and the `sum` of its row. Walls are folded into those.
#pragma once

#include <isotach/language/formula.hpp>
#include <isotach/language/scan.hpp>

#include <type_traits>

namespace isotach::detail {

/// `Coarsened` lists dimensions of `Domain`. `Line` is that of the smoother's lines, or `void`.
template <class Domain, class Coarsened, class Line>
struct cycle_programs;

template <class... Dims, class... Coarse, class Line>
struct cycle_programs<domain<Dims...>, domain<Coarse...>, Line> {
    template <class Dim>
    static constexpr int axis = axis_of<Dim, Dims...>;
    using along = std::conditional_t<std::is_void_v<Line>, mp::mp_first<domain<Dims...>>, Line>;

    /// What the neighbours add to a row, but those on its own line.
    template <class Unknown, class Couplings, class Others>
    static constexpr auto from_neighbours(Unknown const& u, Couplings const& lower, Others const& upper) {
        auto const of = [&]<class Dim>(Dim d) {
            if constexpr (std::is_same_v<Dim, Line>)
                return 0;
            else
                return lower[axis<Dim>]() * u(d - 1) + upper[axis<Dim>]() * u(d + 1);
        };
        return (... + of(Dims{}));
    }

    static constexpr stencil rest_of_row = [](auto u, auto f, auto lower, auto upper) {
        return f() - from_neighbours(u, lower, upper);
    };

    static constexpr stencil residual = [](auto u, auto f, auto lower, auto upper, auto sum) {
        return f() - ((sum() * u()) + ... +
                      (lower[axis<Dims>]() * (u(Dims{} - 1) - u()) + upper[axis<Dims>]() * (u(Dims{} + 1) - u())));
    };

    static constexpr auto eliminate = isotach::scan(
        isotach::forward(along{}), [](auto given, auto, auto inverse) { return given() * inverse(); },
        [](auto before, auto given, auto lower, auto inverse) { return (given() - lower() * before) * inverse(); });
    static constexpr auto substitute = isotach::scan(
        isotach::backward(along{}), [](auto given, auto, auto) { return given(); },
        [](auto after, auto given, auto upper, auto inverse) { return given() - upper() * inverse() * after; });

    /// Solves for each point, or for each line.
    template <class Given, class Couplings, class Inverse>
    static constexpr auto relaxed(Given given, Couplings const& lower, Couplings const& upper, Inverse inverse) {
        if constexpr (std::is_void_v<Line>)
            return given * inverse;
        else
            return substitute(eliminate(given, lower[axis<Line>], inverse), upper[axis<Line>], inverse);
    }

    static constexpr auto swept(auto u, auto f, auto const& lower, auto const& upper, auto inverse, auto weight) {
        return u + weight * (relaxed(rest_of_row(u, f, lower, upper), lower, upper, inverse) - u);
    }

    /// Two sweeps from 0.
    static constexpr auto smooth_down = [](auto f, auto lower, auto upper, auto inverse, auto first, auto second) {
        return swept(first * relaxed(f, lower, upper, inverse), f, lower, upper, inverse, second);
    };

    template <class Dim, class... Rest>
    static constexpr auto over_children(auto const& fine, mp::mp_list<Dim, Rest...>, auto... at) {
        if constexpr (sizeof...(Rest) == 0)
            return fine(at..., 2 * Dim{}) + fine(at..., 2 * Dim{} + 1);
        else
            return over_children(fine, mp::mp_list<Rest...>{}, at..., 2 * Dim{}) +
                   over_children(fine, mp::mp_list<Rest...>{}, at..., 2 * Dim{} + 1);
    }

    static constexpr stencil summed = [](auto fine) { return over_children(fine, mp::mp_list<Coarse...>{}); };

    /// With a field of shares along each coarsened dimension.
    static constexpr auto restrict_residual = [](auto u, auto f, auto lower, auto upper, auto sum, auto... shares) {
        return summed((residual(u, f, lower, upper, sum) * ... * shares));
    };

    template <int N, class Dim, class... Rest>
    static constexpr auto between_parents(auto const& coarse, auto const& weights, mp::mp_list<Dim, Rest...>,
                                          auto... at) {
        auto const tap = [&](auto place) {
            if constexpr (sizeof...(Rest) == 0)
                return coarse(at..., place);
            else
                return between_parents<N + 1>(coarse, weights, mp::mp_list<Rest...>{}, at..., place);
        };
        return (*item<N>(weights))[0]() * tap((Dim{} - 1) / 2) + (*item<N>(weights))[1]() * tap((Dim{} + 1) / 2);
    }

    /// With two fields of weights along each coarsened dimension.
    static constexpr stencil corrected = [](auto u, auto coarse, auto... weights) {
        return u() + between_parents<0>(coarse, tuple{&weights...}, mp::mp_list<Coarse...>{});
    };

    static constexpr auto smooth_up = [](auto u, auto coarse, auto f, auto lower, auto upper, auto inverse, auto first,
                                         auto second, auto... weights) {
        auto const first_guess = isotach::stage("guess", corrected(u, coarse, weights...));
        auto const second_guess = isotach::stage("guess", swept(first_guess, f, lower, upper, inverse, first));
        return swept(second_guess, f, lower, upper, inverse, second);
    };

    /// A row of an operator that takes constants to 0 has a sum of rounding errors.
    static constexpr stencil cleaned_sum = [](auto sum, auto lower, auto upper, auto rounding) {
        auto const size = (... + (isotach::abs(lower[axis<Dims>]()) + isotach::abs(upper[axis<Dims>]())));
        return isotach::where(isotach::abs(sum()) <= rounding() * size, 0, sum());
    };

    /// The diagonal, with the couplings on the cell's own line.
    static constexpr stencil excess = [](auto sum, auto lower, auto upper) {
        auto const of = [&]<class Dim>(Dim) {
            if constexpr (std::is_same_v<Dim, Line>)
                return 0;
            else
                return lower[axis<Dim>]() + upper[axis<Dim>]();
        };
        return (sum() - ... - of(Dims{}));
    };

    /// A pivot of 0 belongs to a constant that is free, and which stays as it is.
    static constexpr auto inverse_of(auto pivot) {
        return isotach::where(pivot == 0, 0, 1 / isotach::where(pivot == 0, 1, pivot));
    }

    /// It carries each row's sum, which unlike its pivot comes without cancellation.
    static constexpr auto factorise = isotach::scan(
        isotach::forward(along{}), [](auto own, auto, auto upper) { return tuple(own(), inverse_of(own() - upper())); },
        [](auto before, auto own, auto lower, auto upper) {
            auto const left = own() - lower() * item<0>(before) * item<1>(before);
            return tuple(left, inverse_of(left - upper()));
        });

    static constexpr stencil inverted = [](auto pivot) { return inverse_of(pivot()); };

    static constexpr auto inverse_pivots = [](auto sum, auto lower, auto upper) {
        if constexpr (std::is_void_v<Line>)
            return inverted(excess(sum, lower, upper));
        else
            return item<1>(factorise(excess(sum, lower, upper), lower[axis<Line>], upper[axis<Line>]));
    };
};

/// With a field of weights along each dimension.
inline constexpr stencil weighted_onto = [](auto old, auto kept, auto more, auto... weights) {
    return kept() * old() + (more() * ... * weights());
};

inline constexpr stencil are_unequal = [](auto a, auto b) { return a() != b(); };

}  // namespace isotach::detail
