// Handing a checked job to a backend: that of a run, of a reduction or of a column kernel.
#pragma once

#include <isotach/dispatch/optimise.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/kernel/observer.hpp>
#include <isotach/kernel/reduction.hpp>
#include <isotach/kernel/stagewise.hpp>
#include <isotach/storage/allocator.hpp>

namespace isotach::detail {

template <class Backend, class Job>
void execute(Backend const& executor, Job const& work) {
    if constexpr (wrapper<Backend>) {
        backend_traits<Backend>::inspect(executor, work);
        execute(executor.inner(), work);
        wait_on(executor, work.site);
    } else if constexpr (requires { backend_traits<Backend>::run(executor, work); }) {
        with_passes<Backend>(work, [&](auto const& last) { backend_traits<Backend>::run(executor, last); });
    } else {
        check_device_code_for<Backend, typename Job::program>();
        stagewise const stages(work);
        auto const scratch = allocator<Backend>::borrow(executor, stages.scratch_bytes(), work.site);
        stages.run(executor, scratch.data());
        executor.wait();
    }
}

template <class Backend, class Job, class Reduction>
void execute(Backend const& executor, Job const& work, Reduction const& task) {
    if constexpr (wrapper<Backend>) {
        backend_traits<Backend>::inspect(executor, work);
        execute(executor.inner(), work, task);
        wait_on(executor, work.site);
    } else if constexpr (requires { backend_traits<Backend>::reduce(executor, work, task); }) {
        with_passes<Backend>(work, [&](auto const& last) { backend_traits<Backend>::reduce(executor, last, task); });
    } else {
        check_device_code_for<Backend, typename Job::program>();
        stagewise const stages(work);
        auto const scratch = allocator<Backend>::borrow(executor, stages.scratch_bytes(), work.site);
        auto results = stages.compute(executor, scratch.data());
        for_each_on(executor, typename Job::domain_type(task.bins_in(task.bounds())),
                    bin_visitor<Reduction, decltype(results)>{task, {results}}, work.site);
        executor.wait();
    }
}

template <class Backend, class Job>
void execute(Backend const& executor, Job const& work, [[maybe_unused]] column_names const& names, call_site site) {
    if constexpr (wrapper<Backend>) {
        backend_traits<Backend>::wrap_columns(
            executor, work, names, site, [&](auto const& wrapped) { execute(executor.inner(), wrapped, names, site); });
    } else if constexpr (requires { backend_traits<Backend>::run_columns(executor, work, site); }) {
        backend_traits<Backend>::run_columns(executor, work, site);
    } else {
        column_batches const batches(work);
        auto const scratch = allocator<Backend>::borrow(executor, batches.scratch_bytes(), site);
        batches.for_each(scratch.data(), [&](box<1> const& numbers, column_batch<Job> const& batch) {
            for_each_on(executor, domain<dim<'i'>>(numbers), batch, site);
        });
        executor.wait();
    }
}

/// The action of `prepare` that runs the job.
template <class Backend>
struct executing {
    Backend const& executor;

    template <class Describe, class... Work>
    void operator()(Describe const& describe, Work const&... work) const {
        observation seen;
        if (is_observed()) seen.begin(executor, describe());
        execute(executor, work...);
    }
};

}  // namespace isotach::detail
