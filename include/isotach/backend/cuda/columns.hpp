// Column kernels on a GPU: a thread a column, in batches that follow each other on the stream and share their scratch.
// A kernel with many arrays is compiled a second time, for arrays that are laid out alike.
#pragma once

#include <isotach/backend/cuda/points.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/kernel/guard.hpp>
#include <isotach/sid/shared_offsets.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// With fewer, their addresses stay in registers.
inline constexpr int min_sharing_arrays = 16;

/// What the arrays with levels have in common along those.
struct common_levels {
    int lo = 0;
    index stride = 0;
    int found = 0;  // More than 1 if they differ.

    template <class Axis>
    static constexpr bool covers = Axis::holds_levels && std::is_same_v<decltype(Axis::stride), index>;

    void note(auto const& /*scratch*/) {}

    template <class Cursor, class... Axes>
    void note(column_field<Cursor, Axes...> const& argument) {
        [[maybe_unused]] auto const along = [&]<class Axis>([[maybe_unused]] Axis const& axis) {
            if constexpr (covers<Axis>) {
                found += int{found == 0 || lo != axis.lo || stride != axis.stride};
                lo = axis.lo, stride = axis.stride;
            }
        };
        argument.axes.each.unpack([&](Axes const&... each) { (along(each), ...); });
    }
};

/// The levels of an array in blocks. The column's block is added at each access: the compiler would otherwise keep an
/// address for every array, and run out of registers.
template <class Axis, int Rank>
struct levels_in_block : Axis {
    short_point<Rank> strides, column;

    [[gnu::always_inline]] ISOTACH_HOST_DEVICE index distance_to(index n) const {
        index distance = Axis::distance_to(n);
        for (int axis = 1; axis < Rank; ++axis) {
            std::uint32_t along = column[axis];
#ifdef __CUDA_ARCH__
            asm("" : "+r"(along) : "l"(n));
#endif
            distance += index{strides[axis]} * along;
        }
        return distance;
    }
};

template <class Argument>
inline constexpr bool has_common_levels = false;
template <class Cursor, class... Axes>
inline constexpr bool has_common_levels<column_field<Cursor, Axes...>> = (common_levels::covers<Axes> || ...);

template <class Job>
struct job_with_shared_offsets : Job {
    using offsets = shared_offsets<only_axis(0), typename Job::across_type>;
    static constexpr int rank = Job::rank;
    common_levels levels;

    ISOTACH_HOST_DEVICE void run(point<rank> const& by, auto const&, scratch_view const& place,
                                 column_exit way_out) const {
        Job::run(by, column_at(by, std::make_index_sequence<Job::across_type::size>{}), place, way_out,
                 restating<0>{*this, by});
    }

private:
    /// Whether an argument's cursor stays in the first block.
    template <std::size_t N>
    static constexpr bool adds_block =
        rank > 1 && offsets::template takes_part<N>&& has_common_levels<type_at<decltype(Job::arguments), N>>;

    template <std::size_t... N>
    [[gnu::always_inline]] constexpr auto column_at(point<rank> const& by, std::index_sequence<N...>) const {
        auto const own = offsets::at(this->across, by);
        auto const first = offsets::at(this->across, point<rank>{{by[0]}});
        return typename Job::across_type::cursor_type{{item<N>(adds_block<N> ? first.each : own.each)...}};
    }

    /// Gives axes of which the compiler can see that they are alike.
    template <std::size_t N>
    struct restating {
        job_with_shared_offsets const& job;
        point<rank> by;

        template <std::size_t Argument>
        [[gnu::always_inline]] constexpr restating<Argument> of_argument() const {
            return {job, by};
        }

        template <class Axis>
        [[gnu::always_inline]] constexpr auto operator()(Axis axis) const {
            if constexpr (common_levels::covers<Axis>) axis.lo = job.levels.lo, axis.stride = job.levels.stride;
            if constexpr (common_levels::covers<Axis> && adds_block<N>)
                return levels_in_block<Axis, rank>{axis, shortened(item<N>(job.across.members).stride_values()),
                                                   shortened(by)};
            else
                return axis;
        }
    };
};

template <class Job>
void launch_columns(gpu_call const& call, Job const& work) {
    column_batches const batches(work);
    auto const scratch = call.borrow(batches.scratch_bytes());
    batches.for_each(scratch.data(), [&](box<1> const& numbers, column_batch<Job> const& batch) {
        launch_points(call, numbers, batch);
    });
}

template <class Job>
void run_columns_on_gpu(gpu_call const& call, Job const& work) {
    if constexpr (!Job::is_watched && Job::across_type::arrays >= min_sharing_arrays) {
        using sharing = job_with_shared_offsets<Job>;
        common_levels levels;
        work.arguments.unpack(
            [&](auto const&... each) { [[maybe_unused]] int const in_order[] = {(levels.note(each), 0)...}; });
        if (levels.found <= 1 && work.columns().volume() < 0x1p32 && sharing::offsets::suit(work.across))
            return launch_columns(call, sharing{work, levels});
    }
    launch_columns(call, work);
}

}  // namespace isotach::detail
