#include "harness/allocations.hpp"

#include <sys/types.h>

#include <cstddef>
#include <cstdlib>
#include <new>

// NOLINTBEGIN: the linker fixes these names, and a replacement of `operator new` has to call `malloc`.
extern "C" {

void* __real_aligned_alloc(std::size_t alignment, std::size_t bytes);
int __real_posix_memalign(void** result, std::size_t alignment, std::size_t bytes);
void* __real_mmap(void* address, std::size_t bytes, int protection, int flags, int file, off_t offset);

void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
    ++perftests::allocation_count();
    return __real_aligned_alloc(alignment, bytes);
}

int __wrap_posix_memalign(void** result, std::size_t alignment, std::size_t bytes) {
    ++perftests::allocation_count();
    return __real_posix_memalign(result, alignment, bytes);
}

void* __wrap_mmap(void* address, std::size_t bytes, int protection, int flags, int file, off_t offset) {
    ++perftests::allocation_count();
    return __real_mmap(address, bytes, protection, flags, file, offset);
}
}

void* operator new(std::size_t bytes) {
    ++perftests::allocation_count();
    void* const result = std::malloc(bytes == 0 ? 1 : bytes);
    if (result == nullptr) throw std::bad_alloc();
    return result;
}

void* operator new(std::size_t bytes, std::align_val_t alignment) {
    auto const unit = static_cast<std::size_t>(alignment);
    void* const result = std::aligned_alloc(unit, (bytes / unit + 1) * unit);
    if (result == nullptr) throw std::bad_alloc();
    return result;
}

void operator delete(void* pointer) noexcept { std::free(pointer); }
void operator delete(void* pointer, std::size_t) noexcept { std::free(pointer); }
void operator delete(void* pointer, std::align_val_t) noexcept { std::free(pointer); }
void operator delete(void* pointer, std::size_t, std::align_val_t) noexcept { std::free(pointer); }
// NOLINTEND
