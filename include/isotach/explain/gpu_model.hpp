// A backend that stands for a GPU in `explain`, with the host's fields and without nvcc.
#pragma once

#include <isotach/backend/cuda/machine.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/kernel_sequence.hpp>

namespace isotach {

/// It plans as `cuda` does, and runs nothing.
struct gpu_model {
    using memory_space = host_memory;

    template <class Visit>
    void for_each(auto const&, Visit const&) const {
        static_assert(detail::never<Visit>, "isotach: gpu_model runs nothing; give it to explain, and run on cuda");
    }
    void wait() const {}
};

template <>
struct backend_traits<gpu_model> {
    using machine = detail::gpu;

    template <class Job>
    static index temporary_bytes(gpu_model const&, Job const& work) {
        return detail::kernel_sequence<Job, machine>(work, work.bounds()).scratch_bytes();
    }
};

}  // namespace isotach
