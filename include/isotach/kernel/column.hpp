// A checked run of a column kernel, as a backend gets it, and running it in batches through a loop over points.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/core/source.hpp>
#include <isotach/kernel/column_accessor.hpp>
#include <isotach/language/column.hpp>
#include <isotach/sid/composite.hpp>

#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// One column's share of scratch memory. The elements of `lanes` columns are interleaved, and it has those at `lane`.
struct scratch_view {
    std::byte* memory;
    index lane = 0, lanes = 1;
};

/// The dimensions of an argument that the body indexes.
template <class... Axes>
struct open_axes {
    tuple<Axes...> each;
    axis_note notes[sizeof...(Axes) + 1];

    /// Returns `make(axes...)`, each with its note.
    template <class Make>
    [[gnu::always_inline]] constexpr auto unpack(Make const& make) const {
        return each.unpack([&](Axes... given) {
            [[maybe_unused]] axis_note const* next = notes;
            ((given.note = next++), ...);
            return make(given...);
        });
    }
};

struct as_given {
    template <std::size_t Argument>
    [[gnu::always_inline]] constexpr auto const& of_argument() const {
        return *this;
    }
    [[gnu::always_inline]] constexpr auto operator()(auto axis) const { return axis; }
};

/// A field, a position or a number, apart from its member of the composite that moves from column to column. `Axes`
/// are its other dimensions.
template <class Cursor, class... Axes>
struct column_field {
    using cursor_type = Cursor;
    template <class Check>
    using accessor_type = column_accessor<Cursor, Check, Axes...>;
    open_axes<Axes...> axes;

    template <class Check, class Restate = as_given>
    [[gnu::always_inline]] constexpr auto accessor(Cursor column, scratch_view const&, Check const& check,
                                                   Restate const& restate = {}) const {
        return axes.unpack([&](Axes... each) {
            return column_accessor<Cursor, Check, decltype(restate(each))...>(column, check, restate(each)...);
        });
    }
};

/// Reals start as NaN, unless the kernel is unchecked. They would otherwise hold an earlier column's values.
template <class T, class... Axes>
struct column_scratch {
    template <class Check>
    using accessor_type = column_accessor<T*, Check, Axes...>;
    index start;  // The bytes of one column's earlier arrays.
    index elements;
    open_axes<Axes...> axes;

    template <class Cursor, class Check>
    [[gnu::always_inline]] ISOTACH_HOST_DEVICE accessor_type<Check> accessor(Cursor const&, scratch_view const& place,
                                                                             Check const& check, auto const&...) const {
        T* const corner = reinterpret_cast<T*>(place.memory + start * place.lanes) + place.lane;
        if constexpr (real<T> && !std::is_empty_v<Check>)
            for (index n = 0; n < elements; ++n) corner[n * place.lanes] = std::numeric_limits<T>::quiet_NaN();
        return axes.unpack([&](Axes... each) {
            ((each.stride *= place.lanes), ...);
            return accessor_type<Check>(corner, check, each...);
        });
    }
};

template <auto const& Kernel>
using index_check_of =
    std::conditional_t<column_traits_of<Kernel>::checks_indices, index_check<this_source>, no_index_check<this_source>>;

#ifdef __CUDA_ARCH__
/// From a function for the device alone, the call of a body without the macro is an error even in a system header.
/// nvcc's message quotes this name.
template <auto const& Kernel, class... Accessors>
__device__ void body_needs_ISOTACH_HOST_DEVICE(index_range levels, Accessors... accessors) {
    typename column_traits_of<Kernel>::body_type{}(levels, accessors...);
}
#endif

/// `Across` is a composite on the columns, with at least one axis. Its members and `Arguments` are in the body's order.
template <auto const& Kernel, class Check, class Across, class... Arguments>
struct column_job {
    using across_type = Across;
    using memory_space = typename Across::memory_space;
    static constexpr int rank = Across::rank;
    static constexpr int registers = column_traits_of<Kernel>::registers;
    static constexpr bool is_watched = false;  // Such a job gets no copies of its columns, and no second form.

    Across across;
    int lo, hi;           // The levels.
    index scratch_bytes;  // Of one column; a multiple of `scratch_alignment`.
    tuple<Arguments...> arguments;

