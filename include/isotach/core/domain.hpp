// A domain: absolute, half-open index bounds along named dimensions, and the whole that they are a part of.
#pragma once

#include <isotach/core/axis_scale.hpp>
#include <isotach/core/dimension.hpp>
#include <isotach/core/error.hpp>
#include <isotach/core/limits.hpp>

#include <boost/mp11/list.hpp>
#include <boost/mp11/set.hpp>

namespace isotach {

namespace detail {
namespace mp = boost::mp11;

/// A factor, which notes the caller's line for a variadic function.
struct noted_factor {
    index number;
    call_site site;

    template <offset_like N>
    constexpr noted_factor(N given, call_site caller = call_site::here())
        : number(whole_index(given, caller)), site(caller) {
        if (number < 1 || number > max_scale_factor)
            refuse(site, "a factor must be from 1 to %d; found %lld", max_scale_factor, static_cast<long long>(number));
    }
};

}  // namespace detail

template <class... Dims>
class domain {
    static_assert(detail::mp::mp_is_set<detail::mp::mp_list<Dims...>>::value,
                  "isotach: a domain names each dimension once");
    static_assert((0 + ... + !detail::is_loop_counter<Dims>) <= detail::max_dimensions,
                  "isotach: a domain has at most 8 dimensions, or 7 in a run with connectivities; loop over the others "
                  "on the host, or merge some");

public:
    static constexpr int rank = sizeof...(Dims);
    template <class Dim>
    static constexpr int axis = detail::axis_of<Dim, Dims...>;
    template <class Dim>
    static constexpr bool has = axis<Dim> >= 0;

    detail::box<rank> box;

    constexpr domain() = default;
    constexpr explicit domain(detail::box<sizeof...(Dims)> const& bounds) : box(bounds) {}
    constexpr domain(detail::range<Dims>... ranges)
        requires(sizeof...(Dims) > 0)
        : box{{{ranges.lo...}}, {{ranges.hi...}}} {}

    template <class Dim>
    constexpr index lo(Dim) const {
        return box.lo[known_axis<Dim>()];
    }
    template <class Dim>
    constexpr index hi(Dim) const {
        return box.hi[known_axis<Dim>()];
    }
    template <class Dim>
    constexpr index size(Dim) const {
        return box.size(known_axis<Dim>());
    }

    constexpr bool empty() const { return box.empty(); }

    constexpr index size(detail::call_site site = detail::call_site::here()) const {
        if (empty()) return 0;
        index points = 1;
        for (int n = 0; n < rank; ++n) {
            if (box.size(n) > INT64_MAX / points)
                detail::refuse(site, "a domain's size must fit 64 bits; found %.3g points", box.volume());
            points *= box.size(n);
        }
        return points;
    }

    template <class... Along>
    constexpr domain grown(detail::whole_index width, Along...) const {
        static_assert(sizeof...(Along) > 0, "isotach: name the dimensions to grow along, as in grown(2, i, j)");
        domain result = *this;
        ((result.box.lo[known_axis<Along>()] -= width, result.box.hi[known_axis<Along>()] += width), ...);
        return result;
    }

    /// The points that `i / factor` leads to from its whole. Of those, a part gets the ones whose first fine point it
    /// has.
    template <class... Along>
    constexpr domain coarsened(detail::noted_factor factor, Along...) const {
        static_assert(sizeof...(Along) > 0, "isotach: name the dimensions to coarsen along, as in coarsened(2, i, j)");
        domain result = *this;
        detail::box<rank> const all = whole().box;
        for (int const n : {known_axis<Along>()...}) {
            auto const coarse = [&](index at) {
                return at == all.lo[n] ? detail::floor_divide(at, factor.number)
                                       : detail::ceil_divide(at, factor.number);
            };
            result.box = result.box.with(n, coarse(box.lo[n]), coarse(box.hi[n]));
            result.whole_ = result.whole_.with(n, coarse(all.lo[n]), coarse(all.hi[n]));
        }
        return result;
    }

    /// The same points as a part of `whole`, to which pieces, scans and physical boundaries are then anchored.
    template <class... Others>
    constexpr domain within(domain<Others...> const& whole, detail::call_site site = detail::call_site::here()) const {
        static_assert(sizeof...(Others) == rank && (has<Others> && ...),
                      "isotach: a whole has the same dimensions as its part");
        domain result = *this;
        result.is_part_ = true;
        result.whole_ = {{{whole.whole().lo(Dims{})...}}, {{whole.whole().hi(Dims{})...}}};
        char const* const names[] = {Dims::name..., nullptr};
        for (int n = 0; n != rank && !empty(); ++n)
            if (box.lo[n] < result.whole_.lo[n] || box.hi[n] > result.whole_.hi[n])
                detail::refuse(site, "a part must lie within its whole, [%lld, %lld) along %s, but has [%lld, %lld)",
                               static_cast<long long>(result.whole_.lo[n]), static_cast<long long>(result.whole_.hi[n]),
                               names[n], static_cast<long long>(box.lo[n]), static_cast<long long>(box.hi[n]));
        return result;
    }

    constexpr domain whole() const { return domain(is_part_ ? whole_ : box); }

    friend constexpr bool operator==(domain const& a, domain const& b) { return a.box == b.box; }

private:
    detail::box<rank> whole_;
    bool is_part_ = false;

    template <class Dim>
    static constexpr int known_axis() {
        static_assert(has<Dim>, "isotach: this domain does not have that dimension");
        return axis<Dim>;
    }
};

template <class... Dims>
domain(detail::range<Dims>...) -> domain<Dims...>;

namespace detail {

template <class T>
inline constexpr bool is_domain = false;
template <class... Dims>
inline constexpr bool is_domain<domain<Dims...>> = true;

/// Of the first axes of `points`.
template <class Domain>
Domain as_domain(box<max_dimensions> const& points) {
    Domain result;
    for (int axis = 0; axis < Domain::rank; ++axis)
        result.box.lo[axis] = points.lo[axis], result.box.hi[axis] = points.hi[axis];
    return result;
}

/// Whether every dimension of the domain `Part` is one of `Whole`'s.
template <class Part, class Whole>
inline constexpr bool has_dimensions_within = false;
template <class... Dims, class Whole>
inline constexpr bool has_dimensions_within<domain<Dims...>, Whole> = (Whole::template has<Dims> && ...);

/// The sum of an accessor's arguments. Everything is constant along a dimension that `Domain` lacks.
template <class Domain, class... Shifts>
[[gnu::always_inline]] constexpr offset<Domain::rank> moved(offset<Domain::rank> from, Shifts... shifts) {
    ((Domain::template has<typename Shifts::dimension_type>
          ? void(from.along[max_of(Domain::template axis<typename Shifts::dimension_type>, 0)] += shifts.distance)
          : void()),
     ...);
    return from;
}

}  // namespace detail
}  // namespace isotach
