// Owned bytes in a memory space, and what the library needs to know about each space.
#pragma once

#include <isotach/core/dimension.hpp>

#include <cstddef>
#include <utility>

namespace isotach::detail {

/// It carries its own release function, so code that cannot name a memory space can still own a buffer in it.
class buffer {
public:
    using release_function = void (*)(void* address, std::size_t size);

    buffer() = default;
    buffer(void* address, std::size_t size, index skipped, release_function release)
        : state_{address, size, skipped, release} {}
    buffer(buffer&& other) noexcept : state_(std::exchange(other.state_, {})) {}
    buffer& operator=(buffer other) noexcept {
        std::swap(state_, other.state_);
        return *this;
    }
    ~buffer() {
        if (state_.address != nullptr) state_.release(state_.address, state_.size);
    }

    /// Aligned to `padding_bytes`, or null.
    std::byte* data() const { return static_cast<std::byte*>(state_.address) + state_.skipped; }

private:
    struct state {
        void* address;
        std::size_t size;
        index skipped;
        release_function release;
    } state_{};
};

/// Each memory space specialises this with:
///   allocate(bytes, name, site)  a buffer, or a refusal
///   allocate_visible(bytes, site)  the same, in memory that the host can use too
///   fill(buffer, byte, bytes, site)  sets every byte, and has finished when it returns
///   strays(record, site)         a record that column kernels can write and the host can read
///   holds(pointer)               false if the pointer is known to belong to another space
///   mailbox(object, site)        a place for such an object, which kernels can write and the host can read
///   fetch(to, from, bytes, label, site)  on a device only: copies to the host, after all work on any stream
///   scratch(bytes, site)         a class that borrows pooled memory for its lifetime, and has `data()`
template <class Memory>
struct memory;

}  // namespace isotach::detail
