// None of these replacements is inlined, or g++ would report a mismatch between new and free.
#include "support/allocations.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment, std::nothrow_t const&) noexcept {
    ++tests::allocation_count;
    void* block = nullptr;
    std::size_t const boundary = std::max(std::size_t(alignment), alignof(std::max_align_t));
    return posix_memalign(&block, boundary, std::max<std::size_t>(bytes, 1)) == 0 ? block : nullptr;
}
[[gnu::noinline]] void* operator new(std::size_t bytes, std::nothrow_t const& tag) noexcept {
    return operator new(bytes, std::align_val_t{1}, tag);
}
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
    void* const block = operator new(bytes, alignment, std::nothrow);
    if (block == nullptr) throw std::bad_alloc();
    return block;
}
[[gnu::noinline]] void* operator new(std::size_t bytes) { return operator new(bytes, std::align_val_t{1}); }
[[gnu::noinline]] void* operator new[](std::size_t bytes) { return operator new(bytes); }

[[gnu::noinline]] void operator delete[](void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete[](void* block, std::size_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t, std::align_val_t) noexcept { std::free(block); }

// The linker's --wrap option sends every call of mmap here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker fixes the names.
extern "C" void* __real_mmap(void* hint, std::size_t bytes, int protection, int flags, int file, long offset);
extern "C" void* __wrap_mmap(void* hint, std::size_t bytes, int protection, int flags, int file, long offset) {
    ++tests::allocation_count;
    return __real_mmap(hint, bytes, protection, flags, file, offset);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
