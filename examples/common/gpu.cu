#include "common/gpu.hpp"

#include <cuda_runtime.h>

namespace examples {
namespace {

__global__ void do_nothing() {}

}  // namespace

// Counting devices is not enough: one may be busy, or of a kind that this build has no code for.
std::string gpu_obstacle() {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no CUDA driver is installed";
    do_nothing<<<1, 1>>>();
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess) status = cudaDeviceSynchronize();
    return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

}  // namespace examples
