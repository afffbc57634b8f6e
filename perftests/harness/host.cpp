#include "harness/host.hpp"

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

#include "harness/array.hpp"

namespace perftests::host {

buffer allocate(std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    // Arrays that all start on a page boundary would compete for the same cache sets.
    static std::size_t count = 0;
    std::size_t const stagger = count++ % 16 * (8192 + 768);

    std::size_t const length = bytes + stagger + 2 * huge_page;
    void* const mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(mapping, length, MADV_HUGEPAGE);
#endif
    void* start = mapping;
    std::size_t space = length;
    std::align(huge_page, bytes + stagger, start, space);
    return {static_cast<std::byte*>(start) + stagger, [=](void*) { munmap(mapping, length); }};
}

}  // namespace perftests::host
