// The one public macro. It marks a body that is not traced, so that nvcc compiles it for the GPU too and reports any
// call in it that only the host can make.
#pragma once

#ifdef __CUDACC__
#define ISOTACH_HOST_DEVICE __host__ __device__
#else
#define ISOTACH_HOST_DEVICE
#endif

// For the large pieces of a kernel, whose outermost function is `flatten`. g++ inlines nothing ordinary into an
// `always_inline` function, so it would simplify them only once they are all together, and take twice as long.
// `flatten` passes over a function that g++ has cloned, and early on over one that only `always_inline` ones call.
#if defined(__clang__) || defined(__CUDA_ARCH__)
#define ISOTACH_DETAIL_PIECE [[gnu::always_inline]]
#else
#define ISOTACH_DETAIL_PIECE [[gnu::flatten, gnu::noclone]]
#endif
