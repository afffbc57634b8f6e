// `lookup`: a field as a look-up table. To the loops it lacks the table's dimensions, so the run's domain need not
// have them, and a stencil can read any index of the field's own along them.
#pragma once

#include <isotach/sid/lookup_cursor.hpp>
#include <isotach/storage/view.hpp>

#include <boost/mp11/set.hpp>

namespace isotach {
namespace detail {

template <class View, class... Dims>
struct lookup_view {
    using memory_space = memory_of<View>;
    View array;

    auto bounds() const { return bounds_along(mp::mp_set_difference<bounds_of<View>, domain<Dims...>>{}); }
    auto stride(auto along) const { return array.stride(along); }
    char const* name() const { return array.name(); }

    lookup_cursor<cursor_of<View>, Dims...> origin() const {
        return {array.origin(), bounds_along(domain<Dims...>{}).box, {{index{array.stride(Dims{})}...}}};
    }

private:
    template <class... Along>
    domain<Along...> bounds_along(domain<Along...>) const {
        return domain<Along...>(
            box<sizeof...(Along)>{{{array.bounds().lo(Along{})...}}, {{array.bounds().hi(Along{})...}}});
    }
};

template <class View, class... Dims>
inline constexpr bool is_padded<lookup_view<View, Dims...>> =
    is_padded<View> && ((bounds_of<View>::template axis<Dims> != 0) && ...);

}  // namespace detail

/// An input of a program, which stencils read as `table[n]` or `table.at(d, n)`.
template <detail::viewable Data, class... Dims>
auto lookup(Data&& data, Dims...) {
    constexpr bool has_them = sizeof...(Dims) > 0 && (detail::bounds_of<Data>::template has<Dims> && ...);
    static_assert(has_them, "isotach: lookup takes a field and some of its dimensions, as in lookup(table, kelvin)");
    static_assert(
        detail::real<detail::element_at<detail::cursor_of<Data>>>,
        "isotach: a look-up table is a field of reals, whose NaN shows an index outside it; cast what it gives");
    if constexpr (has_them)
        return detail::lookup_view<decltype(isotach::view(data)), Dims...>{isotach::view(data)};
    else
        return 0.0;
}

}  // namespace isotach
