// A mesh on ranks. Each has its own numbering, so ranks speak of points by their global indices, and plans are lists.
#pragma once

#include <isotach/distributed/dry_run.hpp>
#include <isotach/distributed/ownership.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstring>
#include <map>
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
        message_regions result;
        letters<index> requests;
        for (std::size_t n = 0; n < arrays.size(); ++n) {
            int const field = static_cast<int>(n);
            result.served.push_back({ranks.rank(), field, wanted[n]});
            auto const [axis, points] = location_in(arrays[n]);
            if (points == nullptr || wanted[n].empty()) continue;
            std::map<int, std::vector<int>> lists;
            for (index local = max_of(wanted[n].lo[axis], points->bounds.lo[0]);
                 local < min_of(wanted[n].hi[axis], points->bounds.hi[0]); ++local)
                if (!points->is_owned(local))
                    lists[points->owners[points->place(local)]].push_back(static_cast<int>(local));
            for (auto& [owner, list] : lists) {
                message_region const own{owner, field, wanted[n], axis, std::move(list)};
                write(requests[owner], own, *points);
                append(result.received, own);
            }
        }
        for (message_region& each : read(steps.deliver(std::move(requests), site), arrays, true))
            append(result.sent, std::move(each));
        return result;
    }

    message_regions plan_collection(any_array const& local, any_array const& global, int root, bool gathers,
                                    call_site site) const override {
        auto const [axis, points] = location_in(local);
        if (points == nullptr) refuse(site, "%s has none of the mesh's dimensions", local.called.spelled().text);
        if (points->whole.lo[0] < -INT_MAX || points->whole.hi[0] > INT_MAX)
            refuse(site, "gather and scatter need global indices that fit an int");
        // The receiver's bounds count along the other axes.
        any_box bounds = gathers ? global.bounds : local.bounds;
        if (gathers) check_mpi(MPI_Bcast(&bounds, sizeof bounds, MPI_BYTE, root, ranks.comm()), site);
        box<1> const taken = gathers ? points->owned : points->bounds;
        message_region own{root, 0, bounds, axis};
        for (index n = taken.lo[0]; n < taken.hi[0]; ++n) own.list.push_back(static_cast<int>(n));
        letters<index> lists;
        write(lists[root], own, *points);
        message_regions result;
        append(gathers ? result.sent : result.received, std::move(own));
        for (message_region& each : read(steps.deliver(std::move(lists), site), {&local, 1}, false))
            append(gathers ? result.received : result.sent, std::move(each));
        return result;
    }

private:
    /// Appends a region to a letter, with global indices.
    static void write(std::vector<index>& letter, message_region const& given, location_points const& points) {
        letter.insert(letter.end(), {given.field, std::ssize(given.list)});
        for (any_index const& corner : {given.points.lo, given.points.hi})
            letter.insert(letter.end(), std::begin(corner.along), std::end(corner.along));
        for (int const local : given.list) letter.push_back(points.globals[points.place(local)]);
    }

    std::vector<message_region> read(letters<index> const& all, std::span<any_array const> arrays,
                                     bool as_local) const {
        std::vector<message_region> found;
        for (auto const& [peer, letter] : all)
            for (auto next = letter.begin(); next != letter.end();) {
                message_region& made = found.emplace_back(message_region{peer, static_cast<int>(*next++), {}});
                index const count = *next++;
                for (any_index* const corner : {&made.points.lo, &made.points.hi})
                    for (index& each : corner->along) each = *next++;
                auto const [axis, points] = location_in(arrays[made.field]);
                made.list_axis = axis;
                for (index n = 0; n < count; ++n, ++next)
                    made.list.push_back(as_local ? points->local_of(*next) : static_cast<int>(*next));
            }
        return found;
    }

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
        letters<index> asked, claimed;
        index const share = ceil_divide<index>(max_of<index>(points.whole.size(0), 1), ranks.size());
        for (std::size_t n = 0; n < points.globals.size(); ++n)
            (points.owners[n] == ranks.rank()
                 ? claimed[static_cast<int>((points.globals[n] - points.whole.lo[0]) / share)]
                 : asked[points.owners[n]])
                .push_back(points.globals[n]);
        asked = steps.deliver(std::move(asked), site);
        claimed = steps.deliver(std::move(claimed), site);
        together(
            ranks.comm(),
            [&] {
                for (auto const& [peer, globals] : asked)
                    for (index const global : globals)
                        if (!points.is_owned(points.local_of(global)))
                            refuse(site,
                                   "rank %d names this rank as the owner of the global %s %lld, which it does not own",
                                   peer, points.name, static_cast<long long>(global));
                std::vector<index> all;
                for (auto const& letter : claimed) all.insert(all.end(), letter.second.begin(), letter.second.end());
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
