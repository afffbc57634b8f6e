// Fortran's descriptors do not say where an array lies, so the addresses choose between the host and a GPU.
#pragma once

#include <isotach/interop/fortran/routine.hpp>

#include <cstddef>

namespace isotach::detail {

inline bool has_elements(foreign_argument const& array, int rank) {
    for (int axis = 0; axis < rank; ++axis)
        if (array.sizes[axis] == 0) return false;
    return rank > 0;
}

/// Managed and empty arrays follow the others, and by themselves a stream.
inline void choose_device(fortran_routine const& called, foreign_call& call) {
    bool const has_stream = !call.waits;
    if (has_stream && !called.has_gpu_code)
        refuse(called.site, "a stream needs GPU code, but nvcc did not compile this routine");
    char const* on_host = nullptr;
    char const* on_device = nullptr;
    int device = -1;
    for (std::size_t n = 0; n < called.parameters.size(); ++n) {
        if (!has_elements(call.arguments[n], called.parameters[n].rank)) continue;
        char const* const name = called.parameters[n].name.c_str();
        memory_place const place = called.find_place(call.arguments[n].data, called.site);
        if (place.memory == memory_place::kind::host && on_host == nullptr) on_host = name;
        if (place.memory != memory_place::kind::device) continue;
        if (on_device != nullptr && place.device != device)
            refuse(called.site, "all arrays must lie on one GPU, but \"%s\" is on GPU %d and \"%s\" on GPU %d",
                   on_device, device, name, place.device);
        on_device = name, device = place.device;
    }
    if (on_host != nullptr && on_device != nullptr)
        refuse(called.site, "all arrays must lie in one memory, but \"%s\" is on the host and \"%s\" on GPU %d",
               on_host, on_device, device);
    if (on_host != nullptr && has_stream)
        refuse(called.site, "a stream needs arrays in device or managed memory, but \"%s\" is on the host", on_host);
    call.device = device;
    if (on_host != nullptr || on_device != nullptr) return;
    (has_stream ? call.device : call.spare_device) = called.find_place(nullptr, called.site).device;
    if (has_stream && call.device < 0) refuse(called.site, "a stream needs a GPU, but CUDA finds none");
}

}  // namespace isotach::detail
