// The one public macro. It marks a body that is not traced, so that nvcc compiles it for the GPU too and reports any
// call in it that only the host can make.
#pragma once

#ifdef __CUDACC__
#define ISOTACH_HOST_DEVICE __host__ __device__
#else
#define ISOTACH_HOST_DEVICE
#endif
