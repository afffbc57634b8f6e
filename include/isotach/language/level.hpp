// One level of a field, which is constant along that dimension: a column total, or a value at the surface.
#pragma once

#include <isotach/language/staggered.hpp>
#include <isotach/language/wire.hpp>

namespace isotach {
namespace detail {

/// It joins the graph where it is used, unless one of its parts is a wire.
template <class Along, class Distance, class Source>
struct level_of {
    using dimension = typename unstaggered<Along>::type;
    static_assert(is_dimension<dimension>, "isotach: a level takes a dimension first, as in last_level(k, total)");
    using is_program_field = void;
    anchor from;
    Distance distance;
    Source source;

    template <class Domain>
    constexpr int add_to(recorder<Domain::rank>& owner) const {
        return owner.add({.kind = node_kind::level,
                          .axis = Domain::template axis<dimension>,
                          .lo = {from, attach<Domain>(owner, distance)},
                          .source = attach<Domain>(owner, source),
                          .is_staggered = is_staggering<Along>});
    }
};

template <class Domain, class Role, class Level>
constexpr wire<Domain> add_level(wire<Domain, Role> some, Level const& level) {
    return {some.owner, attach<Domain>(*some.owner, level)};
}

template <class Dim, class Distance, class Source>
constexpr auto take_level(anchor from, Distance distance, Source source) {
    level_of<Dim, Distance, Source> const level{from, distance, source};
    if constexpr (is_wire<Distance> || is_wire<Source>)
        return add_level(first_wire(distance, source), level);
    else
        return level;
}

}  // namespace detail

template <class Dim, class Source>
constexpr auto first_level(Dim, Source source) {
    return detail::take_level<Dim>(detail::anchor::start, 0, source);
}

template <class Dim, class Source>
constexpr auto last_level(Dim, Source source) {
    return detail::take_level<Dim>(detail::anchor::end, 1, source);
}

/// `n` is a plain integer: written in the program, passed to the run, or computed from such.
template <class Dim, class Index, class Source>
constexpr auto at_level(Dim, Index n, Source source) {
    return detail::take_level<Dim>(detail::anchor::zero, n, source);
}

/// In a program: all of the whole's levels of `source`, as a look-up table.
template <class Domain, class Along>
constexpr auto lookup(detail::wire<Domain> source, Along) {
    using role = detail::looked_up<typename detail::unstaggered<Along>::type>;
    return detail::wire<Domain, role>{source.owner, detail::take_level<Along>(detail::anchor::every, 0, source).node};
}

}  // namespace isotach
