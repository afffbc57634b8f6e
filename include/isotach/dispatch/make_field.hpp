// Making an owning field in a backend's memory.
#pragma once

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

}  // namespace isotach
