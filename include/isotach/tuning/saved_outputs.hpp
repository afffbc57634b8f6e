// A copy of the points that a job writes, so that trials of an update in place can be undone.
#pragma once

#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/job.hpp>
#include <isotach/storage/allocator.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A visitor that copies between two strided arrays, whose cursors are at `corner`. Unlike `assignment` it takes its
/// strides as values, so that all layouts and both directions share one kernel.
template <class To, class From, int Rank>
struct strided_copy {
    To to;
    From from;
    point<Rank> to_strides, from_strides, corner;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        point<Rank> const by = point<Rank>{{indices...}} - corner;
        index written = 0;
        index read = 0;
        for (int axis = 0; axis < Rank; ++axis) {
            written += by[axis] * to_strides[axis];
            read += by[axis] * from_strides[axis];
        }
        // An output that was never written need not hold valid `bool`s.
        using word = std::conditional_t<std::is_same_v<element_at<To>, bool>, unsigned char, element_at<To>>;
        *reinterpret_cast<word*>(&*(to + written)) = *reinterpret_cast<word const*>(&*(from + read));
    }
};

template <class Backend, class Job>
class saved_outputs {
public:
    saved_outputs(Backend const& executor, Job const& work) : executor_(executor), work_(work) { copy_all(true); }

    /// The backend may still be at it when this returns.
    void restore() { copy_all(false); }

private:
    void copy_all(bool saves) {
        [&]<int... N>(std::integer_sequence<int, N...>) {
            (copy_output<N>(saves), ...);
        }(std::make_integer_sequence<int, Job::outputs>{});
    }

    template <int N>
    void copy_output(bool saves) {
        box<Job::rank> const points = work_.regions.output(N);
        if (points.empty()) return;
        auto const output = item<N>(work_.arguments.members).moved_by(points.lo - work_.bounds().lo);
        using element = typename decltype(output)::element_type;
        padded_layout const layout(points, sizeof(element), typename Job::memory_space{});
        if (saves)
            copies_[N] = allocator<Backend>::allocate(executor_, layout.bytes, 0, "a copy of an output while tuning",
                                                      work_.site);
        auto* const kept = reinterpret_cast<element*>(copies_[N].data()) + layout.first;
        auto const copy = [&]<class To, class From>(To to, From from, auto to_strides, auto from_strides) {
            for_each_on(executor_, typename Job::domain_type(points),
                        strided_copy<To, From, Job::rank>{to, from, to_strides, from_strides, points.lo}, work_.site);
        };
        if (saves)
            copy(kept, output.cursor, layout.strides, output.stride_values());
        else
            copy(output.cursor, kept, output.stride_values(), layout.strides);
    }

    Backend const& executor_;
    Job const& work_;
    buffer copies_[Job::outputs];
};

}  // namespace isotach::detail
