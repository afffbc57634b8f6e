// Column kernels on a GPU: a thread a column, in batches that follow each other on the stream and share their scratch.
#pragma once

#include <isotach/backend/cuda/launch.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/storage/device_memory.hpp>

#include <cuda_runtime.h>

namespace isotach::detail {

template <class Job>
void run_columns_on_gpu(Job const& work, cudaStream_t stream, call_site site) {
    column_batches const batches(work);
    memory<device_memory>::scratch const scratch(batches.scratch_bytes(), stream, site);
    batches.for_each(scratch.data(), [&](box<1> const& numbers, column_batch<Job> const& batch) {
        launch_points(numbers, batch, stream, site);
    });
}

}  // namespace isotach::detail
