// Launches for the twins and the floor, which overlap with the end of the kernel before them, as Isotach's do.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace perftests {

/// A kernel that `launched` starts must call this first.
__device__ __forceinline__ void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// `launched(kernel, grid, block)(arguments...)`. The harness checks for errors after each sample.
template <class... Parameters>
auto launched(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes = 0) {
    return [=](Parameters... arguments) {
        cudaLaunchAttribute early{};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = 1;
        constexpr bool awaits = [](auto... architectures) {
            return ((architectures >= 900) && ...);
        }(__CUDA_ARCH_LIST__);
        cudaLaunchConfig_t const config{grid, block, shared_bytes, nullptr, &early, awaits ? 1U : 0U};
        cudaLaunchKernelEx(&config, kernel, arguments...);
    };
}

}  // namespace perftests
