// The arguments of the cloud scheme as views of numbered arrays, and the call that runs it on them.
#pragma once

#include "microphysics/parameters.hpp"
#include "microphysics/scheme.hpp"
#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

namespace examples::microphysics {

inline constexpr iso::dimension<"kelvin"> kelvin;

/// Arrays are numbered in the order of the bundles' members. The pressure on half levels follows the `inputs`, and the
/// `fluxes` follow the `outputs`.
inline constexpr int input_count = 27, output_count = 24, first_flux = 10;

/// `Level`, `Surface` and `Table` are views.
template <class Level, class Surface, class Table>
struct arguments {
    inputs<Level> in;
    Level p_half;
    ground<Surface> surface;
    Table habits;
    outputs<Level> out;
    fluxes<Level> flux;
    Surface precipitation;
};

/// `input(n, extra)` and `output(n, extra)` view array `n` with `extra` more levels than the domain. `surface(n)` views
/// the pressure, the share of land and the precipitation.
auto arguments_from(auto const& input, auto const& output, auto const& surface, auto habits) {
    using level = decltype(input(0, 0));
    auto const state_at = [](auto const& array, int n) {
        return state<level>{array(n, 0),
                            array(n + 1, 0),
                            {array(n + 2, 0), array(n + 3, 0), array(n + 4, 0), array(n + 5, 0), array(n + 6, 0)}};
    };
    auto const in = [&](int n) { return input(n, 0); };
    auto const flux = [&](int n) { return output(first_flux + n, 1); };
    return arguments<level, decltype(surface(0)), decltype(habits)>{
        .in = {state_at(input, 0),
               state_at(input, 7),
               {in(14), in(15), in(16), in(17), in(18), in(19), in(20), in(21), in(22), in(23), in(24), in(25)}},
        .p_half = input(26, 1),
        .surface = {surface(0), surface(1)},
        .habits = habits,
        .out = {state_at(output, 0), output(7, 0), output(8, 0), output(9, 0)},
        .flux = {flux(0),
                 flux(1),
                 flux(2),
                 flux(3),
                 flux(4),
                 {flux(5), flux(6), flux(7), flux(8)},
                 {flux(9), flux(10), flux(11), flux(12)},
                 flux(13)},
        .precipitation = surface(2)};
}

/// One step's tendencies and fluxes on `cells`, which holds whole columns.
template <class Real>
void run_scheme(auto const& backend, auto const& cells, auto const& a, parameters<Real> const& c) {
    iso::domain const half_levels{k.range(cells.lo(k), cells.hi(k) + 1)};
    iso::run<cloud_scheme>(backend, cells, iso::into(a.out, iso::on(half_levels, a.flux), a.precipitation), a.in,
                           a.p_half, a.surface, iso::lookup(a.habits, kelvin), c);
}

}  // namespace examples::microphysics
