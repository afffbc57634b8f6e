// A mesh on ranks. Each has its own numbering, so ranks speak of points by their global indices, and plans are lists.
#pragma once

#include <isotach/distributed/dry_run.hpp>
#include <isotach/distributed/ownership.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace isotach::detail {

/// A rank's points of one of the mesh's dimensions.
struct location_points {
    char const* name;
    box<1> bounds;
    std::vector<index> globals;
    std::vector<int> owners;
    std::vector<int> depths{};  // The links from an owned point, if the library has made the halo.
    box<1> owned{}, whole{};
    index count = 0;                              // Of the points that all ranks own.
    bool is_in_order = true;                      // Whether every rank has its own points in their global order.
    std::vector<std::pair<index, int>> locals{};  // By global index, and then with the owned one first.

    std::size_t place(index local) const { return static_cast<std::size_t>(local - bounds.lo[0]); }

    bool is_owned(index local) const { return owned.lo[0] <= local && local < owned.hi[0]; }

    /// `no_neighbour` if the point is not here.
    int local_of(index global) const {
        auto const found = std::lower_bound(locals.begin(), locals.end(), global,
                                            [](auto const& each, index wanted) { return each.first < wanted; });
        return found != locals.end() && found->first == global ? found->second : no_neighbour;
    }
};

class mesh_points : public ownership {
public:
    using ownership::ownership;

    int links = INT_MAX;  // That its halos serve.
    stand_ins absent;

    /// Collective.
    void add(location_points given, call_site site) {
        location_points& points = locations_.emplace_back(std::move(given));
        together(ranks.comm(), [&] { check_points(points, site); }, site);
        // One minimum finds the least index, the greatest, and whether any rank is out of order.
        index ends[] = {largest_index, largest_index, points.is_in_order ? 1 : 0};
        if (!points.locals.empty()) ends[0] = points.locals.front().first, ends[1] = -points.locals.back().first;
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, ends, 3, MPI_INT64_T, MPI_MIN, ranks.comm()), site);
        if (ends[0] < largest_index) points.whole = {{{ends[0]}}, {{1 - ends[1]}}};
        points.is_in_order = ends[2] == 1;
        points.count = points.owned.size(0);
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, &points.count, 1, MPI_INT64_T, MPI_SUM, ranks.comm()), site);
        check_owners(points, site);
    }

    location_points const* find_location(char const* name) const {
        for (location_points const& each : locations_)
            if (std::strcmp(each.name, name) == 0) return &each;
        return nullptr;
    }

    bool has_copies_along(char const* dimension) const override { return find_location(dimension) != nullptr; }

    bool owns(any_array const& data, any_box const& given) const override {
        auto const [axis, points] = location_in(data);
        return points == nullptr || (points->is_owned(given.lo[axis]) && points->is_owned(given.hi[axis] - 1));
    }

    axis_set repeated_axes(char const* const* dimensions) const override {
        while (*dimensions != nullptr && find_location(*dimensions) == nullptr) ++dimensions;
        return *dimensions == nullptr && ranks.size() > 1 ? 1 : 0;
    }

    any_box owned_among(any_box const& points, char const* const*) const override { return points; }

    location_points const& location(char const* name, call_site site) const {
        if (find_location(name) == nullptr) refuse(site, "the mesh's decomposition has no dimension %s", name);
        return *find_location(name);
    }

    message_regions plan_halos(std::span<any_array const> arrays, std::span<any_box const> wanted, coverage,
                               call_site site) const override {
        std::vector<any_box> const all = ranks.gathered(wanted.data(), wanted.size(), site);
        message_regions result;
        for (std::size_t n = 0; n < arrays.size(); ++n) {
            result.served.push_back({ranks.rank(), static_cast<int>(n), wanted[n]});
            auto const [axis, points] = location_in(arrays[n]);
            if (points == nullptr) continue;
            std::vector<std::vector<index>> requests(static_cast<std::size_t>(ranks.size()));
            std::vector<std::vector<int>> lists(requests.size());
            for (index local = max_of(wanted[n].lo[axis], points->bounds.lo[0]);
                 !wanted[n].empty() && local < min_of(wanted[n].hi[axis], points->bounds.hi[0]); ++local) {
                int const owner = points->owners[points->place(local)];
                if (owner == ranks.rank()) continue;
                requests[owner].push_back(points->globals[points->place(local)]);
                lists[owner].push_back(static_cast<int>(local));
            }
            requests = ranks.routed(requests, site);
            for (int peer = 0; peer < ranks.size(); ++peer) {
                append(result.received, {peer, static_cast<int>(n), wanted[n], axis, std::move(lists[peer])});
                message_region sent{peer, static_cast<int>(n), all[peer * arrays.size() + n], axis};
                for (index const global : requests[peer]) sent.list.push_back(points->local_of(global));
                append(result.sent, std::move(sent));
            }
        }
        return result;
    }

    message_regions plan_collection(any_array const& local, any_array const& global, int root, bool gathers,
                                    call_site site) const override {
        auto const [axis, points] = location_in(local);
        if (points == nullptr) refuse(site, "%s has none of the mesh's dimensions", local.called.spelled().text);
        if (points->whole.lo[0] < -INT_MAX || points->whole.hi[0] > INT_MAX)
            refuse(site, "gather and scatter need global indices that fit an int");
        // The receiver's bounds count along the other axes.
        std::vector<any_box> const bounds = ranks.gathered(gathers ? &global.bounds : &local.bounds, 1, site);
        box<1> const taken = gathers ? points->owned : points->bounds;
        std::vector<std::vector<index>> lists(static_cast<std::size_t>(ranks.size()));
        message_region own{root, 0, bounds[gathers ? root : ranks.rank()], axis};
        for (index n = taken.lo[0]; n < taken.hi[0]; ++n) {
            own.list.push_back(static_cast<int>(n));
            lists[root].push_back(points->globals[points->place(n)]);
        }
        lists = ranks.routed(lists, site);
        message_regions result;
        append(gathers ? result.sent : result.received, std::move(own));
        for (int peer = 0; peer < ranks.size(); ++peer)
            append(gathers ? result.received : result.sent,
                   {peer, 0, bounds[gathers ? root : peer], axis, {lists[peer].begin(), lists[peer].end()}});
        return result;
    }

