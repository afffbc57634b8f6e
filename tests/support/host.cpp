// The entry point and the raw memory of host test executables.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

#include "support/memory.hpp"

namespace tests {

std::shared_ptr<std::byte> allocate(std::size_t bytes, guard side) {
    auto const page = std::size_t(sysconf(_SC_PAGESIZE));
    std::size_t const usable = (bytes + page - 1) / page * page;
    std::size_t const total = usable + 2 * page;
    void* const mapping = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    std::byte* const first = static_cast<std::byte*>(mapping) + page;
    std::shared_ptr<std::byte> block(side == guard::before ? first : first + usable - bytes,
                                     [=](std::byte*) { munmap(mapping, total); });
    if (mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    return block;
}

void transfer(void* to, void const* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

}  // namespace tests

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
