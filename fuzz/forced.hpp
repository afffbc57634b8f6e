// Running a program under one of several forced plans, chosen at run time. Hints that give equal plans share kernels.
#pragma once

#include <isotach/dispatch/run.hpp>
#include <isotach/kernel/hinted.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace fuzz {

template <auto... Hints>
struct plan {
    template <class Backend>
    static auto applied_to(Backend const& backend, isotach::tile_size tile) {
        return isotach::hinted(backend, Hints..., tile);
    }
};

template <class... Plans>
struct plan_list {};

struct plan_choice {
    int number = -1;  // Below 0, the backend runs without hints.
    isotach::tile_size tile;
};

/// What the plan turned out to be, for the summary.
struct plan_facts {
    isotach::index kernels = 0, has_windows = 0, differs_from_default = 0;
    isotach::index has_unused = 0, has_uniforms = 0, has_hoisted = 0;
};

template <class Backend, class... Plans>
struct forced : Backend {
    using allocates_as = Backend;
    plan_choice choice;
    plan_facts* facts;
};

/// A backend without a planner stays as it is.
template <class Backend, class... Plans>
auto under(Backend const& backend, plan_list<Plans...>, plan_choice choice, plan_facts& facts) {
    if constexpr (isotach::detail::has_planner<Backend>)
        return forced<Backend, Plans...>{backend, choice, &facts};
    else
        return backend;
}

}  // namespace fuzz

template <class Backend, class... Plans>
struct isotach::backend_traits<fuzz::forced<Backend, Plans...>> : backend_traits<Backend> {
    template <class Job>
    static void run(fuzz::forced<Backend, Plans...> const& executor, Job const& work) {
        run_chosen(executor, work);
    }

    template <class Job, class Reduction>
    static void reduce(fuzz::forced<Backend, Plans...> const& executor, Job const& work, Reduction const& task) {
        run_chosen(executor, work, task);
    }

private:
    /// A reduction has a `task`.
    template <class Job>
    static void run_chosen(fuzz::forced<Backend, Plans...> const& executor, Job const& work, auto const&... task) {
        Backend const& plain = executor;
        if (executor.choice.number < 0) return run_and_note(plain, work, *executor.facts, task...);
        if constexpr (sizeof...(Plans) > 0) {
            detail::mp::mp_with_index<sizeof...(Plans)>(
                static_cast<std::size_t>(executor.choice.number), [&](auto number) {
                    using chosen =
                        detail::mp::mp_at_c<detail::mp::mp_list<Plans...>, first_equal<Job>(decltype(number)::value)>;
                    run_and_note(chosen::applied_to(plain, executor.choice.tile), work, *executor.facts, task...);
                });
        }
    }

    template <class Hinted, class Job>
    static void run_and_note(Hinted const& executor, Job const& work, fuzz::plan_facts& facts, auto const&... task) {
        auto const& fusion = detail::plan_for<Hinted, Job>::fusion;
        facts.kernels = fusion.kernel_count;
        for (int kernel = 0; kernel < fusion.kernel_count; ++kernel)
            for (int node = 0; node < Job::program::graph.size; ++node)
                facts.has_windows |= fusion.is_windowed(node, kernel);
        facts.differs_from_default = fusion.fingerprint() != detail::plan_for<Backend, Job>::fusion.fingerprint();
        facts.has_unused = Job::program::graph.has(detail::node_kind::unused);
        facts.has_uniforms = Job::program::graph.has(detail::node_kind::uniform);
        for (auto const& each : Job::program::graph.nodes) facts.has_hoisted |= each.held_axes != 0;
        detail::execute(executor, work, task...);
    }

    template <class Job, class Plan>
    using planned_as = detail::plan_for<decltype(Plan::applied_to(std::declval<Backend const&>(), {})), Job>;

    template <class Job>
    static constexpr std::size_t first_equal(std::size_t number) {
        std::uint64_t const fingerprints[] = {planned_as<Job, Plans>::fusion.fingerprint()...};
        std::size_t first = 0;
        while (fingerprints[first] != fingerprints[number]) ++first;
        return first;
    }
};
