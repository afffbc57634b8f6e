// Running a column kernel on contiguous copies of its inputs' columns, where that is faster. It is not for a body that
// touches few levels, and no one can tell from outside. So each thread times both ways, which give the same results.
#pragma once

#include <isotach/backend/openmp/column_copy.hpp>
#include <isotach/backend/openmp/stream.hpp>
#include <isotach/kernel/column.hpp>

#include <cstddef>
#include <ctime>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Chooses the faster of two ways. The slower gets a small share of the time, in case that changes.
class faster_way {
public:
    int next() const { return waited_ >= patience * seconds_[slower()] ? slower() : 1 - slower(); }

    void note(int way, double seconds) {
        waited_ = way == slower() ? 0 : waited_ + seconds;
        seconds_[way] = seconds_[way] == 0 ? seconds : (3 * seconds_[way] + seconds) / 4;
    }

    static double now() {
        std::timespec time{};
        (void)std::timespec_get(&time, TIME_UTC);
        return static_cast<double>(time.tv_sec % 1000000) + 1e-9 * static_cast<double>(time.tv_nsec);
    }

private:
    static constexpr double patience = 32;

    /// A way that has not been timed counts as the slower, and has no wait.
    int slower() const { return seconds_[0] != 0 && (seconds_[1] == 0 || seconds_[1] > seconds_[0]) ? 1 : 0; }

    double seconds_[2]{}, waited_ = 0;
};

template <class Argument>
inline constexpr bool can_copy_columns = false;
template <class T, class... Dims, bool... HoldLevels>
inline constexpr bool can_copy_columns<column_field<T*, open_axis<Dims, index, HoldLevels>...>> =
    (sizeof(T) == 4 || sizeof(T) == 8) && sizeof...(Dims) <= 2 && (HoldLevels || ...);

template <class Job, class Members = std::make_index_sequence<Job::across_type::size>>
class copied_columns;

template <class Job, std::size_t... M>
class copied_columns<Job, std::index_sequence<M...>> {
    /// With fewer levels the columns stay in the cache, and with more bytes the copies would not.
    static constexpr index min_levels = 16, max_bytes = index{4} << 20;

public:
    explicit copied_columns(Job const& work) : work_(work), on_copies_(work) {
        if (Job::is_watched || work.hi - work.lo < min_levels || work.columns().size(0) < column_copy::columns) return;
        [[maybe_unused]] int const in_order[] = {
            (plan(item<M>(on_copies_.arguments), item<0>(item<M>(work.across.members).strides), copies_[M]), 0)...};
        if (bytes_ > max_bytes) bytes_ = 0;
    }

    /// That each thread needs.
    index bytes() const { return ceil_divide(bytes_, scratch_alignment) * scratch_alignment; }

    /// Runs `count` columns along axis 0, from the displacement `by`.
    void run(point<Job::rank> by, index count, std::byte* memory, scratch_view const& place,
             column_exit way_out) const {
        thread_local faster_way choice;
        for (; count >= column_copy::columns && bytes_ > 0; count -= column_copy::columns) {
            int const way = choice.next();
            double const start = faster_way::now();
            run(by, column_copy::columns, way == 1 ? memory : nullptr, place, way_out, way == 1 ? on_copies_ : work_);
            if (double const seconds = faster_way::now() - start; seconds > 0) choice.note(way, seconds);
            by[0] += column_copy::columns;
        }
        run(by, count, nullptr, place, way_out, work_);
    }

private:
    template <class Argument>
    void plan([[maybe_unused]] Argument& argument, [[maybe_unused]] index across, [[maybe_unused]] column_copy& copy) {
        if constexpr (can_copy_columns<Argument>) {
            constexpr index size = sizeof(element_at<typename Argument::cursor_type>);
            if (across == 0 || max_of(across, -across) * size >= cache_line_bytes) return;
            copy.is_output = !std::is_const_v<std::remove_pointer_t<typename Argument::cursor_type>>;
            copy.element_bytes = size, copy.across = across, copy.start = bytes_;
            [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
                ((copy.counts[Axis] = item<Axis>(argument.axes.each).hi - item<Axis>(argument.axes.each).lo,
                  copy.strides[Axis] = item<Axis>(argument.axes.each).stride),
                 ...);
                if (!copy.is_output) ((item<Axis>(argument.axes.each).stride = Axis == 0 ? 1 : copy.counts[0]), ...);
            }(std::make_integer_sequence<int, mp::mp_size<decltype(argument.axes)>::value>{});
            bytes_ += copy.counts[0] * copy.counts[1] > max_bytes ? max_bytes + 1 : copy.bytes();
        }
    }

    /// Without `memory`, on the arrays themselves.
    [[gnu::noinline]] void run(point<Job::rank> by, index count, std::byte* memory, scratch_view const& place,
                               column_exit way_out, Job const& job) const {
        for (index x = 0; x < count; ++x, ++by[0]) {
            auto cursor = work_.across.at(by);
            if (memory != nullptr) {
                [[maybe_unused]] int const in_order[] = {(redirect<M>(item<M>(cursor.each), memory, x), 0)...};
            }
            job.run(by, cursor, place, way_out);
        }
    }

    /// Points a cursor to the copy of the column `x`. All are made at the first.
    template <std::size_t N, class Cursor>
    [[gnu::always_inline]] void redirect([[maybe_unused]] Cursor& cursor, [[maybe_unused]] std::byte* memory,
                                         [[maybe_unused]] index x) const {
        if constexpr (can_copy_columns<std::remove_cvref_t<decltype(item<N>(work_.arguments))>>) {
            if (copies_[N].element_bytes == 0) return;
            if (x == 0) copies_[N].take(reinterpret_cast<std::byte const*>(cursor), memory);
            if (!copies_[N].is_output)
                cursor = reinterpret_cast<Cursor>(memory + copies_[N].start + x * copies_[N].column_bytes());
        }
    }

    Job const& work_;
    Job on_copies_;  // With their strides.
    column_copy copies_[sizeof...(M)];
    index bytes_ = 0;
};

}  // namespace isotach::detail
