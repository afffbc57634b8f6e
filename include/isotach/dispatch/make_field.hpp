// Making an owning field in a backend's memory.
#pragma once

#include <isotach/kernel/backend.hpp>
#include <isotach/storage/field.hpp>
#include <isotach/storage/host_memory.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace isotach {

/// The elements start uninitialised.
template <class T, backend Backend, class... Dims>
field<T, typename Backend::memory_space, domain<Dims...>> make_field(
    Backend const& executor, domain<Dims...> const& bounds, std::string name = {},
    detail::call_site site = detail::call_site::here()) {
    auto const touch = [&]([[maybe_unused]] std::byte* memory, [[maybe_unused]] index bytes) {
        if constexpr (requires { detail::refinements<Backend>::touch(executor, memory, bytes); })
            detail::refinements<Backend>::touch(executor, memory, bytes);
    };
    return {detail::allocating{}, bounds, std::move(name), site, touch};
}

}  // namespace isotach
