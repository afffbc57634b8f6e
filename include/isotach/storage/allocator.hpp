// Where the memory for a backend's fields and temporaries comes from.
#pragma once

#include <isotach/sid/padded.hpp>
#include <isotach/storage/buffer.hpp>
#include <isotach/storage/host_memory.hpp>

namespace isotach::detail {

template <class Backend>
struct plain_allocator {
    using space = memory<typename Backend::memory_space>;

    /// Every byte holds `fill`.
    static buffer allocate(Backend const&, index bytes, unsigned char fill, char const* purpose, call_site site) {
        buffer made = space::allocate(bytes, purpose, site);
        space::fill(made.data(), fill, bytes, site);
        return made;
    }

    /// Scratch for the backend's own work, which must end before the scratch does.
    static typename space::scratch borrow(Backend const&, index bytes, call_site site) { return {bytes, site}; }
};

/// A backend specialises this to place, order or mark new memory.
template <class Backend>
struct allocator : plain_allocator<Backend> {};

/// One that is derived from another can name that as its `allocates_as`.
template <class Backend>
    requires requires { typename Backend::allocates_as; }
struct allocator<Backend> : allocator<typename Backend::allocates_as> {};

}  // namespace isotach::detail
