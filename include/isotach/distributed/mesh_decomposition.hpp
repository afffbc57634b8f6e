// A mesh on the ranks of a communicator, as the host model has it.
#pragma once

#include <isotach/distributed/decomposition.hpp>
#include <isotach/distributed/mesh_interior.hpp>
#include <isotach/mesh/connectivity.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

/// What a distributed run on a mesh covers. Its first axis is the mesh's.
template <class Domain>
class mesh_domain {
public:
    mesh_domain(std::shared_ptr<mesh_points> state, location_points const& points, Domain const& owned, bool overlaps)
        : state_(std::move(state)), points_(&points), part_(owned), overlaps_(overlaps) {}

    friend bool may_overlap(mesh_domain const& where) { return where.overlaps_; }

    /// The owned points, as a part of all local ones.
    Domain part() const { return part_.within(with(points_->bounds)); }
    /// In global indices.
    Domain whole() const { return with(points_->whole); }
    /// Of all ranks' points, whose global indices may have gaps.
    double count() const { return with({{}, {{points_->count}}}).box.volume(); }

    index global_index(int axis, index n) const { return axis == 0 ? points_->globals[points_->place(n)] : n; }

    void require_global_order(call_site site) const {
        if (!points_->is_in_order)
            refuse(site, "a position across ranks needs each rank's own points along %s in their global order",
                   points_->name);
    }

private:
    friend private_access;
    std::shared_ptr<mesh_points> const& internals() const { return state_; }

    Domain with(box<1> const& indices) const {
        Domain result = part_;
        result.box.lo[0] = indices.lo[0];
        result.box.hi[0] = indices.hi[0];
        return result;
    }

    std::shared_ptr<mesh_points> state_;
    location_points const* points_;
    Domain part_;
    bool overlaps_;
};

/// The entries of a global table's local rows. Only the outermost rows may have neighbours that are not local,
/// whose entries get `marks`.
inline std::vector<int> local_entries(neighbour_ranges const& table, bool is_complete, location_points const& rows,
                                      location_points const& targets, int links, std::vector<bool>& marks,
                                      call_site site) {
    std::vector<int> entries;
    for (int slot = 0; slot < table.slots; ++slot)
        for (std::size_t n = 0; n < rows.globals.size(); ++n) {
            if (!table.rows.contains({{rows.globals[n]}}))
                refuse(site, "the connectivity has no row for the global %s %lld", rows.name,
                       static_cast<long long>(rows.globals[n]));
            int const global = table.at(rows.globals[n], slot);
            int const local = global == no_neighbour ? global : targets.local_of(global);
            bool const is_absent = local == no_neighbour && global != no_neighbour;
            bool const is_inner =
                rows.depths.empty() ? rows.is_owned(rows.bounds.lo[0] + static_cast<index>(n)) : rows.depths[n] < links;
            // Through a link that skips a depth, a chain would reach the outermost rows too soon.
            bool const skips = local != no_neighbour && !rows.depths.empty() &&
                               targets.depths[targets.place(local)] > rows.depths[n] + 1 && rows.depths[n] + 1 < links;
            if (skips || (is_absent && (is_inner || (is_complete && targets.bounds.empty()))))
                refuse(site,
                       "the global %s %d, a neighbour of %s %lld, is not in this rank's halo%s; partition the mesh "
                       "through this connectivity too",
                       targets.name, global, rows.name, static_cast<long long>(rows.globals[n]),
                       skips ? " at one link from it" : "");
            marks.push_back(is_absent);
            entries.push_back(is_absent && is_complete ? static_cast<int>(targets.bounds.hi[0] - 1) : local);
        }
    return entries;
}

}  // namespace detail

/// A cheap handle: copies share their communicator, their lists and their buffers.
class mesh_decomposition {
    using site_type = detail::call_site;

public:
    /// For the library.
    explicit mesh_decomposition(std::shared_ptr<detail::mesh_points> state) : state_(std::move(state)) {}
    // Without moves, which would leave a handle on nothing.
    mesh_decomposition(mesh_decomposition const&) = default;
    mesh_decomposition& operator=(mesh_decomposition const&) = default;

    int rank() const { return state_->ranks.rank(); }
    int ranks() const { return state_->ranks.size(); }

    template <class Dim>
    domain<Dim> bounds(Dim, site_type site = site_type::here()) const {
        return domain<Dim>(state_->location(Dim::name, site).bounds);
    }

    template <class Dim>
    domain<Dim> owned(Dim, site_type site = site_type::here()) const {
        return domain<Dim>(state_->location(Dim::name, site).owned);
    }

    template <class Dim>
    index global_index(Dim, index local, site_type site = site_type::here()) const {
        detail::location_points const& points = state_->location(Dim::name, site);
        if (!points.bounds.contains({{local}}))
            detail::refuse(site, "this rank has no %s %lld", Dim::name, static_cast<long long>(local));
        return points.globals[points.place(local)];
    }

    template <class Dim, class... Others>
    detail::mesh_domain<domain<Dim, Others...>> part(Dim, detail::range<Others>... ranges) const {
        detail::location_points const& points = state_->location(Dim::name, site_type::here());
        return {state_, points, {detail::range<Dim>{points.owned.lo[0], points.owned.hi[0]}, ranges...}, overlaps_};
    }

    [[nodiscard]] mesh_decomposition without_overlap() const {
        mesh_decomposition result = *this;
        result.overlaps_ = false;
        return result;
    }

    /// A connectivity in global indices, as one in local indices and the backend's memory.
    template <backend Backend, class Memory, class From, class To, int Slots, completeness Kind>
    auto local(Backend const& executor, detail::bound_table<Memory, From, To, Slots, Kind> const& table,
               site_type site = site_type::here()) const {
        state_->steps.meet_for("local", site, [] {});
        return together(
            state_->ranks.comm(),
            [&] {
                detail::location_points const& rows = state_->location(From::name, site);
                detail::location_points const& targets = state_->location(To::name, site);
                std::vector<bool> marks;
                detail::bound_table<typename Backend::memory_space, From, To, Slots, Kind> made(
                    detail::allocating{}, executor, rows.bounds, targets.bounds,
                    detail::local_entries(detail::internals_of(table), Kind == complete, rows, targets, state_->links,
                                          marks, site),
                    table.name(), site);
                state_->absent.add(detail::internals_of(made), std::move(marks));
                return made;
            },
            site);
    }

private:
    friend detail::private_access;
    std::shared_ptr<detail::mesh_points> const& internals() const { return state_; }

    std::shared_ptr<detail::mesh_points> state_;
    bool overlaps_ = true;
};

/// For each local index: the global one, and the rank that owns the point.
template <class Dim>
detail::location_points local_points(detail::range<Dim> bounds, std::vector<index> global_indices,
                                     std::vector<int> owners) {
    return {Dim::name, domain(bounds).box, std::move(global_indices), std::move(owners)};
}

template <std::same_as<detail::location_points>... Points>
mesh_decomposition decompose_mesh(detail::noted_communicator comm, Points... points) {
    auto made = std::make_shared<detail::mesh_points>(comm.comm, comm.site);
    made->ranks.require_same(sizeof...(Points), "number of the mesh's dimensions", comm.site);
    (made->add(std::move(points), comm.site), ...);
    return mesh_decomposition(made);
}

}  // namespace isotach