private:
    static void append(std::vector<message_region>& all, message_region added) {
        added.points.lo[added.list_axis] = 0;
        added.points.hi[added.list_axis] = std::ssize(added.list);
        if (!added.points.empty()) all.push_back(std::move(added));
    }

    std::pair<int, location_points const*> location_in(any_array const& data) const {
        for (int axis = 0; axis < data.rank; ++axis)
            if (location_points const* const points = find_location(data.names[axis])) return {axis, points};
        return {-1, nullptr};
    }

    void check_points(location_points& points, call_site site) const {
        auto const count = static_cast<std::size_t>(points.bounds.size(0));
        if (find_location(points.name) != &points) refuse(site, "the points along %s are given twice", points.name);
        if (points.globals.size() != count || points.owners.size() != count || points.bounds.lo[0] < -INT_MAX ||
            points.bounds.hi[0] > INT_MAX)
            refuse(site,
                   "the %zu points along %s need indices that fit an int, and a global index and an owner each; found "
                   "%zu and %zu",
                   count, points.name, points.globals.size(), points.owners.size());
        points.owned = {points.bounds.lo, points.bounds.lo};
        for (index local = points.bounds.lo[0]; local < points.bounds.hi[0]; ++local) {
            std::size_t const n = points.place(local);
            int const owner = points.owners[n];
            if (owner < 0 || owner >= ranks.size() || points.globals[n] <= -largest_index ||
                points.globals[n] >= largest_index)
                refuse(site,
                       "%s %lld needs an owner from 0 to %d, and a global index within 2^60 of zero; found %d and %lld",
                       points.name, static_cast<long long>(local), ranks.size() - 1, owner,
                       static_cast<long long>(points.globals[n]));
            points.locals.emplace_back(points.globals[n], static_cast<int>(local));
            if (owner != ranks.rank()) continue;
            if (!points.owned.empty() && points.owned.hi[0] != local)
                refuse(site, "a rank's own points must be adjacent, but %s %lld follows a halo point; renumber them",
                       points.name, static_cast<long long>(local));
            points.is_in_order &= points.owned.empty() || points.globals[n - 1] < points.globals[n];
            points.owned.extend({{{local}}, {{local + 1}}});
        }
        std::sort(points.locals.begin(), points.locals.end(), [&](auto const& a, auto const& b) {
            return a.first != b.first ? a.first < b.first : points.is_owned(a.second) && !points.is_owned(b.second);
        });
    }

    /// Each halo point's owner has it, and no two ranks own one point. A third rank, by the index, sees to that.
    void check_owners(location_points const& points, call_site site) const {
        std::vector<std::vector<index>> asked(static_cast<std::size_t>(ranks.size())), claimed(asked.size());
        for (std::size_t n = 0; n < points.globals.size(); ++n)
            (points.owners[n] == ranks.rank() ? claimed[floor_modulo<index>(points.globals[n], ranks.size())]
                                              : asked[points.owners[n]])
                .push_back(points.globals[n]);
        asked = ranks.routed(asked, site);
        claimed = ranks.routed(claimed, site);
        together(
            ranks.comm(),
            [&] {
                std::vector<index> all;
                for (int peer = 0; peer < ranks.size(); ++peer) {
                    all.insert(all.end(), claimed[peer].begin(), claimed[peer].end());
                    for (index const global : asked[peer])
                        if (!points.is_owned(points.local_of(global)))
                            refuse(site,
                                   "rank %d names this rank as the owner of the global %s %lld, which it does not own",
                                   peer, points.name, static_cast<long long>(global));
                }
                std::sort(all.begin(), all.end());
                if (auto const twice = std::adjacent_find(all.begin(), all.end()); twice != all.end())
                    refuse(site, "the global %s %lld has two owners", points.name, static_cast<long long>(*twice));
            },
            site);
    }

    std::vector<location_points> locations_;
};

inline void require_runnable(mesh_points const& owners, job_needs const& found, call_site site) {
    if (found.links > owners.links)
        refuse(site, "the program reads through %d links, but the mesh was partitioned for %d", found.links,
               owners.links);
}

/// A body may index all of a field on another of the mesh's dimensions than that of the run, which has `dimensions`.
inline any_box indexed_by_columns(mesh_points const& owners, any_array const& data, char const*,
                                  char const* const* dimensions) {
    for (int axis = 0; axis < data.rank; ++axis)
        if (owners.find_location(data.names[axis]) != nullptr && axis_named(dimensions, data.names[axis]) < 0)
            return data.bounds;
    return {};
}

}  // namespace isotach::detail
