// The shallow-water model on all six panels, with three Runge-Kutta stages to a step.
#pragma once

#include "common/block.hpp"
#include "globe/equations.hpp"
#include "globe/sphere.hpp"

#include <isotach/isotach.hpp>
#include <isotach/panels/panels.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace examples::globe {

inline auto all_cells(iso::index size) { return iso::domain{i.range(0, size), j.range(0, size), panel.range(0, 6)}; }

/// `Cells` is a domain or a decomposition of one.
template <class Backend, class Cells>
class model {
    template <auto... dims>
    using field =
        iso::field<double, typename Backend::memory_space, iso::domain<std::remove_cvref_t<decltype(dims)>...>>;
    using cell_field = field<i, j, panel>;
    using axis = std::array<field<panel>, 3>;

    [[nodiscard]] auto line(auto d, int width) const {
        auto const bounds = around_part(cells_, width, i, j);
        return iso::domain{d.range(bounds.lo(d), bounds.hi(d))};
    }

    [[nodiscard]] axis make_axis(std::array<int, 3> iso::panel_axes::* which) const {
        return iso::map(
            [&](std::size_t n) {
                return tabulated(backend_, line(panel, 0), line(panel, 0), "axis",
                                 [&](iso::index p) { return (iso::cube_axes.at(p).*which)[n]; });
            },
            std::array<std::size_t, 3>{0, 1, 2});
    }

    template <auto d>
    [[nodiscard]] auto make_coordinate(std::array<int, 3> iso::panel_axes::* which, bool is_first) const {
        auto const points = line(d, stencil_width);
        auto const tangents = [&](double offset) {
            return tabulated(backend_, points, points, "tangent",
                             [&](iso::index n) { return grid_.tangent(static_cast<double>(n) + offset); });
        };
        auto const bounds = around_part(cells_, stencil_width, i, j);
        iso::domain const plane{i.range(bounds.lo(i), bounds.hi(i)), j.range(bounds.lo(j), bounds.hi(j))};
        return coordinate<field<d>, field<i, j>, field<panel>>{tangents(0.5), tangents(0),
                                                               tabulated(backend_, plane, plane, "displacement",
                                                                         [&](iso::index x, iso::index y) {
                                                                             return is_first ? grid_.displacement(x, y)
                                                                                             : grid_.displacement(y, x);
                                                                         }),
                                                               make_axis(which)};
    }

    [[nodiscard]] state<cell_field> make_state(flow const& start) const {
        auto const make = [&](char const* name, auto const& value) {
            return tabulated(backend_, around_part(cells_, halo_width, i, j), part_of(cells_), name,
                             [&](iso::index x, iso::index y, iso::index p) {
                                 return value(grid_.at(x, y, p), x + (grid_.size * (y + (grid_.size * p))));
                             });
        };
        auto const wind = [&](std::size_t n) {
            return make("wind", [&](place const& at, iso::index cell) { return start.wind(at, cell)[n]; });
        };
        return {make("surface", start.surface), {wind(0), wind(1), wind(2)}};
    }

    [[nodiscard]] cell_field make_faces() const {
        auto bounds = part_of(cells_);
        if (!bounds.empty())
            bounds = {i.range(bounds.lo(i), bounds.hi(i) + 1), j.range(bounds.lo(j), bounds.hi(j) + 1),
                      panel.range(bounds.lo(panel), bounds.hi(panel))};
        return zeros(backend_, bounds, "flux");
    }

    /// `to = now + dt * (the tendency of from)`.
    void advance(state<cell_field>& to, state<cell_field>& from, double dt) {
        iso::fill_halo(backend_, cells_, sphere_, iso::into(from));
        iso::run<move_air>(backend_, part_of(cells_), iso::into(through_i_, through_j_, to.wind), from, now_.wind, dt,
                           bottom_, x_, y_, centre_, constants_);
        // Two panels share a face, so they must share its flux, or mass would leak.
        iso::fill_halo(backend_, cells_, sphere_, iso::vector_pair(iso::into(through_i_, through_j_), iso::arakawa::c));
        iso::run<move_surface>(backend_, part_of(cells_), iso::into(to.surface), now_.surface, through_i_, through_j_,
                               dt, x_.centre, y_.centre, constants_);
    }

    Backend backend_;
    Cells cells_;
    cube grid_;
    constants constants_;
    decltype(iso::cubed_sphere(all_cells(1))) sphere_ = iso::cubed_sphere(all_cells(grid_.size));
    coordinate<field<i>, field<i, j>, field<panel>> x_ = make_coordinate<i>(&iso::panel_axes::first, true);
    coordinate<field<j>, field<i, j>, field<panel>> y_ = make_coordinate<j>(&iso::panel_axes::second, false);
    axis centre_ = make_axis(&iso::panel_axes::centre);
    cell_field through_i_ = make_faces(), through_j_ = make_faces(), bottom_;
    state<cell_field> now_, first_, second_;

public:
    model(Backend backend, Cells const& cells, flow const& start, double viscosity)
        : backend_(backend),
          cells_(cells),
          grid_{cells.whole().size(i)},
          constants_{static_cast<int>(grid_.size), grid_.spacing(), viscosity, 0, start.axis},
          bottom_(tabulated(backend, around_part(cells, stencil_width, i, j), around_part(cells, stencil_width, i, j),
                            "bottom",
                            [&](iso::index x, iso::index y, iso::index p) { return start.bottom(grid_.at(x, y, p)); })),
          now_(make_state(start)),
          first_(make_state(start)),
          second_(make_state(start)) {
        constants_.damping = totals().second / 4;
    }

    void step(double dt) {
        advance(first_, now_, dt / 3);
        advance(second_, first_, dt / 2);
        advance(first_, second_, dt);
        std::swap(now_, first_);
    }

    /// The mass, but for a factor, and the speed of the fastest wave.
    [[nodiscard]] std::pair<double, double> totals() {
        auto const [mass, speed] = iso::reduce<mass_and_speed>(
            backend_, cells_, iso::tuple(iso::op::exact_sum, iso::op::max), now_, bottom_, x_.centre, y_.centre);
        return {mass, speed};
    }

    /// It lasts until the next step.
    cell_field const& vorticity() {
        iso::fill_halo(backend_, cells_, sphere_, iso::into(now_.wind));
        iso::run<relative_vorticity>(backend_, part_of(cells_), iso::into(first_.surface), now_.wind, x_, y_, centre_,
                                     constants_);
        return first_.surface;
    }

    [[nodiscard]] state<cell_field> const& now() const { return now_; }
};

}  // namespace examples::globe