    constexpr box<rank> const& columns() const { return across.where.box; }

    /// Runs the column at a displacement from the lower corner, whose elements are at `column`. `restate` gets
    /// each axis of a field, and returns the one that its accessor takes.
    /// Only with the body inlined does the compiler see that its loops keep to the levels that the check has.
    template <class Restate = as_given>
    [[gnu::flatten]] ISOTACH_HOST_DEVICE void run(point<rank> const&, typename Across::cursor_type const& column,
                                                  scratch_view const& place, column_exit way_out,
                                                  Restate const& restate = {}) const {
        run(column, place, Check(lo, hi, way_out), restate, std::index_sequence_for<Arguments...>{});
    }

protected:
    template <class... Accessors>
    ISOTACH_HOST_DEVICE void call([[maybe_unused]] Accessors const&... accessors) const {
#ifdef __CUDA_ARCH__
        if constexpr (std::is_same_v<memory_space, device_memory>)
            body_needs_ISOTACH_HOST_DEVICE<Kernel>(index_range(lo, hi), accessors...);
#else
        typename column_traits_of<Kernel>::body_type{}(index_range(lo, hi), Accessors(accessors)...);
#endif
    }

private:
    template <std::size_t... N>
    ISOTACH_HOST_DEVICE void run(typename Across::cursor_type const& column, scratch_view const& place,
                                 Check const& check, auto const& restate, std::index_sequence<N...>) const {
        call(item<N>(arguments).accessor(item<N>(column.each), place, check, restate.template of_argument<N>())...);
    }
};

/// What messages call a job's arguments, and the dimensions across its columns. Those end with a null.
struct column_names {
    label const* arguments;
    char const* const* across;
};

/// A visitor of up to `lanes` column numbers from `start` on. Columns are numbered with axis 0 the fastest.
template <class Job>
struct column_batch {
    using column_visitor = void;
    static constexpr int registers = Job::registers;

    Job work;
    std::byte* scratch;
    index start, lanes;

    ISOTACH_HOST_DEVICE void operator()(index number) const {
        index const lane = number - start;
        point<Job::rank> by;
        for (int axis = 0; axis != Job::rank - 1; ++axis) {
            by[axis] = number % work.columns().size(axis);
            number /= work.columns().size(axis);
        }
        by[Job::rank - 1] = number;
        // A warp's accesses to one level coalesce, and a CPU's threads share no cache line.
        scratch_view const place = std::is_same_v<typename Job::memory_space, device_memory>
                                       ? scratch_view{scratch, lane, lanes}
                                       : scratch_view{scratch + lane * work.scratch_bytes};
        column_exit::finishes([&](column_exit way_out) { work.run(by, work.across.at(by), place, way_out); });
    }
};

/// Divides a job into even batches that reuse one bounded buffer of scratch.
template <class Job>
class column_batches {
    static constexpr bool on_device = std::is_same_v<typename Job::memory_space, device_memory>;
    /// Enough to fill a large GPU with columns of a few kilobytes, or to stay in a CPU's cache.
    static constexpr index budget = index{on_device ? 512 : 4} << 20;
    static constexpr index warp = 32;

public:
    explicit column_batches(Job const& work) : work_(&work) {
        for (int axis = 0; axis < Job::rank; ++axis) count_ *= work.columns().size(axis);
        index const most = work.scratch_bytes == 0 ? count_ : max_of<index>(budget / work.scratch_bytes, 1);
        lanes_ = ceil_divide(count_, ceil_divide(count_, most));
        if (on_device && lanes_ > warp) lanes_ = ceil_divide(lanes_, warp) * warp;
    }

    index scratch_bytes() const { return lanes_ * work_->scratch_bytes; }

    /// Calls `loop(numbers, visitor)` for each batch. Each loop must end before the next starts.
    template <class Loop>
    void for_each(std::byte* scratch, Loop const& loop) const {
        for (index start = 0; start < count_; start += lanes_)
            loop(box<1>{{{start}}, {{min_of(start + lanes_, count_)}}},
                 column_batch<Job>{*work_, scratch, start, lanes_});
    }

private:
    Job const* work_;
    index count_ = 1, lanes_;
};

}  // namespace isotach::detail
