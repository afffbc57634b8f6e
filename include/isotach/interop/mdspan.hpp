// `view` of a `std::mdspan`, of anything with its members, or of a Kokkos view; see docs/reference/reference.md.
// isotach.hpp does not include it.
#pragma once

#include <isotach/core/tuple.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/interop/array_shape.hpp>
#include <isotach/storage/view.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// The dimension that an argument names, or `void`.
template <class Given>
struct subscript_of {
    using type = std::conditional_t<is_dimension<Given>, Given, void>;
};
template <class Dim>
struct subscript_of<range<Dim>> {
    using type = Dim;
};

template <class Given>
using subscript = typename subscript_of<Given>::type;

/// Takes a range's lower bound. The range must be as long as the array.
template <class Dim>
void place_axis(range<Dim> given, int axis, index size, index& lower, label const& called, call_site site) {
    if (max_of<index>(given.hi - given.lo, 0) != size)
        refuse(site, "extent(%d) of %s is %lld, so the range along %s needs as many points; found [%lld, %lld)", axis,
               called.spelled().text, static_cast<long long>(size), Dim::name, static_cast<long long>(given.lo),
               static_cast<long long>(given.hi));
    lower = given.lo;
}

template <class Dim>
void place_axis(Dim, int, index, index&, label const&, call_site) {}

template <class Memory, class Subscripts, class Array, std::size_t... N, class Given>
auto adapt(Array const& array, std::index_sequence<N...>, Given const& given, call_site site) {
    using shape = array_shape<Array>;
    std::string name;
    if constexpr (std::is_same_v<std::remove_cvref_t<decltype(*item<shape::rank>(given))>, absent>)
        name = shape::label(array);
    else
        name = std::string_view(*item<shape::rank>(given));
    label const called{"the array", 0, name.c_str()};

    [[maybe_unused]] point<shape::rank> const sizes{{static_cast<index>(array.extent(N))...}};
    if (((sizes[N] < 0 || sizes[N] > largest_index) || ...))
        refuse(site, "%s has an extent beyond 2^60", called.spelled().text);
    [[maybe_unused]] point<shape::rank> lower{{shape::lower(array, N)...}};
    (place_axis(*item<N>(given), N, sizes[N], lower[N], called, site), ...);

    [[maybe_unused]] constexpr auto order = fastest_first<shape::rank>(shape::ranking());
    using bounds_type = domain<type_at<Subscripts, order[N]>...>;
    bounds_type const bounds =
        bounds_type(type_at<Subscripts, order[N]>::range(lower[order[N]], lower[order[N]] + sizes[order[N]], site)...);
    if (shape::data(array) == nullptr && !bounds.empty())
        refuse(site, "%s has points but no memory; allocate it first", called.spelled().text);
    return isotach::view<Memory>(shape::data(array), bounds, {static_cast<index>(array.stride(order[N]))...}, name);
}

/// Only the first mistake is reported.
template <class Array, class Memory, class Subscripts, class Rest>
constexpr bool require_adaptable() {
    using shape = array_shape<Array>;
    if constexpr (!shape::is_strided)
        static_assert(never<Array>,
                      "isotach: a view needs a layout with a stride for each dimension; copy the array to a left, "
                      "right or strided layout");
    else if constexpr (!shape::is_plain())
        static_assert(never<Array>,
                      "isotach: a view reads through a plain pointer, and would bypass this accessor; give the array "
                      "with the default accessor, and without Kokkos::Atomic");
    else if constexpr (shape::rank < 0)
        static_assert(never<Array>,
                      "isotach: a view needs its rank at compile time; assign the array to a Kokkos::View");
    else if constexpr (mp::mp_size<Subscripts>::value != shape::rank || mp::mp_size<Rest>::value > 1 ||
                       !std::is_convertible_v<mp::mp_first<mp::mp_push_back<Rest, char const*>>, std::string_view>)
        static_assert(never<Array>,
                      "isotach: give one dimension or range for each of the array's subscripts, and then an optional "
                      "name, as in view(array, i.range(-2, 10), j, \"u\")");
    else if constexpr (std::is_void_v<Memory>)
        static_assert(never<Array>,
                      "isotach: this memory space is not known; if the host or CUDA can reach it, write "
                      "view<isotach::host_memory> or view<isotach::device_memory>");
    else if constexpr (!shape::template may_lie_in<Memory>)
        static_assert(never<Array>,
                      "isotach: the array's type puts it in the other memory; write view(array, ...) without one, and "
                      "isotach::copy to cross");
    else
        return true;
    return false;
}

}  // namespace detail

/// After `array` come a dimension or a range for each of its subscripts, and then an optional name. They are listed one
/// by one because no parameter can follow a pack, and the last notes the caller's line.
template <class Memory = void, detail::adaptable Array, class A = detail::absent, class B = detail::absent,
          class C = detail::absent, class D = detail::absent, class E = detail::absent, class F = detail::absent,
          class G = detail::absent, class H = detail::absent, class I = detail::absent>
auto view(Array const& array, A const& a = {}, B const& b = {}, C const& c = {}, D const& d = {}, E const& e = {},
          F const& f = {}, G const& g = {}, H const& h = {}, I const& i = {},
          detail::call_site site = detail::call_site::here()) {
    namespace mp = detail::mp;
    using given = mp::mp_remove<mp::mp_list<A, B, C, D, E, F, G, H, I>, detail::absent>;
    using named = mp::mp_transform<detail::subscript, given>;
    using rank = mp::mp_find<named, void>;
    using subscripts = mp::mp_take<named, rank>;
    using memory =
        std::conditional_t<std::is_void_v<Memory>, typename detail::array_shape<Array>::usual_memory, Memory>;
    if constexpr (detail::require_adaptable<Array, memory, subscripts, mp::mp_drop<given, rank>>())
        return detail::adapt<memory, subscripts>(array, std::make_index_sequence<rank::value>{},
                                                 tuple(&a, &b, &c, &d, &e, &f, &g, &h, &i), site);
    else
        return detail::strided<double, host_memory, domain<>, false>{};  // Which adds no error here.
}

}  // namespace isotach
