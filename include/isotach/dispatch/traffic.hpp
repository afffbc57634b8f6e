// The least bytes that an operation must move, which the profiler shows. They come from what the checks have found out
// about the arguments, in code that is compiled once for each rank.
#pragma once

#include <isotach/dispatch/checks.hpp>

namespace isotach::detail {

/// The outputs come first. An input that is given twice is read once.
template <int Rank>
[[gnu::cold, gnu::noinline]] index touched_bytes(checked_argument<Rank> const* arguments, int outputs, int count) {
    index total = 0;
    for (int n = 0; n < count; ++n) {
        footprint<Rank> const& elements = arguments[n].elements;
        index bytes = elements.element_bytes;
        for (int axis = 0; axis < Rank; ++axis)
            if (elements.strides[axis] != 0) bytes *= elements.sizes[axis];
        for (int earlier = outputs; earlier < n; ++earlier)
            if (arguments[earlier].elements == elements) bytes = 0;
        total += bytes;
    }
    return total;
}

}  // namespace isotach::detail
