// The accessors that a column kernel gets on the checked backend, and the record of what they find.
#pragma once

#include <isotach/backend/checked/fault.hpp>
#include <isotach/backend/checked/unwritten.hpp>
#include <isotach/kernel/column_accessor.hpp>

#include <cstddef>
#include <limits>
#include <type_traits>

namespace isotach::detail {

struct column_record {
    fault_rank least = no_fault;  // The number of the first faulty column.
    data_fault found;
    unsigned lock = 1;  // 0 while a thread writes `found`.

    ISOTACH_HOST_DEVICE void report(fault_rank column, data_fault const& candidate) {
        if (lower_shared(least, column) < column) return;
        while (lower_shared(lock, 0U) == 0) {
        }
        fence();
        if (lower_shared(least, column) == column) found = candidate;
        fence();
#ifdef __CUDA_ARCH__
        atomicExch(&lock, 1U);
#else
        __atomic_store_n(&lock, 1U, __ATOMIC_RELAXED);
#endif
    }

private:
    ISOTACH_HOST_DEVICE static void fence() {
#ifdef __CUDA_ARCH__
        __threadfence();
#else
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
    }
};

struct column_watch {
    /// A search that has run off its column would never end on skipped reads.
    static constexpr int max_faults = 1000;

    column_record* record;
    fault_rank number;
    any_point column;
    int faults = 0;
    column_exit way_out{};

    [[gnu::noinline]] ISOTACH_HOST_DEVICE void report(data_fault found) {
        found.computing = column;
        if (faults++ == 0) record->report(number, found);
    }

    /// From inside the body.
    [[gnu::noinline]] ISOTACH_HOST_DEVICE void skip(data_fault const& found) {
        report(found);
        if (faults > max_faults) way_out.leave();
    }
};

/// One argument in one column.
template <class T>
struct argument_watch {
    column_watch* column;
    int number;
    bool is_named = false;  // Whether the body has touched it.
    alignas(T) std::byte spare[sizeof(T)]{};

    /// What a skipped access gets in the element's stead.
    ISOTACH_HOST_DEVICE T& stand_in() {
        for (std::byte& each : spare) each = {};
        if constexpr (real<T>) *reinterpret_cast<T*>(spare) = std::numeric_limits<T>::quiet_NaN();
        return *reinterpret_cast<T*>(spare);
    }
};

/// The indices that `at` and `[]` have fixed so far, on the axes of the whole argument.
struct index_trail {
    any_point at{};
    axis_set fixed = 0;
    int stray = -1;  // An axis whose index is out of range, and its valid ones.
    int lo = 0, hi = 0;

    /// `open` counts the axes that are not fixed yet.
    constexpr void fix(int open, index n, int least, int end) {
        int axis = 0;
        while (has_axis(fixed, axis) || open-- > 0) ++axis;
        fixed |= only_axis(axis);
        at[axis] = n;
        if (n < least || n >= end) stray = axis, lo = least, hi = end;
    }
};

/// It has the members of `column_accessor`, which has already refused their misuse.
template <class Cursor, class Check, class... Axes>
class watched_accessor<column_accessor<Cursor, Check, Axes...>> {
    using plain_type = column_accessor<Cursor, Check, Axes...>;
    using element = element_at<Cursor>;
    using first_dimension = mp::mp_first<mp::mp_list<typename Axes::dimension_type..., void>>;
    using reference = typename plain_type::reference;

public:
    constexpr watched_accessor(plain_type plain, argument_watch<element>* watch, index_trail const& trail = {})
        : plain_(plain), watch_(watch), trail_(trail) {}

    // Accesses are not inlined, which keeps the checked backend quick to compile.
    [[gnu::noinline]] ISOTACH_HOST_DEVICE reference operator()() const {
        watch_->is_named = true;
        if (trail_.stray >= 0) return skipped(fault_kind::out_of_range);
        if constexpr (std::is_pointer_v<Cursor>) {
            if (mark_at(plain_.corner_) != mark::none) {
                // Whether a reference is read or written shows only later, by whether this mark is still there.
                if constexpr (std::is_reference_v<reference>)
                    put_mark(plain_.corner_, mark::named);
                else
                    return skipped(fault_kind::never_written);
            }
        }
        return plain_();
    }

    template <class N>
    [[gnu::noinline]] ISOTACH_HOST_DEVICE reference operator[]([[maybe_unused]] N n) const {
        if constexpr (sizeof...(Axes) == 0)
            return (*this)();
        else
            return at(first_dimension{}, n)();
    }

    template <class Dim, class N>
    [[gnu::noinline]] ISOTACH_HOST_DEVICE auto at([[maybe_unused]] Dim along, [[maybe_unused]] N n) const {
        if constexpr (constexpr int open = axis_of<Dim, typename Axes::dimension_type...>; open < 0) {
            return *this;
        } else {
            index_range const valid = plain_.indices(along);
            index_trail trail = trail_;
            trail.fix(open, static_cast<index>(n), valid.lo(), valid.hi());
            auto const rest = plain_.at(along, trail.stray < 0 ? static_cast<int>(n) : valid.lo());
            return watched_accessor<std::remove_const_t<decltype(rest)>>(rest, watch_, trail);
        }
    }

    template <class Dim>
    ISOTACH_HOST_DEVICE index_range indices(Dim along) const {
        return plain_.indices(along);
    }

    /// For the library: calls `visit(pointer, indices)` for each element.
    template <class Visit>
    ISOTACH_HOST_DEVICE void for_each_element(Visit const& visit) const {
        if constexpr (sizeof...(Axes) == 0)
            visit(plain_.corner_, trail_.at);
        else
            for (int const n : indices(first_dimension{})) at(first_dimension{}, n).for_each_element(visit);
    }

private:
    ISOTACH_HOST_DEVICE element& skipped(fault_kind kind) const {
        watch_->column->skip({kind, watch_->number, trail_.at, trail_.stray, trail_.lo, trail_.hi});
        return watch_->stand_in();
    }

    plain_type plain_;
    argument_watch<element>* watch_;
    index_trail trail_;
};

}  // namespace isotach::detail
