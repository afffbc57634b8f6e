// NVTX ranges, which Nsight Systems and Nsight Compute show. They need only the CUDA toolkit's header, and without it
// none are marked.
#pragma once

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace isotach::detail {

struct range_marker {
    int (*push)(char const* name);
    int (*pop)();
};

/// Each source has its own, since only some sources of a model may find the header. It is no constant, which nvcc
/// would take into the device code of `std::optional::emplace`.
static inline range_marker nvtx_marker() {
#if __has_include(<nvtx3/nvToolsExt.h>)
    return {nvtxRangePushA, nvtxRangePop};
#else
    return {[](char const*) { return 0; }, [] { return 0; }};
#endif
}

}  // namespace isotach::detail
