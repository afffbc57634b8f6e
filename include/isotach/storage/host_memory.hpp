// Host memory: large blocks on huge pages, and a pool of scratch for each calling thread.
#pragma once

#include <isotach/sid/padded.hpp>
#include <isotach/storage/buffer.hpp>

#include <cstddef>
#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace isotach::detail {

inline constexpr index huge_page_bytes = index{2} << 20;

template <>
struct memory<host_memory> {
    static constexpr char const* name = "host";

    static buffer allocate(index bytes, char const* purpose, call_site site) {
        // Fields that all began a huge page would compete for the same cache sets, point by point.
        thread_local unsigned turn = 0;
        bool const large = bytes >= huge_page_bytes;
        index const skipped = large ? index{turn++ % 32} * (4096 + 5 * padding_bytes) : 0;
        auto const alignment = static_cast<std::size_t>(large ? huge_page_bytes : padding_bytes);
        auto const size = static_cast<std::size_t>(bytes + skipped);

        void* const block = ::operator new(size, std::align_val_t{alignment}, std::nothrow);
        if (block == nullptr)
            refuse(site, "cannot allocate %lld bytes of host memory for %s", static_cast<long long>(bytes), purpose);
#ifdef __linux__
        if (large) madvise(block, size, MADV_HUGEPAGE);
#endif
        return {block, alignment, skipped,
                [](void* old, std::size_t aligned) { ::operator delete(old, std::align_val_t{aligned}); }};
    }

    static constexpr bool holds(void const*) { return true; }

    /// Takes the thread's block out of the pool while it is in use, so that a nested run gets another.
    class scratch {
    public:
        scratch(index bytes, call_site site) : held_(std::exchange(pool(), {})) {
            if (held_.bytes >= bytes) return;
            held_ = {};
            held_ = {allocate(bytes, "temporaries", site), bytes};
        }
        scratch(scratch const&) = delete;
        scratch& operator=(scratch const&) = delete;
        ~scratch() { pool() = std::move(held_); }

        std::byte* data() const { return held_.memory.data(); }

    private:
        struct block {
            buffer memory;
            index bytes = 0;
        };

        static block& pool() {
            thread_local block kept;
            return kept;
        }

        block held_;
    };
};

}  // namespace isotach::detail
