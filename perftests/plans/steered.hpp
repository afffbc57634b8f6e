// A backend by which one instance of an unchanged model runs its program under plans that were compiled elsewhere.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "harness/array.hpp"
#include "plans/erased.hpp"
#include "plans/library.hpp"

// nvcc's device pass would work out every plan a second time.
#ifndef __CUDA_ARCH__
#include "plans/survey.hpp"
#endif

namespace perftests::plans {

/// Hands the runs of `Program` to a handler, and does all else as the backend does.
template <auto const& Program>
struct steered : backend {
    using allocates_as = backend;
    run_handler const* handler;
};

template <class Job, int... Output>
bound_run erase(Job const& work, std::integer_sequence<int, Output...> /*outputs*/) {
    static_assert(Job::rank <= 3, "the harness's arrays have three dimensions");
    auto const array = []<class Member>(Member const& data) {
        auto const strides = data.stride_values();
        return array_ref<typename Member::element_type>{data.cursor, strides[1], strides[Job::rank - 1]};
    };
    auto const size = [&](int axis) { return axis < Job::rank ? static_cast<int>(work.bounds().size(axis)) : 1; };
    using iso::detail::item;
    return {&work, {size(0), size(1), size(2)}, work.in_place, {array(item<Output>(work.arguments.members))...}};
}

template <template <class> class Problem, auto const& Program>
std::function<void()> steered_step(shape size, run_handler const& handler) {
    auto const state = std::make_shared<Problem<steered<Program>>>(steered<Program>{{}, &handler}, size);
    return [state] { state->step(); };
}

}  // namespace perftests::plans

template <auto const& Program>
struct isotach::backend_traits<perftests::plans::steered<Program>> : backend_traits<perftests::plans::backend> {
    template <class Job>
    static void run(perftests::plans::steered<Program> const& executor, Job const& work) {
        if constexpr (perftests::plans::job_of<Program, Job>) {
#ifndef __CUDA_ARCH__
            static_cast<void>(&perftests::plans::is_surveyed<Job>);
#endif
            (*executor.handler)(perftests::plans::erase(work, std::make_integer_sequence<int, Job::outputs>{}));
        } else {
            backend_traits<perftests::plans::backend>::run(executor, work);
        }
    }
};
