// Column kernels on a GPU: a thread a column, in batches that follow each other on the stream and share their scratch.
#pragma once

#include <isotach/backend/cuda/points.hpp>
#include <isotach/kernel/column.hpp>

namespace isotach::detail {

template <class Job>
void run_columns_on_gpu(gpu_call const& call, Job const& work) {
    column_batches const batches(work);
    auto const scratch = call.borrow(batches.scratch_bytes());
    batches.for_each(scratch.data(), [&](box<1> const& numbers, column_batch<Job> const& batch) {
        launch_points(call, numbers, batch);
    });
}

}  // namespace isotach::detail
