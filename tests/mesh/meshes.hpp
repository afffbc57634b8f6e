// Random tables of neighbours as plain lists, the connectivities made of them, and fields on a mesh. A formula's x is
// the index along the mesh, and its y the level or the slot.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <isotach/mesh/mesh.hpp>
#include <random>
#include <vector>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::meshes {

using iso::dims::cell, iso::dims::edge, iso::dims::vertex, iso::dims::slot;

constexpr int missing = -1;

struct plain_table {
    int rows, slots, targets;
    std::vector<int> entries;  // Row after row.

    /// Neighbours lie within a few places of their row's share of the targets. A `gaps` of 1 leaves none.
    plain_table(int row_count, int slot_count, int target_count, double gaps, unsigned seed)
        : rows(row_count), slots(slot_count), targets(target_count) {
        std::mt19937 random(seed);
        for (int n = 0; n < rows * slots; ++n) {
            int const near = n / slots * targets / rows + int(random() % 9) - 4;
            bool const is_gap =
                targets == 0 || double(random() % 1000) < 1000 * gaps || (gaps > 0 && n / slots % 11 == 5);
            entries.push_back(is_gap ? missing : std::clamp(near, 0, targets - 1));
        }
    }

    int operator()(int row, int place) const { return entries.at(std::size_t(row) * slots + place); }

    /// The sum of `term(neighbour, slot)` over those that are present.
    number sum(int row, std::function<number(int, int)> const& term) const {
        number total = 0;
        for (int place = 0; place < slots; ++place)
            if ((*this)(row, place) != missing) total += term((*this)(row, place), place);
        return total;
    }

    /// The least range that holds the neighbours of some rows, along x.
    box reached(box from) const {
        box all{targets, 0, from.y0, from.y1, 0, 1};
        for (int row = from.x0; row < from.x1; ++row)
            sum(row,
                [&](int next, int) { return all.x0 = std::min(all.x0, next), all.x1 = std::max(all.x1, next + 1); });
        return all;
    }

    template <int Slots, iso::completeness Kind>
    auto bound(auto const& backend, auto from, auto to) const {
        auto const given =
            iso::view(entries.data(), iso::domain{slot.range(0, slots), from.range(0, rows)}, {1, slots});
        return iso::make_connectivity<Slots, Kind>(backend, given, to.range(0, targets), {.missing = {missing}});
    }
};

/// Nothing about it is regular, and some rows have no neighbours at all.
template <class Backend>
struct mesh {
    using memory = typename Backend::memory_space;

    int cells, edges;
    plain_table edges_of, cells_of, ends_of;
    iso::connectivity<memory, decltype(cell), decltype(edge), 3, iso::incomplete> c2e;
    iso::connectivity<memory, decltype(edge), decltype(cell), 2, iso::incomplete> e2c;
    iso::connectivity<memory, decltype(edge), decltype(cell), 2> ends;

    explicit mesh(int count, double gaps = 0.2, int edge_count = -1)
        : cells(count),
          edges(edge_count < 0 ? 3 * count / 2 + 1 : edge_count),
          edges_of(cells, 3, edges, gaps, 1),
          cells_of(edges, 2, cells, gaps, 2),
          ends_of(edges, 2, cells, 0, 3),
          c2e(edges_of.bound<3, iso::incomplete>(Backend{}, cell, edge)),
          e2c(cells_of.bound<2, iso::incomplete>(Backend{}, edge, cell)),
          ends(ends_of.bound<2, iso::complete>(Backend{}, edge, cell)) {}
};

constexpr box span(int lo, int hi, int top, int bottom = 0) { return {lo, hi, bottom, top, 0, 1}; }

/// The two orders of a field's dimensions.
struct mesh_first {
    static auto on(auto location, box b, auto other) {
        return iso::domain{location.range(b.x0, b.x1), other.range(b.y0, b.y1)};
    }
};
struct levels_first {
    static auto on(auto location, box b, auto other) {
        return iso::domain{other.range(b.y0, b.y1), location.range(b.x0, b.x1)};
    }
};

template <class Order, class T = double, class Other = iso::dimension<"k">>
auto make_on(auto const& backend, auto location, box bounds, formula const& value = sentinel,
             char const* name = "field", Other other = {}) {
    auto field = iso::make_field<T>(backend, Order::on(location, bounds, other), name);
    elements_along(field, location, other).fill(value);
    return field;
}

/// An array with a guard page beside it, and its view.
template <class Dim>
struct foreign_on : foreign_memory {
    foreign_on(Dim location, box bounds, layout const& shape, formula const& value = sentinel)
        : foreign_memory(bounds, shape, sizeof(double)),
          view(iso::view<tested_memory>(static_cast<double*>(origin()), mesh_first::on(location, bounds, k),
                                        {strides()[0], strides()[1]})) {
        elements_along(view, location, k).fill(value);
    }

    decltype(iso::view<tested_memory>(static_cast<double*>(nullptr), mesh_first::on(Dim{}, {}, k), {0, 0})) view;
};

/// A diffusion through two connectivities with gaps, of which the second is read one level up too.
inline constexpr iso::stencil jump = [](auto e2c, auto p) {
    return iso::if_present(e2c[0], e2c[1], [&](auto a, auto b) { return p(b, k + 1) - p(a); }, 0.25);
};
inline constexpr iso::stencil outflow = [](auto c2e, auto sign, auto flux) { return iso::sum_over(c2e, sign, flux); };
inline constexpr auto spread = [](auto c2e, auto e2c, auto sign, auto p) { return outflow(c2e, sign, jump(e2c, p)); };

inline formula plain_jump(plain_table const& cells_of, formula const& p) {
    return [=](int e, int y, int) {
        int const a = cells_of(e, 0);
        int const b = cells_of(e, 1);
        return a == missing || b == missing ? 0.25 : p(b, y + 1, 0) - p(a, y, 0);
    };
}

inline formula plain_outflow(plain_table const& edges_of, formula const& sign, formula const& flux) {
    return
        [=](int c, int y, int) { return edges_of.sum(c, [&](int e, int s) { return sign(c, s, 0) * flux(e, y, 0); }); };
}

}  // namespace tests::meshes
