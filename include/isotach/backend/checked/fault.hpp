// What the checked backend finds, and the place where threads leave it for the host.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/host_device.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/core/number.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/storage/allocator.hpp>

#include <cstdint>
#include <string>

namespace isotach::detail {

using any_point = point<max_dimensions>;

template <class T, int Rank>
constexpr any_point as_any_point(coordinates<T, Rank> const& given) {
    any_point result;
    for (int axis = 0; axis != Rank; ++axis) result[axis] = given[axis];
    return result;
}

enum class fault_kind : std::uint8_t {
    none,
    out_of_range,
    out_of_table,  // The first of `element` is the index.
    never_written,
    left_unwritten,  // A column kernel has named an element that had no value, and it still has none.
    reads_non_finite,
    makes_non_finite,
};

struct data_fault {
    fault_kind kind = fault_kind::none;
    int source = 0;        // The input, result or argument.
    any_point element{};   // The indices that were touched.
    int axis = 0;          // Along which they left the valid ones,
    index lo = 0, hi = 0;  // which are these.
    double value = 0;
    any_point computing{};  // The point or the column.
};

/// Faults are ordered, so that every backend and thread count reports the same stage and point.
using fault_rank = unsigned long long;
inline constexpr fault_rank no_fault = ~0ULL;

/// Set in the rank of a read past a bounded offset's bounds. That gives NaN, so `where` may drop it.
inline constexpr fault_rank droppable = 1ULL << 63;

/// Lowers a word that threads share, and returns what it held.
template <class Word>
constexpr Word lower_shared(Word& word, Word to) {
#ifdef __CUDA_ARCH__
    return atomicMin(&word, to);
#else
    Word seen = __atomic_load_n(&word, __ATOMIC_RELAXED);
    while (to < seen && !__atomic_compare_exchange_n(&word, &seen, to, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
#endif
}

template <class T>
constexpr bool is_non_finite([[maybe_unused]] T x) {
    if constexpr (std::is_same_v<T, float>)
        return (~__builtin_bit_cast(std::uint32_t, x) & 0x7f80'0000) == 0;
    else if constexpr (std::is_same_v<T, double>)
        return (~__builtin_bit_cast(std::uint64_t, x) & 0x7ff0'0000'0000'0000) == 0;
    else
        return false;
}

template <class Record>
struct record_copier {
    Record* to;
    Record const* from;  // Null for a fresh one.

    constexpr void operator()(index) const { *to = from != nullptr ? *from : Record{}; }
};

/// A record in a backend's memory.
template <class Record, class Backend>
class shared_record {
    using space = memory<typename Backend::memory_space>;

public:
    shared_record(Backend const& executor, call_site site)
        : executor_(executor), site_(site), memory_(allocator<Backend>::borrow(executor, sizeof(Record), site)) {
        for_each_on(executor_, domain(dims::i.range(0, 1)), record_copier<Record>{get(), nullptr}, site_);
    }

    Record* get() const { return reinterpret_cast<Record*>(memory_.data()); }

    /// Waits for the backend.
    Record read() const {
        Record here;
        Record* const reached = space::mailbox(here, site_);
        for_each_on(executor_, domain(dims::i.range(0, 1)), record_copier<Record>{reached, get()}, site_);
        wait_on(executor_, site_);
        return *reached;
    }

private:
    Backend const& executor_;
    call_site site_;
    typename space::scratch memory_;
};

/// "i = 3, k = 0", for the axes in `axes` that are not the library's fillers.
[[gnu::cold]] inline std::string spell_point(any_point const& at, char const* const* dimensions, axis_set axes = ~0U) {
    std::string text;
    for (int axis = 0; dimensions[axis] != nullptr; ++axis)
        if (has_axis(axes, axis) && static_cast<unsigned char>(dimensions[axis][0]) >= ' ')
            text += (text.empty() ? "" : ", ") + std::string(dimensions[axis]) + " = " + std::to_string(at[axis]);
    return text.empty() ? "its only point" : text;
}

inline char const* spell_non_finite(double value) {
    return __builtin_bit_cast(std::uint64_t, value) << 12 != 0 ? "a NaN" : "an infinity";
}

}  // namespace isotach::detail
