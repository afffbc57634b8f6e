// Short words for the CUDA twins.
#pragma once

#define PERFTESTS_DEVICE __device__ __forceinline__
#define PERFTESTS_UNROLL _Pragma("unroll")
#define PERFTESTS_ROLLED _Pragma("unroll 1")
