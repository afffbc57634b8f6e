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

/// Each source has its own, since only some sources of a model may find the header.
#if __has_include(<nvtx3/nvToolsExt.h>)
constexpr range_marker nvtx_marker{nvtxRangePushA, nvtxRangePop};
#else
constexpr range_marker nvtx_marker{[](char const*) { return 0; }, [] { return 0; }};
#endif

}  // namespace isotach::detail
