// What the types of an operation's arguments must satisfy, and the order of its loops.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/number.hpp>
#include <isotach/core/structure.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/sid/concept.hpp>
#include <isotach/sid/lookup_cursor.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/set.hpp>

#include <cstddef>
#include <type_traits>

namespace isotach::detail {

template <class Sid, class Memory>
inline constexpr bool is_readable_in =
    std::is_same_v<memory_of<Sid>, Memory> || std::is_same_v<memory_of<Sid>, any_memory>;

template <class Domain, class... Sids>
constexpr bool require_dimensions() {
    constexpr bool within = all_hold<has_dimensions_within<bounds_of<Sids>, Domain>...>;
    static_assert(within,
                  "isotach: an argument has a dimension that the domain lacks; give the domain a range along it, pass "
                  "isotach::slices or isotach::lookup of it, or on a mesh, pass a connectivity that leads to it");
    return within;
}

template <class Backend, class... Sids>
constexpr bool require_memory() {
    constexpr bool readable = all_hold<is_readable_in<Sids, typename Backend::memory_space>...>;
    static_assert(readable,
                  "isotach: an argument is not in the backend's memory space; make the field with this backend and "
                  "isotach::copy into it");
    return readable;
}

template <class... Inputs>
constexpr bool require_inputs() {
    constexpr bool valid = all_hold<(number<Inputs> || sid<Inputs const>)...>;
    static_assert(valid,
                  "isotach: an input is a field, a view, a number, a position, a SID, or a bundle or an array of such; "
                  "only fills, exchanges and copies take a list");
    return valid;
}

template <class... Inputs>
constexpr bool require_no_lookup() {
    constexpr bool valid = !any_holds<is_lookup_input<Inputs>...>;
    static_assert(valid, "isotach: only a program takes isotach::lookup; pass the field itself");
    return valid;
}

template <class To, bool FromReal>
constexpr bool require_storable() {
    static_assert(real<To> || !FromReal,
                  "isotach: a real is stored to an integer or a bool only by isotach::cast<T>(x)");
    return real<To> || !FromReal;
}

using filler_axes = mp::mp_list<dim<'\1'>, dim<'\2'>>;

/// A domain's dimensions with those of `Output` first, so that the inner loop follows an owning output's memory.
template <class Domain, class Output>
using loop_domain =
    mp::mp_append<mp::mp_set_union<bounds_of<Output>, Domain>, mp::mp_drop_c<filler_axes, min_of(Domain::rank, 2)>>;

template <class... Sids>
constexpr std::size_t first_of_most_dimensions() {
    int const ranks[] = {bounds_of<Sids>::rank...};
    std::size_t best = 0;
    for (std::size_t n = 1; n != sizeof...(Sids); ++n)
        if (ranks[n] > ranks[best]) best = n;
    return best;
}

/// The argument whose memory the loops follow.
template <class... Sids>
using leading = type_at<mp::mp_list<Sids...>, first_of_most_dimensions<Sids...>()>;

/// The axes of `Loop` that the dimensions of `Domain` have.
template <class Loop, class Domain>
inline constexpr axis_set axes_in = 0;
template <class Loop, class... Dims>
inline constexpr axis_set axes_in<Loop, domain<Dims...>> = (0U | ... | only_axis(Loop::template axis<Dims>));

/// A box on the axes of `Loop`, with the bounds of `where` along the dimensions that both have.
template <class Loop, class... Dims>
constexpr box<Loop::rank> overlaid(box<Loop::rank> points, domain<Dims...> const& where) {
    constexpr int axes[] = {Loop::template axis<Dims>..., -1};
    for (int n = 0; n != sizeof...(Dims); ++n)
        if (axes[n] >= 0) points.lo[axes[n]] = where.box.lo[n], points.hi[axes[n]] = where.box.hi[n];
    return points;
}

template <class Loop, class... Dims>
constexpr Loop as_loop(domain<Dims...> const& where) {
    return Loop(overlaid<Loop>({{}, point<Loop::rank>::all(1)}, where));
}

}  // namespace isotach::detail
