// In a run with connectivities, all of the mesh's dimensions, its locations, share one axis of the loops. A box on that
// axis holds indices of whichever location its field lies on, so everything that works on boxes serves meshes too.
// Such loops also have `slot` as their last axis, with the one index 0: reading a slot is an offset along it.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/type_at.hpp>

#include <boost/mp11/algorithm.hpp>
#include <climits>
#include <type_traits>

namespace isotach {

/// What a connectivity holds in a slot without a neighbour.
inline constexpr int no_neighbour = INT_MIN;

namespace detail {

using slot_dimension = std::remove_const_t<decltype(dims::slot)>;

/// What a run knows of an argument. Locations go by their number, and -1 is none. Only a connectivity leads `To` one.
template <int Location, bool HasSlots, int To = -1, int Slots = 0, bool Complete = true>
struct role {
    static constexpr int location = Location, to = To, slots = Slots;
    static constexpr bool has_slots = HasSlots, is_complete = Complete, is_table = To >= 0;
};

/// The first of `Locations` is that of the run's domain. Each input has a role.
template <class Locations, class... Roles>
struct mesh_dimension {
    using locations = Locations;
    using roles = mp::mp_list<Roles...>;
    static constexpr char name[] = "mesh";
};

/// Names the mesh's axis, whatever its locations.
struct any_location {};

template <class Dim, class... Locations, class... Roles>
inline constexpr bool lies_on<Dim, mesh_dimension<domain<Locations...>, Roles...>> =
    std::is_same_v<Dim, any_location> || (std::is_same_v<Dim, Locations> || ...);

/// Below 0 for loops without a mesh.
template <class Loop>
inline constexpr int mesh_axis_of = Loop::template axis<any_location>;

template <class Loop>
concept on_mesh = (mesh_axis_of<Loop> >= 0);

template <on_mesh Loop>
using mesh_in = type_at<Loop, mesh_axis_of<Loop>>;

template <class Loop, class Dim>
inline constexpr int location_in = -1;
template <on_mesh Loop, class Dim>
inline constexpr int location_in<Loop, Dim> = mesh_in<Loop>::locations::template axis<Dim>;

}  // namespace detail
}  // namespace isotach
