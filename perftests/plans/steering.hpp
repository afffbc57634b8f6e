// Two backends by which one instance of an unchanged model runs its program under many plans, each compiled apart.
// A problem is a class template on the backend, with a constructor from a backend and a shape, and `step()`.
#pragma once

#include <functional>
#include <isotach/isotach.hpp>
#include <memory>
#include <utility>

#include "harness/array.hpp"
#include "plans/erased.hpp"
#include "plans/hints.hpp"

namespace perftests::plans {

template <auto const& Program, class Captured>
inline constexpr bool captures = false;

template <auto const& Program, class Domain, int Arguments>
inline constexpr bool captures<Program, iso::detail::captured<Program, Domain, Arguments>> = true;

template <auto const& Program, class Job>
concept job_of = captures<Program, typename Job::program::captured_type>;

/// Hands the runs of `Program` to a handler, and does all else as the backend does.
template <auto const& Program>
struct steered : backend {
    using allocates_as = backend;
    run_handler const* handler;
};

/// It never runs. A step that is instantiated with it compiles `Program` under each hint, and no other kernel.
template <auto const& Program, class... Hints>
struct collecting {
    using memory_space = backend::memory_space;
    void for_each(auto const& /*where*/, auto const& /*visit*/) const {}
    void wait() const {}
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

/// Instantiate this explicitly.
template <template <class> class Problem, auto const& Program, class... Hints>
void compile_plans(Problem<collecting<Program, Hints...>>& state) {
    state.step();
}

}  // namespace perftests::plans

template <auto const& Program>
struct isotach::detail::refinements<perftests::plans::steered<Program>> : refinements<perftests::plans::backend> {
    template <class Job>
    static void run(perftests::plans::steered<Program> const& executor, Job const& work) {
        if constexpr (perftests::plans::job_of<Program, Job>) {
            static_cast<void>(&perftests::plans::is_surveyed<Job>);
            (*executor.handler)(perftests::plans::erase(work, std::make_integer_sequence<int, Job::outputs>{}));
        } else {
            refinements<perftests::plans::backend>::run(executor, work);
        }
    }
};

template <auto const& Program, class... Hints>
struct isotach::detail::refinements<perftests::plans::collecting<Program, Hints...>> {
    template <class Job>
    static void run(perftests::plans::collecting<Program, Hints...> const& /*executor*/, Job const& /*work*/) {
        if constexpr (perftests::plans::job_of<Program, Job>) {
            (static_cast<void>(&perftests::plans::is_compiled<Job, Hints>), ...);
        }
    }
};
