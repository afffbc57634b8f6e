// Kernels load whole vectors, so they read the padding round rows and drop it. compute-sanitizer's initcheck reports
// such reads, unless ISOTACH_ZERO_PADDING=1 has the temporaries' padding written first. A field's always is.
#pragma once

#include <isotach/backend/cuda/call.hpp>
#include <isotach/core/environment.hpp>
#include <isotach/sid/padded.hpp>

#include <cuda_runtime.h>

#include <cstddef>

namespace isotach::detail {

inline bool zeroes_padding(call_site site) {
    static bool const wanted = is_switched_on("ISOTACH_ZERO_PADDING", site);
    return wanted;
}

/// Scratch for the temporaries of a `kernel_sequence` job.
template <class Kernels>
struct gpu_temporaries : memory<device_memory>::scratch {
    gpu_temporaries(gpu_call const& call, Kernels const& kernels)
        : scratch(kernels.scratch_bytes(), call.stream, call.site) {
        if constexpr (Kernels::plan::buffers.count > 0)
            if (zeroes_padding(call.site))
                kernels.space().for_each_temporary([&](index start, padded_rows const& rows) {
                    check_cuda(memory<device_memory>::queue_zero_padding(data() + start, rows, call.stream),
                               "zero padding", call.site);
                });
    }
};

}  // namespace isotach::detail
