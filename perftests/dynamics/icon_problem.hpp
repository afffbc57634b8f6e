// The tables and the random arrays of one of ICON's programs.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "dynamics/fields.hpp"
#include "dynamics/loops.hpp"
#include "dynamics/problem.hpp"
#include "dynamics/triangles.hpp"
#include "dynamics/versions.hpp"
#include "harness/host.hpp"

namespace perftests::dynamics {

/// From `middle - 0.5` to `middle + 0.5`.
template <layout Layout, class Real>
struct set_random {
    mesh_array<Layout, Real> array;
    int seed;
    Real middle;

    PERFTESTS_POINT void operator()(auto n, int z) const {
        array(n, z) = middle + noise(seed, Real{1} / 2, static_cast<int>(n), 0, z);
    }
};

template <layout Layout, class Real>
struct zero_repeated_edges {
    mesh_table<Layout> v2e;
    mesh_array<Layout, Real> weights;

    PERFTESTS_POINT void operator()(auto n, int /*level*/) const {
        if (v2e(n, 5) == v2e(n, 0)) weights(n, 5) = 0;
    }
};

template <layout Layout, class Real>
class icon_problem : public problem<Real> {
    static constexpr bool levels_first = Layout == layout::levels_first;
    static constexpr bool is_blocked = Layout == layout::blocked;
    static constexpr auto cell = iso::dims::cell;
    static constexpr auto edge = iso::dims::edge;
    static constexpr auto vertex = iso::dims::vertex;
    static constexpr int padding = 32;
    using array = mesh_array<Layout, Real>;

public:
    using arrays_type = icon_arrays<Layout, Real>;
    arrays_type arrays{};

    icon_problem(std::string_view name, triangles const& mesh, int levels) {
        auto& a = arrays;
        a.mesh = &mesh, a.cells = mesh.cells, a.edges = mesh.edges, a.vertices = mesh.vertices, a.levels = levels;
        if (name == "smagorinsky")
            make_smagorinsky(a);
        else if (name == "vn_advection")
            make_advection(a);
        else
            make_solver(a);
        target::wait();
    }

private:
    void make_smagorinsky(arrays_type& a) {
        a.e2c2v = table(a.mesh->e2c2v, 4);
        for (int n = 0; n < 3; ++n) a.out[n] = output(edge, a.edges, a.levels);
        a.vn = field(edge, a.edges, a.levels);
        for (array* each : {&a.u, &a.v}) *each = field(vertex, a.vertices, a.levels);
        for (array* each : {&a.normal_x, &a.normal_y, &a.tangent_x, &a.tangent_y}) *each = foreign(a.edges, 4);
        for (Real** each : {&a.orientation, &a.inverse_length, &a.inverse_span}) *each = line(a.edges);
        for (Real** each : {&a.factor, &a.limit}) *each = line(a.levels);
        this->additions = 80.0 * a.edges * a.levels;
    }

    void make_advection(arrays_type& a) {
        a.e2c = table(a.mesh->e2c, 2), a.e2v = table(a.mesh->e2v, 2), a.c2e = table(a.mesh->c2e, 3);
        a.e2e = table(a.mesh->e2e, 5), a.v2e = table(a.mesh->v2e, 6);
        a.out[0] = output(edge, a.edges, a.levels);
        for (array* each : {&a.vn, &a.energy, &a.vt, &a.dz}) *each = field(edge, a.edges, a.levels);
        a.vn_half = field(edge, a.edges, a.levels + 1);
        a.w_cell = field(cell, a.cells, a.levels);
        a.to_cell = foreign(a.cells, 3), a.curl = foreign(a.vertices, 6), a.grad_div = foreign(a.edges, 5);
        for (array* each : {&a.gradient, &a.to_edge}) *each = foreign(a.edges, 2);
        for (Real** each : {&a.coriolis, &a.area, &a.orientation, &a.inverse_length}) *each = line(a.edges);
        over_mesh<Layout>(a.vertices, 1, zero_repeated_edges<Layout, Real>{a.v2e, a.curl});
        double const of_arguments = this->bytes;
        a.vorticity = field(vertex, a.vertices, a.levels), a.cell_energy = field(cell, a.cells, a.levels);
        this->bytes = of_arguments;
        this->additions = (23.0 * a.vertices + 5.0 * a.cells + 88.0 * a.edges) * a.levels;
    }

