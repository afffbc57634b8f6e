// The keywords that every routine takes from Python: `domain`, `lower`, `NAME_lower` and `stream`.
#pragma once

#include <isotach/interop/python/borrowed.hpp>
#include <isotach/interop/python/numbers.hpp>

#include <cstdint>
#include <cstring>

namespace isotach::detail {

/// A handle, a stream of CuPy or PyTorch, or whatever follows CUDA's stream protocol.
inline void read_stream(nb::handle given, foreign_call& call, call_site site) {
    if (given.is_none()) return;
    nb::object const handle = nb::hasattr(given, "cuda_stream")       ? given.attr("cuda_stream")
                              : nb::hasattr(given, "ptr")             ? given.attr("ptr")
                              : nb::hasattr(given, "__cuda_stream__") ? nb::object(given.attr("__cuda_stream__")()[1])
                                                                      : nb::borrow(given);
    std::uintptr_t address = 0;
    if (!nb::try_cast(handle, address, false))
        refuse<wrong_type>(site, "stream must be a CUDA stream or its handle; found %s", nb::repr(given).c_str());
    std::memcpy(static_cast<void*>(&call.stream), &address, sizeof address);
    call.waits = false;
}

/// Calls `read(axis, value)` for each entry of a dict by dimension.
template <class Read>
void read_by_dimension(nb::handle given, char const* what, foreign_parameter const& array, call_site site,
                       Read const& read) {
    if (!given.is_valid() || given.is_none()) return;
    bool is_valid = nb::isinstance<nb::dict>(given);
    if (is_valid)
        for (auto const& [key, value] : nb::borrow<nb::dict>(given)) {
            int const axis = axis_named(array.dimensions, nb::str(key).c_str());
            is_valid = is_valid && axis >= 0 && read(axis, value);
        }
    if (!is_valid)
        refuse(site, "%s of %s (%s); found %.200s", what, array.name.c_str(), borrowed_array::listed(array).c_str(),
               nb::repr(given).c_str());
}

inline bool read_index(nb::handle given, index& value) { return read_number(given, value) && value != no_index; }

inline void read_lower(nb::handle given, foreign_parameter const& array, foreign_indices& lower, call_site site) {
    read_by_dimension(given, "lower bounds must be a dict of integers, by the dimensions", array, site,
                      [&](int axis, nb::handle value) { return read_index(value, lower[axis]); });
}

/// `NAME_lower` comes before the indices that a field brings along.
inline void read_own_lower(nb::handle given, foreign_parameter const& declared, foreign_argument& array,
                           call_site site) {
    auto lower = foreign_indices::all(no_index);
    read_lower(given, declared, lower, site);
    for (int axis = 0; axis < declared.rank; ++axis) {
        if (lower[axis] != no_index)
            array.lower[axis] = lower[axis];
        else if (array.lower[axis] != no_index)
            array.self_indexed |= only_axis(axis);
    }
}

inline void read_domain(nb::handle given, foreign_parameter const& leader, foreign_call& call, call_site site) {
    // A range such as range(1, -1) is meant as a slice, and not as empty.
    auto const read_range = [&](int axis, nb::handle value) {
        return PyRange_Check(value.ptr()) && value.attr("step").equal(nb::int_(1)) &&
               read_index(value.attr("start"), call.lo[axis]) && read_index(value.attr("stop"), call.hi[axis]) &&
               (call.hi[axis] >= 0 || call.lo[axis] < 0);
    };
    read_by_dimension(given,
                      "domain must be a dict of range(lo, hi), which never counts from the end, by the dimensions",
                      leader, site, read_range);
}

}  // namespace isotach::detail
