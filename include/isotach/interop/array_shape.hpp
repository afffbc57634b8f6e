// What the type of another library's array says: where its elements lie, and in which order. Nothing of those
// libraries is included, so their arrays are known by their members.
#pragma once

#include <isotach/sid/concept.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// NOLINTBEGIN(bugprone-forward-declaration-namespace): no member tells these from other layouts.
namespace Kokkos {
struct LayoutLeft;
struct LayoutRight;
struct LayoutStride;
}  // namespace Kokkos
// NOLINTEND(bugprone-forward-declaration-namespace)

namespace isotach::detail {

template <class Array>
concept like_kokkos = requires(Array const& array) {
    typename Array::array_layout;
    typename Array::memory_space;
    array.data();
    array.extent(0);
};

template <class Array>
concept like_mdspan = requires(Array const& array) {
    typename Array::mapping_type;
    typename Array::accessor_type;
    array.data_handle();
    array.extents();
};

template <class Array>
concept adaptable = like_kokkos<Array> || like_mdspan<Array>;

/// The array's axes by rising stride. Those with equal strides keep their order.
template <int Rank>
constexpr std::array<int, Rank> fastest_first(point<Rank> const& strides) {
    std::array<int, Rank> order{};
    for (int axis = 0; axis != Rank; ++axis) {
        int place = 0;
        for (int other = 0; other != Rank; ++other)
            place += strides[other] < strides[axis] || (strides[other] == strides[axis] && other < axis);
        order[place] = axis;
    }
    return order;
}

/// Strides of a small array with this mapping. No constant, if the mapping needs more than its extents.
template <class Mapping, std::size_t... Axes>
constexpr point<sizeof...(Axes)> typical_strides(std::index_sequence<Axes...>) {
    using extents = typename Mapping::extents_type;
    constexpr auto dynamic = static_cast<std::size_t>(-1);
    [[maybe_unused]] Mapping const mapping(extents(static_cast<typename extents::index_type>(
        extents::static_extent(Axes) == dynamic ? 2 : extents::static_extent(Axes))...));
    return {{static_cast<index>(mapping.stride(Axes))...}};
}

/// Whether element `n` is the one at `pointer + n`. The accessor is empty, but its constructor need not be constexpr.
template <class Accessor>
constexpr bool reads_in_place() {
    std::remove_cv_t<typename Accessor::element_type> elements[3]{};
    auto const accessor = std::bit_cast<Accessor>(std::array<char, sizeof(Accessor)>{});
    return &accessor.access(elements, 0) == &elements[0] && &accessor.access(elements, 2) == &elements[2];
}

template <class Array>
struct array_shape {
    using element = typename Array::accessor_type::element_type;
    using mapping = typename Array::mapping_type;

    static constexpr int rank = static_cast<int>(Array::rank());
    static constexpr bool is_strided = mapping::is_always_strided();

    static constexpr bool is_plain() {
        using accessor = typename Array::accessor_type;
        if constexpr (std::is_convertible_v<typename accessor::data_handle_type, element*> &&
                      std::is_same_v<typename accessor::reference, element&> && std::is_empty_v<accessor> &&
                      std::is_trivially_copyable_v<accessor>)
            return requires { requires std::bool_constant<reads_in_place<accessor>()>::value; };
        else
            return false;
    }

    /// The type does not say, so the caller may.
    using usual_memory = host_memory;
    template <class Memory>
    static constexpr bool may_lie_in = true;

    static constexpr point<rank> ranking() {
        using axes = std::make_index_sequence<rank>;
        if constexpr (rank > 1 && std::is_constructible_v<mapping, typename mapping::extents_type>)
            if constexpr (requires { typename std::integral_constant<index, typical_strides<mapping>(axes{})[0]>; })
                return typical_strides<mapping>(axes{});
        return {};
    }

    /// A user's layout need not put the first element first.
    static element* data(Array const& array) {
        element* const start = array.data_handle();
        for (int axis = 0; axis != rank; ++axis)
            if (start == nullptr || array.extent(axis) == 0) return start;
        return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
            using number = decltype(array.extent(0));
            if constexpr (requires { array.mapping(); })
                return start + array.mapping()(static_cast<number>(0 * Axis)...);
            else
                return start;
        }(std::make_index_sequence<rank>{});
    }

    static index lower(Array const&, int) { return 0; }
    static std::string label(Array const&) { return {}; }
};

template <like_kokkos Array>
struct array_shape<Array> {
    using element = std::remove_pointer_t<decltype(std::declval<Array const&>().data())>;

    template <class Layout>
    static constexpr bool has = std::is_same_v<typename Array::array_layout, Layout>;

    /// Below 0 for a `DynRankView`.
    static constexpr int rank = [] {
        if constexpr (requires { typename std::integral_constant<int, static_cast<int>(Array::rank)>; })
            return static_cast<int>(Array::rank);
        else
            return -1;
    }();
    static constexpr bool is_strided = has<Kokkos::LayoutLeft> || has<Kokkos::LayoutRight> || has<Kokkos::LayoutStride>;

    static constexpr bool is_plain() { return !Array::memory_traits::is_atomic; }

    /// Managed and pinned memory serve both sides. Of any other space, the caller must say.
    static constexpr std::string_view space = Array::memory_space::name();
    using usual_memory =
        std::conditional_t<space == "Host" || space == "CudaHostPinned", host_memory,
                           std::conditional_t<space == "Cuda" || space == "CudaUVM", device_memory, void>>;
    template <class Memory>
    static constexpr bool may_lie_in = (space != "Host" && space != "Cuda") || std::is_same_v<Memory, usual_memory>;

    static constexpr point<rank> ranking() {
        point<rank> strides;
        for (int axis = 0; axis != rank; ++axis) strides[axis] = has<Kokkos::LayoutRight> ? rank - axis : 0;
        return strides;
    }

    static element* data(Array const& array) { return array.data(); }

    /// An `OffsetView` has lower bounds of its own.
    static index lower([[maybe_unused]] Array const& array, [[maybe_unused]] int axis) {
        if constexpr (requires { array.begin(axis); })
            return array.begin(axis);
        else
            return 0;
    }

    static std::string label(Array const& array) { return array.label(); }
};

}  // namespace isotach::detail
