// Where a piece applies: in one or more ranges, whose limits are fixed, run-time numbers or the whole's ends.
#pragma once

#include <isotach/language/staggered.hpp>
#include <isotach/language/wire.hpp>

#include <cstddef>
#include <type_traits>

namespace isotach {
namespace detail {

template <int N>
struct input_number {};

template <class T>
inline constexpr bool is_limit = integer<T> || program_field<T>;
template <int N>
inline constexpr bool is_limit<input_number<N>> = N >= 0;

template <class Limit, class... Inputs>
constexpr auto resolve(Limit limit, Inputs const&...) {
    return limit;
}

template <int N, class... Inputs>
constexpr auto resolve(input_number<N>, Inputs const&... inputs) {
    static_assert(N < int{sizeof...(Inputs)}, "isotach: input<N> counts the piecewise stencil's inputs from 0");
    if constexpr (N < int{sizeof...(Inputs)})
        return item<N>(tuple<Inputs...>(inputs...));
    else
        return 0;
}

template <class Dim, class Lo, class Hi>
struct anchored_range {
    static_assert(is_dimension<Dim>, "isotach: a piece takes a dimension first, as in first(k, 1)");
    using dimension_type = Dim;
    anchor lo_from;
    Lo lo;
    anchor hi_from;
    Hi hi;
    bool is_staggered = false;

    /// The same range, with each `input<N>` replaced by that input.
    template <class... Inputs>
    constexpr auto given(Inputs const&... inputs) const {
        return anchored_range<Dim, decltype(resolve(lo, inputs...)), decltype(resolve(hi, inputs...))>{
            lo_from, resolve(lo, inputs...), hi_from, resolve(hi, inputs...), is_staggered};
    }

    /// The same range, on the faces if it lies along one of `Staggered`.
    template <class... Staggered>
    constexpr anchored_range on(mp::mp_list<Staggered...>) const {
        return {lo_from, lo, hi_from, hi, (std::is_same_v<Staggered, staggering<Dim>> || ...)};
    }

    template <class Domain>
    constexpr int add_to(recorder<Domain::rank>& owner) const {
        return owner.add({.kind = node_kind::range,
                          .axis = Domain::template axis<Dim>,
                          .lo = {lo_from, attach<Domain>(owner, lo)},
                          .hi = {hi_from, attach<Domain>(owner, hi)},
                          .location = location_in<Domain, Dim>,
                          .is_staggered = is_staggered});
    }
};

/// The points that lie in all of `Ranges`.
template <class... Ranges>
struct piece {
    static constexpr int size = sizeof...(Ranges);
    tuple<Ranges...> ranges;
    call_site site;

    template <class... Others>
    constexpr piece<Ranges..., Others...> operator&&(piece<Others...> const& other) const {
        return ranges.unpack([&](Ranges const&... own) {
            return other.ranges.unpack([&](Others const&... more) {
                return piece<Ranges..., Others...>{tuple<Ranges..., Others...>(own..., more...), site};
            });
        });
    }
};

template <class T>
inline constexpr bool is_piece = false;
template <class... Ranges>
inline constexpr bool is_piece<piece<Ranges...>> = true;

template <class Dim, class Lo, class Hi>
constexpr auto make_piece(anchor lo_from, Lo lo, anchor hi_from, Hi hi, call_site site) {
    static_assert(is_limit<Lo> && is_limit<Hi>, "isotach: a piece's limit is an integer or isotach::input<N>");
    using range = anchored_range<Dim, Lo, Hi>;
    return piece<range>{tuple<range>(range{lo_from, lo, hi_from, hi}), site};
}

struct other_points {};

}  // namespace detail

/// As a limit: the plain integer that the piecewise stencil gets as its input `N`, counted from 0.
template <int N>
inline constexpr detail::input_number<N> input{};

inline constexpr detail::other_points elsewhere{};

template <class Dim, class Count = int>
constexpr auto first(Dim, Count count = 1, detail::call_site site = detail::call_site::here()) {
    return detail::make_piece<Dim>(detail::anchor::start, 0, detail::anchor::start, count, site);
}

template <class Dim, class Count = int>
constexpr auto last(Dim, Count count = 1, detail::call_site site = detail::call_site::here()) {
    return detail::make_piece<Dim>(detail::anchor::end, count, detail::anchor::end, 0, site);
}

/// The indices `lo <= n < hi`.
template <class Dim, class Lo, class Hi>
constexpr auto between(Dim, Lo lo, Hi hi, detail::call_site site = detail::call_site::here()) {
    return detail::make_piece<Dim>(detail::anchor::zero, lo, detail::anchor::zero, hi, site);
}

template <class Dim, class Lo>
constexpr auto from(Dim, Lo lo, detail::call_site site = detail::call_site::here()) {
    return detail::make_piece<Dim>(detail::anchor::zero, lo, detail::anchor::end, 0, site);
}

template <class Dim, class Hi>
constexpr auto before(Dim, Hi hi, detail::call_site site = detail::call_site::here()) {
    return detail::make_piece<Dim>(detail::anchor::start, 0, detail::anchor::zero, hi, site);
}

}  // namespace isotach
