// Host memory: large buffers on huge pages, and a pool of scratch for each calling thread.
#pragma once

#include <isotach/core/stray.hpp>
#include <isotach/core/thread_owned.hpp>
#include <isotach/sid/padded.hpp>
#include <isotach/storage/buffer.hpp>

#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace isotach::detail {

inline constexpr index huge_page_bytes = index{2} << 20;

inline buffer allocate_from_heap(index bytes) {
    static constexpr std::align_val_t alignment{padding_bytes};
    auto const size = static_cast<std::size_t>(bytes);
    return {::operator new(size, alignment, std::nothrow), size, 0,
            [](void* address, std::size_t) { ::operator delete(address, alignment); }};
}

/// Fresh pages: reused heap memory would already have small pages, placed by whoever touched them first.
inline buffer allocate_pages(index bytes) {
#ifdef __linux__
    // Fields that all began a huge page would compete for the same cache sets, point by point.
    thread_local unsigned turn = 0;
    index const stagger = index{turn++ % 32} * (4096 + 5 * padding_bytes);
    auto const size = static_cast<std::size_t>(bytes + stagger + 2 * huge_page_bytes);
    void* const address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED) return {};
    madvise(address, size, MADV_HUGEPAGE);
    index const gap = floor_modulo(-reinterpret_cast<index>(address), huge_page_bytes);
    return {address, size, gap + stagger, [](void* old, std::size_t length) { munmap(old, length); }};
#else
    return allocate_from_heap(bytes);
#endif
}

template <>
struct memory<host_memory> {
    static constexpr char const* name = "host";

    [[gnu::noinline]] static buffer allocate(index bytes, char const* purpose, call_site site) {
        buffer result = bytes < huge_page_bytes ? allocate_from_heap(bytes) : allocate_pages(bytes);
        if (result.data() == nullptr)
            refuse<out_of_memory>(site, "cannot allocate %lld bytes of host memory for %s",
                                  static_cast<long long>(bytes), purpose);
        return result;
    }

    static buffer allocate_visible(index bytes, call_site site) { return allocate(bytes, "messages", site); }

    static void fill(std::byte* address, unsigned char byte, index bytes, call_site) {
        std::memset(address, byte, static_cast<std::size_t>(bytes));
    }

    static stray_record* strays(stray_record& on_host, call_site) { return &on_host; }

    static constexpr bool holds(void const*) { return true; }

    template <class T>
    static T* mailbox(T& on_host, call_site) {
        return &on_host;
    }

    /// Takes the thread's buffer out of the pool while it is in use, so that a nested run gets another.
    class scratch {
    public:
        scratch(index bytes, call_site site) : held_(std::exchange(pool::get(), {})) {
            if (held_.bytes >= bytes) return;
            held_ = {};
            held_ = {allocate(bytes, "temporaries", site), bytes};
        }
        scratch(scratch const&) = delete;
        scratch& operator=(scratch const&) = delete;
        ~scratch() {
            if (!pool::has_ended()) pool::get() = std::move(held_);
        }

        std::byte* data() const { return held_.memory.data(); }

    private:
        struct entry {
            buffer memory;
            index bytes = 0;
        };

        using pool = thread_owned<entry>;

        entry held_;
    };
};

}  // namespace isotach::detail
