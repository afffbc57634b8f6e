// Asks CUDA's driver where an array lies, for a routine that nvcc did not compile, which must not take a GPU's address
// for the host's. It needs nothing of CUDA to build, and never loads the driver: without one, no array is on a GPU.
#pragma once

#include <isotach/interop/fortran/routine.hpp>

#include <dlfcn.h>
#include <link.h>

#include <cstddef>
#include <cstdint>

namespace isotach::detail {

/// The type of cuPointerGetAttributes.
using pointer_query = int (*)(unsigned count, int* attributes, void** answers, std::uintptr_t address);

/// Null unless the process has loaded the driver. Looking for it is slow, so that waits for a library to be loaded.
inline pointer_query loaded_pointer_query() {
    thread_local pointer_query found = nullptr;
    thread_local unsigned long long loads_seen = 0;
    auto const has_loaded_more = [](dl_phdr_info* first, std::size_t, void*) {
        bool const is_more = first->dlpi_adds != loads_seen;
        loads_seen = first->dlpi_adds;
        return is_more ? 1 : -1;
    };
    if (found == nullptr && dl_iterate_phdr(has_loaded_more, nullptr) > 0)
        if (void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
            found = reinterpret_cast<pointer_query>(dlsym(driver, "cuPointerGetAttributes"));
    return found;
}

/// Managed memory counts as the host's, which can reach it.
inline memory_place ask_driver_for_place(void const* element, call_site) {
    pointer_query const query = loaded_pointer_query();
    if (query == nullptr || element == nullptr) return {};
    // The numbers in cuda.h of CU_POINTER_ATTRIBUTE_MEMORY_TYPE, _IS_MANAGED, _DEVICE_ORDINAL and CU_MEMORYTYPE_DEVICE.
    int attributes[] = {2, 8, 9};
    constexpr int device_type = 2;
    int type = 0, is_managed = 0, device = 0;
    void* answers[] = {&type, &is_managed, &device};
    bool const is_known = query(3, attributes, answers, reinterpret_cast<std::uintptr_t>(element)) == 0;
    if (is_known && type == device_type && is_managed == 0) return {memory_place::kind::device, device};
    return {};
}

}  // namespace isotach::detail
