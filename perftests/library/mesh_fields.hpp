// Isotach's side of the harness on meshes: owning fields, in the mesh's numbering or a better one, and foreign arrays.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>
#include <isotach/mesh/renumber.hpp>
#include <vector>

#include "harness/columns.hpp"
#include "harness/mesh.hpp"
#include "harness/mesh_storage.hpp"
#include "harness/target.hpp"
#include "library/fields.hpp"

namespace perftests {

using iso::dims::edge;
using iso::dims::slot;
using iso::dims::vertex;

/// `within` is the levels or the slots.
template <fastest Layout>
auto columns_of(auto indices, auto within) {
    if constexpr (Layout == fastest::levels) {
        return iso::domain{within, indices};
    } else {
        return iso::domain{indices, within};
    }
}

template <class Entry, std::size_t Slots>
auto table_view(auto dimension, std::vector<std::array<Entry, Slots>> const& rows) {
    iso::domain const bounds{slot.range(0, Slots), dimension.range(0, rows.size())};
    return iso::view(rows.front().data(), bounds, {1, Slots});
}

auto make_e2v(auto const& executor, mesh const& grid) {
    return iso::make_connectivity<2>(executor, table_view(edge, grid.e2v), vertex.range(0, grid.vertices()));
}

auto make_v2e(auto const& executor, mesh const& grid) {
    return iso::make_connectivity<mesh::slots, iso::incomplete>(
        executor, table_view(vertex, grid.v2e), edge.range(0, grid.edges()), {.missing = {mesh::missing}});
}

struct connectivities {
    explicit connectivities(mesh const& grid) : e2v(make_e2v(backend{}, grid)), v2e(make_v2e(backend{}, grid)) {}

    iso::connectivity<backend::memory_space, decltype(edge), decltype(vertex), 2, iso::complete> e2v;
    iso::connectivity<backend::memory_space, decltype(vertex), decltype(edge), mesh::slots, iso::incomplete> v2e;
};

/// Both storages have `with_arguments(use)`, which calls `use(domain, into, inputs...)` with what nabla takes.
template <class T, fastest Layout>
class owning_mesh_fields : public mesh_storage<T> {
public:
    owning_mesh_fields(mesh const& grid, int levels) : tables_(grid) {
        auto const vertices = vertex.range(0, grid.vertices());
        sign_ = iso::make_field<T>(backend{}, columns_of<Layout>(vertices, slot.range(0, mesh::slots)));
        volume_ = iso::make_field<T>(backend{}, iso::domain{vertices});
        set_geometry(grid, [](int v) { return v; });
        this->p = allocate(p_, vertex, grid.vertices(), levels);
        for (int const n : {0, 1}) {
            this->out[n] = allocate(out_[n], vertex, grid.vertices(), levels);
            this->normal[n] = allocate(normal_[n], edge, grid.edges(), levels);
        }
    }

    void with_arguments(auto const& use) {
        use(p_.bounds(), iso::into(out_[0], out_[1]), tables_.e2v, tables_.v2e, sign_, volume_, p_, normal_[0],
            normal_[1]);
    }

protected:
    void renumber(mesh const& grid) {
        auto const e2v = make_e2v(iso::openmp{}, grid);
        auto const v2e = make_v2e(iso::openmp{}, grid);
        auto const vertices = iso::order_for_locality(v2e, e2v);
        auto const edges = iso::order_following(vertices, v2e);
        tables_.e2v = iso::renumbered(backend{}, e2v, edges, vertices);
        tables_.v2e = iso::renumbered(backend{}, v2e, vertices, edges);
        set_geometry(grid, [&](int v) { return vertices.old_index(v); });

        auto const old_indices = [&](auto const& order, int count) {
            std::vector<int> indices(count);
            for (int n = 0; n < count; ++n) indices[n] = static_cast<int>(order.old_index(n));
            return this->upload(indices);
        };
        this->out[0].old_indices = this->out[1].old_indices = this->p.old_indices =
            old_indices(vertices, grid.vertices());
        this->normal[0].old_indices = this->normal[1].old_indices = old_indices(edges, grid.edges());
    }

private:
    template <auto Dimension, auto Within>
    using field_on =
        iso::field<T, backend::memory_space, decltype(columns_of<Layout>(Dimension.range(0, 0), Within.range(0, 0)))>;

    static columns_ref<T> allocate(auto& field, auto dimension, int count, int levels) {
        field = iso::make_field<T>(backend{}, columns_of<Layout>(dimension.range(0, count), k.range(0, levels)));
        return {field.origin(), count, levels, field.stride(dimension), field.stride(k)};
    }

    void set_geometry(mesh const& grid, auto const& old_index) {
        std::vector<std::array<T, mesh::slots>> signs(grid.signs.size());
        std::vector<T> volumes(grid.volumes.size());
        for (int v = 0; v < grid.vertices(); ++v) {
            std::ranges::copy(grid.signs[old_index(v)], signs[v].begin());
            volumes[v] = grid.volumes[old_index(v)];
        }
        iso::copy(backend{}, iso::into(sign_), table_view(vertex, signs));
        iso::copy(backend{}, iso::into(volume_), iso::view(volumes.data(), volume_.bounds(), {1}));
        target::wait();
    }

    connectivities tables_;
    field_on<vertex, slot> sign_;
    iso::field<T, backend::memory_space, decltype(iso::domain{vertex.range(0, 0)})> volume_;
    field_on<vertex, k> p_;
    std::array<field_on<vertex, k>, 2> out_;
    std::array<field_on<edge, k>, 2> normal_;
};

template <class T, fastest Layout>
struct renumbered_mesh_fields : owning_mesh_fields<T, Layout> {
    renumbered_mesh_fields(mesh const& grid, int levels) : owning_mesh_fields<T, Layout>(grid, levels) {
        this->renumber(grid);
    }
};

/// Views of arrays without any padding. A connectivity always owns its table.
template <class T, fastest Layout>
class foreign_mesh_fields : public mesh_arrays<T, Layout> {
public:
    foreign_mesh_fields(mesh const& grid, int levels) : mesh_arrays<T, Layout>(grid, levels), tables_(grid) {}

    void with_arguments(auto const& use) {
        auto out_x = view(this->out[0], vertex, k);
        auto out_y = view(this->out[1], vertex, k);
        auto const volume =
            iso::view<backend::memory_space>(this->volumes, iso::domain{vertex.range(0, this->p.count)}, {1});
        use(out_x.bounds(), iso::into(out_x, out_y), tables_.e2v, tables_.v2e, view(this->signs, vertex, slot), volume,
            view(this->p, vertex, k), view(this->normal[0], edge, k), view(this->normal[1], edge, k));
    }

private:
    static auto view(auto array, auto dimension, auto within) {
        auto const bounds = columns_of<Layout>(dimension.range(0, array.count), within.range(0, array.levels));
        return iso::view<backend::memory_space>(array.zero, bounds,
                                                {1, Layout == fastest::levels ? array.stride : array.stride_k});
    }

    connectivities tables_;
};

}  // namespace perftests
