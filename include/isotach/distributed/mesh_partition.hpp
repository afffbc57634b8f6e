// Dividing a global mesh, which every rank has, by the owners of its points.
#pragma once

#include <isotach/distributed/mesh_decomposition.hpp>
#include <isotach/mesh/renumber.hpp>

#include <algorithm>
#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

struct global_owners {
    char const* name;
    box<1> bounds;
    std::vector<int> owners;
    std::vector<int> depths{};  // The links from this rank's own points; `INT_MAX` beyond its halo.
};

struct global_table {
    char const *from, *to;
    neighbour_ranges const* links;
};

inline void find_depths(std::vector<global_owners>& all, std::vector<global_table> const& tables, int links, int rank,
                        call_site site) {
    if (links < 0) refuse(site, "a mesh's halo needs at least 0 links; found %d", links);
    for (global_owners& each : all) {
        if (std::ssize(each.owners) != each.bounds.size(0))
            refuse(site, "each of the %lld points along %s needs an owner; found %zu",
                   static_cast<long long>(each.bounds.size(0)), each.name, each.owners.size());
        for (int const owner : each.owners) each.depths.push_back(owner == rank ? 0 : INT_MAX);
    }
    auto const named = [&](char const* name, box<1> const& bounds) -> global_owners& {
        auto const found =
            std::find_if(all.begin(), all.end(), [&](auto const& each) { return std::strcmp(each.name, name) == 0; });
        if (found == all.end())
            refuse(site, "a connectivity has the dimension %s, but no owners are given for it", name);
        require_same_range(found->bounds, bounds, "a connectivity's rows and targets, as their owners' indices,", site);
        return *found;
    };
    for (int depth = 0, grown = 1; depth < links && std::exchange(grown, 0) != 0; ++depth)
        for (global_table const& table : tables) {
            global_owners const& from = named(table.from, table.links->rows);
            global_owners& to = named(table.to, table.links->targets);
            for (index row = 0; row < from.bounds.size(0); ++row)
                if (from.depths[row] == depth)
                    for_each_neighbour(*table.links, from.bounds.lo[0] + row, [&](int next) {
                        if (int& known = to.depths[next - to.bounds.lo[0]]; known == INT_MAX)
                            known = depth + 1, grown = 1;
                    });
        }
}

/// Nearer points come first, so that a program of fewer links reads a shorter range.
inline location_points near_points(global_owners const& all) {
    std::vector<std::tuple<int, int, index>> near;
    for (std::size_t n = 0; n < all.owners.size(); ++n)
        if (all.depths[n] != INT_MAX)
            near.emplace_back(all.depths[n], all.owners[n], all.bounds.lo[0] + static_cast<index>(n));
    std::sort(near.begin(), near.end());
    location_points points{all.name, {{}, {{std::ssize(near)}}}, {}, {}};
    for (auto const& [depth, owner, global] : near) {
        points.depths.push_back(depth);
        points.owners.push_back(owner);
        points.globals.push_back(global);
    }
    return points;
}

}  // namespace detail

template <class Dim>
detail::global_owners owned_by(detail::range<Dim> bounds, std::vector<int> owners) {
    return {Dim::name, domain(bounds).box, std::move(owners)};
}

/// It refers to the connectivities.
template <detail::table... Tables>
std::vector<detail::global_table> through(Tables const&... tables) {
    return {{Tables::row_dimension::name, Tables::target_dimension::name, &detail::internals_of(tables)}...};
}

/// For each of `table`'s rows, the owner of its first neighbour, or rank 0 if it has none.
template <detail::table Table>
std::vector<int> owners_following(std::vector<int> const& owners, Table const& table,
                                  detail::call_site site = detail::call_site::here()) {
    detail::neighbour_ranges const& given = detail::internals_of(table);
    if (std::ssize(owners) != given.targets.size(0))
        detail::refuse(site, "each of the connectivity's %lld targets needs an owner; found %zu",
                       static_cast<long long>(given.targets.size(0)), owners.size());
    std::vector<int> result;
    for (index row = given.rows.lo[0]; row < given.rows.hi[0]; ++row) {
        int slot = 0;
        while (slot < given.slots && given.at(row, slot) == no_neighbour) ++slot;
        result.push_back(slot < given.slots ? owners[given.at(row, slot) - given.targets.lo[0]] : 0);
    }
    return result;
}

/// Each rank gets its own points, and those within `links` of them.
template <std::same_as<detail::global_owners>... Owners>
mesh_decomposition partition_mesh(detail::noted_communicator comm, int links,
                                  std::vector<detail::global_table> const& tables, Owners... owners) {
    auto made = std::make_shared<detail::mesh_points>(comm.comm, comm.site);
    std::vector<detail::global_owners> all;
    (all.push_back(std::move(owners)), ...);
    std::uint64_t code = detail::hashed(all.size(), links);
    for (detail::global_owners const& each : all)
        for (int const owner : each.owners) code = detail::hashed(code, owner);
    made->ranks.require_same(code, "links and owners", comm.site);
    made->links = links;
    for (detail::global_owners const& each : all)
        for (int const owner : each.owners)
            if (owner < 0 || owner >= made->ranks.size())
                detail::refuse(comm.site, "an owner along %s must be from 0 to %d; found %d", each.name,
                               made->ranks.size() - 1, owner);
    together(comm.comm, [&] { detail::find_depths(all, tables, links, made->ranks.rank(), comm.site); }, comm.site);
    for (detail::global_owners const& each : all) made->add(detail::near_points(each), comm.site);
    return mesh_decomposition(made);
}

}  // namespace isotach
