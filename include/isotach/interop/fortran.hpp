// Routines that Fortran calls as ordinary subroutines. docs/guides/fortran.md shows how to build and call them.
#pragma once

#include <isotach/interop/fortran/driver.hpp>
#include <isotach/interop/fortran/routine.hpp>
#include <isotach/interop/routine_list.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

#ifdef __NVCC__
inline memory_place ask_cuda_for_place(void const* element, call_site site) {
    // Where CUDA does not start, no array can lie on a GPU.
    static bool const has_gpu = [] {
        int count = 0;
        if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
        cudaGetLastError();
        return false;
    }();
    if (!has_gpu) return {};
    if (element != nullptr) {
        cudaPointerAttributes found{};
        check_cuda(cudaPointerGetAttributes(&found, element), "find where an array lies", site);
        if (found.type == cudaMemoryTypeDevice) return {memory_place::kind::device, found.device};
        if (found.type != cudaMemoryTypeManaged) return {};
    }
    return {memory_place::kind::managed, current_device(site)};
}

constexpr place_finder place_finder_for(std::type_identity<cuda>) { return &ask_cuda_for_place; }
#endif

constexpr place_finder place_finder_for(std::type_identity<void>) { return &ask_driver_for_place; }

}  // namespace detail

/// What `void NAME(isotach::fortran_module&)` adds becomes the Fortran module NAME.
class fortran_module : public detail::routine_list<fortran_module, false> {
    friend routine_list;
    friend std::vector<detail::fortran_routine> detail::routines_of(detail::module_definition);

    fortran_module() = default;

    template <class Gpu = detail::gpu_backend>
    void take(detail::routine const& made) {
        routines_.push_back({made.name, made.site, made.parameters, made.first_array,
                             [made](detail::foreign_call& call) { made.prepare(call); }, made,
                             detail::place_finder_for(std::type_identity<Gpu>{}), made.has_gpu_code});
    }

    std::vector<detail::fortran_routine> routines_;
};

/// The module's own source holds this function, so that the generated ones need none of the language's headers.
[[gnu::used]] inline std::vector<detail::fortran_routine> detail::routines_of(module_definition define) {
    fortran_module filled;
    define(filled);
    return std::move(filled.routines_);
}

}  // namespace isotach
