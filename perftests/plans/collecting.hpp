// A backend that never runs. A step that is instantiated with it compiles the timed program under each of some hints,
// for the very job that the model makes, and compiles no other kernel.
#pragma once

#include "plans/erased.hpp"
#include "plans/hints.hpp"
#include "plans/library.hpp"

namespace perftests::plans {

template <auto const& Program, class... Hints>
struct collecting {
    using memory_space = backend::memory_space;
    void for_each(auto const& /*where*/, auto const& /*visit*/) const {}
    void wait() const {}
};

template <class Job, class Hint>
void run_with(void const* job, tile size) {
    iso::detail::execute(Hint::executor({size.width, size.rows}), *static_cast<Job const*>(job));
}

/// Naming this adds the hint's kernels to the compiled plans.
template <class Job, class Hint>
bool const is_compiled = compiled_plans().emplace(Hint::name(), run_with<Job, Hint>).second;

/// Instantiate this explicitly.
template <template <class> class Problem, auto const& Program, class... Hints>
void compile_plans(Problem<collecting<Program, Hints...>>& state) {
    state.step();
}

}  // namespace perftests::plans

template <auto const& Program, class... Hints>
struct isotach::backend_traits<perftests::plans::collecting<Program, Hints...>> {
    using machine = backend_traits<perftests::plans::backend>::machine;  // So that it gets the job after the passes.

    template <class Job>
    static void run(perftests::plans::collecting<Program, Hints...> const& /*executor*/, Job const& /*work*/) {
        if constexpr (perftests::plans::job_of<Program, Job>) {
            (static_cast<void>(&perftests::plans::is_compiled<Job, Hints>), ...);
        }
    }
};
