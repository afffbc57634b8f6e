// The budget of a level: processes fill two sparse matrices, and one implicit solution applies them all.
#pragma once

#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

#include <array>
#include <cstddef>

namespace examples::microphysics {

template <class T>
using by_species = std::array<T, species_count>;

/// All is for one step. The matrices are indexed `[from][to]`.
template <class T>
struct budget {
    by_species<by_species<T>> amount;  ///< Explicit transfers, kg/kg
    by_species<by_species<T>> rate;    ///< Implicit ones, as multiples of what is left of their source
    by_species<T> inflow;              ///< From the level above, kg/kg
    by_species<T> falling;             ///< Implicit losses to the level below
    T sinking;                         ///< The same for cloud that subsides
    T cover_gain, cover_loss;          ///< Explicit and implicit
};

template <class T>
ISOTACH_HOST_DEVICE constexpr budget<T> empty_budget(T zero) {
    by_species<T> const none{zero, zero, zero, zero, zero};
    by_species<by_species<T>> const matrix{none, none, none, none, none};
    return {matrix, matrix, none, none, zero, zero, zero};
}

/// Nets opposite transfers, and scales the sinks of each species so that they take no more than there is.
template <class T>
ISOTACH_HOST_DEVICE constexpr by_species<T> after_explicit_transfers(by_species<T> const& water, budget<T> const& b,
                                                                     auto const& c) {
    by_species<T> result{};
    for (std::size_t s = 0; s < species_count; ++s) result[s] = water[s] + b.inflow[s];
    by_species<T> const available = result;
    for (std::size_t from = 0; from < species_count; ++from) {
        by_species<T> net{};
        T sinks = iso::zero_like(water[from]);
        for (std::size_t to = 0; to < species_count; ++to) {
            net[to] = iso::max(b.amount[from][to] - b.amount[to][from], 0);
            sinks += net[to];
        }
        T const allowed = iso::max(available[from], 0) / iso::max(sinks, available[from], c.tiny);
        for (std::size_t to = 0; to < species_count; ++to) {
            T const moved = allowed * net[to];
            result[from] -= moved;
            result[to] += moved;
        }
    }
    return result;
}

/// Solves `a x = b` by LU without pivoting, which is safe since the diagonal dominates each column.
template <class T>
ISOTACH_HOST_DEVICE constexpr by_species<T> solve(by_species<by_species<T>> a, by_species<T> x) {
    for (std::size_t n = 0; n < species_count; ++n)
        for (std::size_t row = n + 1; row < species_count; ++row) {
            T const factor = a[row][n] / a[n][n];
            for (std::size_t column = n + 1; column < species_count; ++column) a[row][column] -= factor * a[n][column];
            x[row] -= factor * x[n];
        }
    for (std::size_t row = species_count; row-- > 0;) {
        for (std::size_t column = row + 1; column < species_count; ++column) x[row] -= a[row][column] * x[column];
        x[row] /= a[row][row];
    }
    return x;
}

/// The water at the end of the step.
template <class T>
ISOTACH_HOST_DEVICE constexpr by_species<T> apply_budget(by_species<T> const& water, budget<T> const& b,
                                                         auto const& c) {
    by_species<by_species<T>> a{};
    for (std::size_t from = 0; from < species_count; ++from) {
        T diagonal = 1 + b.falling[from];
        for (std::size_t to = 0; to < species_count; ++to) {
            a[to][from] = -b.rate[from][to];
            diagonal += b.rate[from][to];
        }
        a[from][from] = diagonal;
    }
    a[liquid][liquid] += b.sinking;
    a[ice][ice] += b.sinking;
    return solve(a, after_explicit_transfers(water, b, c));
}

}  // namespace examples::microphysics