    void make_solver(arrays_type& a) {
        a.c2e = table(a.mesh->c2e, 3);
        a.divergence = foreign(a.cells, 3);
        for (int n = 0; n < 6; ++n) a.out[n] = output(cell, a.cells, a.levels + (n == 0 ? 1 : 0));
        for (array* each : {&a.mass_flux, &a.heat_flux}) *each = field(edge, a.edges, a.levels);
        for (array* each : {&a.w_surface, &a.w, &a.rho_half, &a.theta_half}) *each = field(cell, a.cells, a.levels + 1);
        for (array* each : {&a.advection, &a.buoyancy, &a.exner, &a.theta, &a.inverse_dz, &a.exner_old, &a.heating,
                            &a.rho_increment, &a.exner_increment, &a.dz_half, &a.exner_reference})
            *each = field(cell, a.cells, a.levels);
        a.rho = field(cell, a.cells, a.levels, 11);
        for (Real** each : {&a.explicit_weight, &a.implicit_weight}) *each = line(a.cells);
        a.rayleigh = line(a.levels);
        this->additions = 200.0 * a.cells * a.levels;
    }

    array filled(array made, int count, int depth, Real middle = 1) {
        this->bytes += 1.0 * count * depth * sizeof(Real);
        over_mesh<Layout>(count, depth, set_random<Layout, Real>{made, ++seeds_, middle});
        return made;
    }

    /// The last stride of a model's array, and its elements. Levels are padded, so that they do not share cache sets.
    static std::pair<std::ptrdiff_t, std::ptrdiff_t> storage_for(int count, int depth) {
        std::ptrdiff_t const stride = levels_first ? depth : is_blocked ? nproma * depth : count + padding;
        return {stride, stride * (levels_first ? count : is_blocked ? blocks_for(count) : depth)};
    }

    /// A model's array, with a staggered start.
    array foreign(int count, int depth, Real middle = 1) {
        auto const [stride, elements] = storage_for(count, depth);
        std::ptrdiff_t const start = std::ptrdiff_t{seeds_} * 5 % 64 * 8;
        auto const length = static_cast<std::size_t>(start + elements);
        auto* const data = static_cast<Real*>(memory_.emplace_back(target::allocate(length * sizeof(Real))).get());
        return filled({data + start, stride}, count, depth, middle);
    }

    Real* line(int count) { return foreign(count, 1).data; }

    template <class Location>
    array field(Location where, int count, int levels, Real middle = 1) {
        if constexpr (levels_first) {
            auto const own = std::make_shared<column_field<Real, Location>>(
                iso::make_field<Real>(backend{}, iso::domain{k.range(0, levels), where.range(0, count)}));
            memory_.push_back(own);
            return filled({own->origin(), own->stride(where), own.get()}, count, levels, middle);
        } else {
            return foreign(count, levels, middle);
        }
    }

    array output(auto where, int count, int levels) {
        array const made = field(where, count, levels);
        if constexpr (is_blocked)  // Cells and edges fill their last block.
            this->add_output({made.data, made.stride, 0}, {nproma * levels, count / nproma, 1});
        else
            this->add_output({made.data, made.stride, 0},
                             levels_first ? shape{levels, count, 1} : shape{count, levels, 1});
        return made;
    }

    mesh_table<Layout> table(std::vector<int> const& rows, int slots) {
        this->bytes += static_cast<double>(sizeof(int) * rows.size());
        if constexpr (is_blocked)
            return {table_of(rows, slots, [](int n) { return n % nproma; }),
                    table_of(rows, slots, [](int n) { return n / nproma; })};
        else
            return table_of(rows, slots, [](int n) { return n; });
    }

    mesh_array<Layout, int> table_of(std::vector<int> const& rows, int slots, int (*entry_for)(int)) {
        auto const count = static_cast<int>(rows.size()) / slots;
        auto const [stride, elements] = storage_for(count, slots);
        std::size_t const size = sizeof(int) * elements;
        buffer on_host = host::allocate(size);
        mesh_array<Layout, int> made{static_cast<int*>(on_host.get()), stride};
        for (int n = 0; n < count * slots; ++n)
            made(n / slots, n % slots) = entry_for(rows[rows[n] == triangles::missing ? n - (n % slots) : n]);
        made.data = static_cast<int*>(memory_.emplace_back(target::upload(std::move(on_host), size)).get());
        return made;
    }

    std::vector<std::shared_ptr<void>> memory_;
    int seeds_ = 0;
};

}  // namespace perftests::dynamics
