// The periodic halo fill. It makes one pass for each dimension, over all fields and both sides. A pass also covers
// the halos that earlier ones filled, which gives the corners.
#pragma once

#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/dispatch/into.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Dim>
struct periodic_along {};

/// One field in a pass along `Axis`. Along that axis the pass counts halo points: those below, then those above.
template <int Axis, class Member>
struct wrapped_field {
    Member corner;  // At the first point that the pass covers, but at the interior's start along `Axis`.
    point<Member::rank> sizes;
    index below, period;

    constexpr void fill(point<Member::rank> at) const {
        for (int axis = 0; axis < Member::rank; ++axis)
            if (at.along[axis] >= sizes.along[axis]) return;
        index& along = at.along[Axis];
        along += along < below ? -below : period - below;
        auto* const to = corner.cursor + corner.distance(at);
        along += along < 0 ? period : -period;
        if (along < 0 || along >= period) along = floor_modulo(along, period);
        *to = corner.cursor[corner.distance(at)];
    }
};

template <class... Fields>
struct wrap_visitor {
    tuple<Fields...> fields;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        point<sizeof...(Indices)> const at{{indices...}};
        fields.unpack([&](Fields const&... each) { (each.fill(at), ...); });
    }
};

/// A field's part of `interior`, grown to its bounds along the dimensions `Along`. It is one point wide along any
/// dimension that the field lacks.
template <class... Along, class Field, class... Dims>
constexpr domain<Dims...> filled_part(Field const& data, domain<Dims...> interior) {
    using bounds_type = bounds_of<Field>;
    (
        [&] {
            constexpr int axis = axis_of<Dims, Dims...>;
            if constexpr (!bounds_type::template has<Dims>) {
                interior.box.hi[axis] = interior.box.lo[axis] + 1;
            } else if constexpr (axis_of<Dims, Along...> >= 0) {
                interior.box.lo[axis] = data.bounds().lo(Dims{});
                interior.box.hi[axis] = data.bounds().hi(Dims{});
            }
        }(),
        ...);
    return interior;
}

template <class Dim, class... Done, class Field, class Loop>
auto wrap_field(Field& data, Loop const& interior) {
    constexpr int axis = Loop::template axis<Dim>;
    Loop const known = filled_part<Done...>(data, interior);
    box<Loop::rank> const filled = filled_part<Dim, Done...>(data, interior).box;
    point<Loop::rank> sizes = filled.hi - filled.lo;
    sizes[axis] -= known.box.size(axis);
    auto corner = detail::bind(known, data);
    return wrapped_field<axis, decltype(corner)>{corner, sizes, known.box.lo[axis] - filled.lo[axis],
                                                 known.box.size(axis)};
}

template <class Backend, class Loop, class... Done, class... Fields>
void wrap(Backend const&, Loop const&, mp::mp_list<Done...>, mp::mp_list<>, Fields&...) {}

template <class Backend, class Loop, class... Done, class Dim, class... Rest, class... Fields>
void wrap(Backend const& executor, Loop const& interior, mp::mp_list<Done...>, mp::mp_list<Dim, Rest...>,
          Fields&... fields) {
    [&]<class... Wrapped>(Wrapped const&... wrapped) {
        Loop pass;
        for (int axis = 0; axis < Loop::rank; ++axis)
            ((pass.box.hi[axis] = greater(pass.box.hi[axis], wrapped.sizes[axis])), ...);
        if (!pass.empty()) executor.for_each(pass, wrap_visitor<Wrapped...>{{wrapped...}});
    }(wrap_field<Dim, Done...>(fields, interior)...);
    wrap(executor, interior, mp::mp_list<Done..., Dim>{}, mp::mp_list<Rest...>{}, fields...);
}

template <class... Along, class Backend, class Domain, class... Fields>
void fill_periodic(Backend const& executor, Domain const& where, call_site site, Fields&... fields) {
    if constexpr (require_memory<Backend, Fields...>() && require_dimensions<Domain, Fields...>()) {
        using loop = loop_domain<Domain, mp::mp_first<mp::mp_list<Fields...>>>;
        loop const interior = as_loop<loop>(where);
        int number = 0;
        (require_cover(fields.bounds(), interior, {}, {"field", ++number, name_of(fields)}, site), ...);
        if (((filled_part<Along...>(fields, interior) == filled_part<>(fields, interior)) && ...)) return;

        number = 0;
        checked_argument<loop::rank> const checked[] = {check_argument(
            fields, filled_part<Along...>(fields, interior), extent<loop::rank>::of({}), "field", ++number, site)...};
        check_overlap(checked, number, number, site);
        wrap(executor, interior, mp::mp_list<>{}, mp::mp_list<Along...>{}, fields...);
    }
}

}  // namespace detail

template <class Dim>
constexpr detail::periodic_along<Dim> periodic(Dim) {
    static_assert(detail::is_dimension<Dim>, "isotach: periodic takes a dimension, as in periodic(i)");
    return {};
}

/// Along each named dimension, fills every point of each field that lies outside `interior`.
template <backend Backend, class... Dims, class... Fields, class... Along>
void fill_halo(Backend const& executor, domain<Dims...> const& interior, into<Fields...> fields,
               detail::periodic_along<Along>...) {
    constexpr bool valid = sizeof...(Along) > 0 && detail::mp::mp_is_set<detail::mp::mp_list<Along...>>::value &&
                           (domain<Dims...>::template has<Along> && ...);
    static_assert(valid,
                  "isotach: fill_halo takes conditions, as in periodic(i), along different dimensions of the interior");
    if (interior.empty()) return;
    if constexpr (valid)
        fields.unpack([&](detail::call_site site, auto&... each) {
            detail::fill_periodic<Along...>(executor, interior, site, each...);
        });
}

}  // namespace isotach
