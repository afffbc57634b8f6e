// Whether this program can run on the GPU. Counting devices does not tell: one may be busy, or of a kind that the
// program has no code for.
#pragma once

#include <isotach/backend/cuda/call.hpp>

#include <cuda_runtime.h>

#include <string>

namespace isotach::detail {

template <class Word>
__global__ void trial_kernel(Word* const to, Word const from) {
    *to = from;
}

/// Why a kernel cannot run on the current device, or nothing if one just has.
template <class Word = int>
std::string gpu_obstacle() {
    int devices = 0;
    cudaStream_t stream = nullptr;
    Word* place = nullptr;
    Word sent = 1;
    Word received = 0;
    void* parameters[] = {&place, &sent};
    cudaError_t status = cudaGetDeviceCount(&devices);
    relaxed_capture const allowed;
    auto const then = [&](auto const& step) { status = status == cudaSuccess ? step() : status; };
    then([&] { return cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); });
    then([&] { return cudaMallocAsync(&place, sizeof sent, stream); });
    then([&] {
        return cudaLaunchKernel(reinterpret_cast<void const*>(trial_kernel<Word>), 1, 1, parameters, 0, stream);
    });
    then([&] { return cudaMemcpyAsync(&received, place, sizeof sent, cudaMemcpyDeviceToHost, stream); });
    if (place != nullptr) check_release(cudaFreeAsync(place, stream));
    then([&] { return cudaStreamSynchronize(stream); });
    if (stream != nullptr) check_release(cudaStreamDestroy(stream));
    check_release(status);
    return status != cudaSuccess ? cause_of(status) : received != sent ? "a trial kernel did not write its result" : "";
}

}  // namespace isotach::detail
