// Running a job on a GPU: the choice of each kernel's block shape and register budget.
#pragma once

#include <isotach/backend/cuda/blocks.hpp>
#include <isotach/sid/contiguous.hpp>

#include <cuda_runtime.h>

namespace isotach::detail {

/// Measured on an NVIDIA H100.
struct gpu {
    static constexpr cost_model costs{.columns = 2, .rows = 4, .store_cost = 80, .kernel_limit = 4000};
    static constexpr int share_cost = 24;
    static constexpr int block_limit = 3000;
};

template <class Arguments>
inline constexpr int vector_columns = 1;
template <class Memory, class Domain, class... Members>
inline constexpr int vector_columns<composite<Memory, Domain, Members...>> = [] {
    index widest = 4;
    ((widest =
          greater<index>(widest, number<typename Members::element_type> ? sizeof(typename Members::element_type) : 0)),
     ...);
    return static_cast<int>(vector_bytes / widest);
}();

template <class Kernel, int Columns, int MostRows, int ShareCost, class Arguments>
void launch_shaped(Arguments const& arguments, cudaStream_t stream, call_site site) {
    constexpr int rows = rows_within<Kernel, Columns, MostRows, ShareCost, gpu::block_limit>();
    launch_blocks<blocked<Kernel, Columns, rows, ShareCost>, 4>(arguments, stream, site);
}

template <class Kernel, class Arguments>
void launch_kernel(Arguments const& arguments, cudaStream_t stream, call_site site) {
    if constexpr (Arguments::roomy)
        launch_shaped<Kernel, vector_columns<Arguments>, 4, gpu::share_cost>(arguments, stream, site);
    else if (is_contiguous(arguments))
        launch_shaped<Kernel, 1, 8, 0>(as_contiguous(arguments), stream, site);
    else
        launch_shaped<Kernel, 1, 1, 0>(arguments, stream, site);
}

template <class Job>
void run_on_gpu(Job const& work, cudaStream_t stream) {
    fused<Job, gpu> const kernels(work, work.bounds());
    memory<device_memory>::scratch const scratch(kernels.scratch_bytes(), stream, work.site);
    kernels.for_each_kernel(work.bounds(), scratch.data(), [&]<class Kernel>(Kernel, auto const& arguments) {
        launch_kernel<Kernel>(arguments, stream, work.site);
    });
}

}  // namespace isotach::detail
