// The GPU backend. It queues its work on the caller's stream and returns. Only nvcc compiles this folder.
#pragma once

#include <isotach/backend/cuda/columns.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/reduce.hpp>
#include <isotach/backend/cuda/run.hpp>
#include <isotach/backend/cuda/transfer.hpp>
#include <isotach/kernel/backend.hpp>

#include <cuda_runtime.h>

#include <type_traits>

#ifndef __CUDACC_RELAXED_CONSTEXPR__
#error "isotach: nvcc needs --expt-relaxed-constexpr; linking isotach::isotach adds it"
#endif

namespace isotach {

class cuda {
public:
    using memory_space = device_memory;

    cuda() = default;
    explicit cuda(cudaStream_t stream) : stream_(stream) {}

    cudaStream_t stream() const { return stream_; }

    template <class... Dims, class Visit>
    void for_each(domain<Dims...> const& where, Visit const& visit,
                  detail::call_site site = detail::call_site::here()) const {
        detail::launch_points(where.box, visit, stream_, site);
    }

    void wait(detail::call_site site = detail::call_site::here()) const {
        detail::check_cuda(cudaStreamSynchronize(stream_), "finish the queued work", site);
    }

private:
    cudaStream_t stream_ = nullptr;
};

template <>
struct detail::refinements<cuda> {
    using transfers = void;

    template <class Job>
    static void run(cuda const& executor, Job const& work) {
        run_on_gpu(work, executor.stream());
    }

    template <class Job, class Reduction>
    static void reduce(cuda const& executor, Job const& work, Reduction const& task) {
        reduce_on_gpu(work, task, executor.stream());
    }

    template <class Job>
    static void run_columns(cuda const& executor, Job const& work, call_site site) {
        run_columns_on_gpu(work, executor.stream(), site);
    }

    template <class To, class From, class Arguments>
    static void transfer(cuda const& executor, Arguments const& arguments, call_site site) {
        auto const& to = item<0>(arguments.members);
        auto const& from = item<1>(arguments.members);
        if constexpr (!std::is_same_v<To, host_memory>) {
            detail::transfer<true>(arguments.where, from, to, executor.stream(), site);
        } else if constexpr (std::is_same_v<From, device_memory>) {
            detail::transfer<false>(arguments.where, to, from, executor.stream(), site);
        } else {
            executor.wait(site);
            visit_points(arguments.where.box, assignment{arguments});
        }
    }
};

}  // namespace isotach
