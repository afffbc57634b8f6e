// Making an owning field in a backend's memory.
#pragma once

#include <isotach/core/bundle.hpp>
#include <isotach/dispatch/arguments.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/storage/allocator.hpp>
#include <isotach/storage/field.hpp>

#include <string>
#include <type_traits>
#include <utility>

namespace isotach {

/// Reals start as NaN, so that a point which nothing has written shows in every result that reads it. Others start as
/// 0.
template <class T, backend Backend, class... Dims>
[[gnu::noinline]] field<T, typename Backend::memory_space, domain<Dims...>> make_field(
    Backend const& executor, domain<Dims...> const& bounds, std::string name = {},
    detail::call_site site = detail::call_site::here()) {
    auto const allocate = [&](detail::padded_rows const& rows, char const* purpose) {
        using space = typename Backend::memory_space;
        detail::buffer made = detail::allocator<Backend>::allocate(
            executor, rows.bytes, detail::real<T> ? detail::nan_byte : 0, purpose, site);
        if constexpr (detail::real<T> && std::is_same_v<space, device_memory>)
            detail::memory<space>::zero_padding(made.data(), rows, site);
        return made;
    };
    return {detail::allocating{}, bounds, std::move(name), site, allocate};
}

/// A bundle or an array whose owning fields lie on `bounds`, along the dimensions that each has, and have their
/// members' names. Other members have their default values.
template <detail::compound Fields, backend Backend, class... Dims>
Fields make_fields(Backend const& executor, domain<Dims...> const& bounds,
                   detail::call_site site = detail::call_site::here()) {
    Fields made{};
    int component = 0;
    auto const make = [&]<class T, class Memory, class Given>(field<T, Memory, Given>& member) {
        using own = std::remove_cvref_t<Given>;
        constexpr bool fits = detail::has_dimensions_within<own, domain<Dims...>> &&
                              std::is_same_v<Memory, typename Backend::memory_space>;
        static_assert(fits,
                      "isotach: make_fields needs bounds along every dimension of the members, and their backend");
        if constexpr (fits)
            member = isotach::make_field<T>(executor, own(detail::overlaid<own>({}, bounds)),
                                            detail::member_name<Fields>(component), site);
    };
    auto const visit = [&](auto& member) {
        if constexpr (detail::is_field<std::remove_reference_t<decltype(member)>>) make(member);
        ++component;
    };
    isotach::map(visit, made);
    return made;
}

}  // namespace isotach
