// One call as the profiler keeps it: what it was, and when the host and the device worked on it.
// Times are seconds since the profiler's start, except on a device's own clock.
#pragma once

#include <isotach/kernel/observer.hpp>
#include <isotach/profile/row.hpp>

#include <limits>

namespace isotach::detail {

/// Relates a device's clock to the host's. No work starts before its call, which gives the least offset that can be.
struct clock_offset {
    double seconds = -std::numeric_limits<double>::infinity();
};

struct span {
    observed_call call{};
    profile_row* row = nullptr;
    int thread = 0;
    double begin = 0, end = 0;
    clock_offset const* offset = nullptr;  // Null unless the next two are set.
    double device_begin = 0, device_seconds = 0;

    double seconds() const { return offset != nullptr ? device_seconds : end - begin; }
};

}  // namespace isotach::detail
