// Views: cheap handles on elements that someone else owns.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/core/number.hpp>
#include <isotach/sid/concept.hpp>
#include <isotach/storage/element_access.hpp>

#include <array>
#include <string_view>
#include <type_traits>

namespace isotach {
namespace detail {

/// A braced list or an array, with one integer for each dimension.
template <int Rank>
struct stride_list : point<Rank> {
    template <integer... Strides>
    constexpr stride_list(Strides... strides) : point<Rank>{{static_cast<index>(strides)...}} {
        static_assert(sizeof...(Strides) == Rank, "isotach: a view needs one stride for each dimension of its bounds");
    }

    template <integer Stride>
    constexpr stride_list(std::array<Stride, Rank> const& strides) {
        for (int axis = 0; axis != Rank; ++axis) (*this)[axis] = static_cast<index>(strides[axis]);
    }
};

/// `Padded` says that the elements belong to an owning field.
template <class T, class Memory, class Domain, bool Padded>
class strided : public element_access<strided<T, Memory, Domain, Padded>, std::remove_cv_t<T>, Domain> {
    static_assert(element<T>, "isotach: a view's elements are float, double, bool or an integer type");

public:
    using memory_space = Memory;

    strided() = default;
    strided(T* origin, Domain const& bounds, point<Domain::rank> const& strides, std::string_view name)
        : origin_(origin), bounds_(bounds), strides_(strides) {
        name.copy(name_, sizeof name_ - 1);
    }

    Domain bounds() const { return bounds_; }
    T* origin() const { return origin_; }
    char const* name() const { return name_; }

    template <class Dim>
    auto stride(Dim) const {
        static_assert(Domain::template has<Dim>, "isotach: this view does not have that dimension");
        if constexpr (Padded && Domain::template axis<Dim> == 0)
            return unit_stride{};
        else
            return strides_[Domain::template axis<Dim>];
    }

private:
    T* origin_ = nullptr;
    Domain bounds_;
    point<Domain::rank> strides_;
    char name_[64]{};  // A copy, so that it cannot dangle, and inline, so that a view never allocates.
};

template <class T, class Memory, class Domain>
inline constexpr bool is_padded<strided<T, Memory, Domain, true>> = true;

template <class Data, class... Dims, class Part>
auto view_of(Data& data, domain<Dims...> const& whole, Part const& part) {
    domain<Dims...> const bounds(box<sizeof...(Dims)>{{{part.lo(Dims{})...}}, {{part.hi(Dims{})...}}});
    index const distance =
        part.empty() ? 0 : (index{0} + ... + ((bounds.lo(Dims{}) - whole.lo(Dims{})) * data.stride(Dims{})));
    return strided<std::remove_pointer_t<cursor_of<Data>>, memory_of<Data>, domain<Dims...>,
                   is_padded<std::remove_const_t<Data>>>(data.origin() + distance, bounds,
                                                         {{index{data.stride(Dims{})}...}}, name_of(data));
}

/// Without gaps, and with the first dimension the fastest.
template <class Memory, class T, class Domain>
auto dense_view(T* origin, Domain const& bounds) {
    point<Domain::rank> strides;
    for (int axis = 0; axis < Domain::rank; ++axis)
        strides[axis] = axis == 0 ? 1 : strides[axis - 1] * bounds.box.size(axis - 1);
    return strided<T, Memory, Domain, false>(origin, bounds, strides, "");
}

/// An owning field as a `View`, which may not know that it is padded.
template <class View, class Field>
View with_strides_of(Field& data) {
    return [&]<class... Dims>(domain<Dims...> const& bounds) {
        return View(data.origin(), bounds, {{index{data.stride(Dims{})}...}}, data.name());
    }(data.bounds());
}

/// A view may outlive a temporary handle, but not a temporary owner.
template <class Data>
concept viewable = sid<std::remove_reference_t<Data>> && std::is_pointer_v<cursor_of<Data>> &&
                   (std::is_lvalue_reference_v<Data> || std::is_trivially_copyable_v<Data>);

}  // namespace detail

/// `origin` is the element at the lower corner of `bounds`. Strides count elements, in the order of the dimensions.
template <class Memory = host_memory, class T, class... Dims>
auto view(T* origin, domain<Dims...> const& bounds, std::type_identity_t<detail::stride_list<sizeof...(Dims)>> strides,
          std::string_view name = "") {
    static_assert(std::is_same_v<Memory, host_memory> || std::is_same_v<Memory, device_memory>,
                  "isotach: a view is of isotach::host_memory or isotach::device_memory");
    return detail::strided<T, Memory, domain<Dims...>, false>(origin, bounds, strides, name);
}

template <detail::viewable Data>
auto view(Data&& data) {
    return detail::view_of(data, data.bounds(), data.bounds());
}

template <detail::viewable Data, class... Dims>
auto view(Data&& data, domain<Dims...> const& part, detail::call_site site = detail::call_site::here()) {
    static_assert(detail::has_dimensions_within<detail::bounds_of<Data>, domain<Dims...>> &&
                      detail::bounds_of<Data>::rank == sizeof...(Dims),
                  "isotach: a part has the same dimensions as its field");
    if (!part.empty())
        detail::require_cover(data.bounds(), part, detail::extent<sizeof...(Dims)>::of({}),
                              {"the field", 0, detail::name_of(data)}, site);
    return detail::view_of(data, data.bounds(), part);
}

}  // namespace isotach
