// Column kernels on a GPU: a thread a column, in batches that follow each other on the stream and share their scratch.
// A kernel with many arrays is compiled a second time, for arrays that are laid out alike.
#pragma once

#include <isotach/backend/cuda/points.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/sid/shared_offsets.hpp>

#include <type_traits>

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

    /// The same axis, of which the compiler can see that it is like the others.
    template <class Axis>
    [[gnu::always_inline]] constexpr Axis operator()(Axis axis) const {
        if constexpr (covers<Axis>) axis.lo = lo, axis.stride = stride;
        return axis;
    }
};

template <class Job>
struct job_with_shared_offsets : Job {
    using offsets = shared_offsets<only_axis(0), typename Job::across_type>;
    common_levels levels;

    ISOTACH_HOST_DEVICE void run(point<Job::rank> const& by, auto const&, scratch_view const& place,
                                 column_exit way_out) const {
        Job::run(by, offsets::at(this->across, by), place, way_out, levels);
    }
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
        if (levels.found <= 1 && sharing::offsets::suit(work.across))
            return launch_columns(call, sharing{work, levels});
    }
    launch_columns(call, work);
}

}  // namespace isotach::detail
