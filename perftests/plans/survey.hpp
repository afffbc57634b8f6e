// The plan that each hint gives a job. No kernel is compiled.
#pragma once

#include <array>
#include <isotach/explain/explain.hpp>
#include <utility>

#include "plans/erased.hpp"
#include "plans/hints.hpp"

namespace perftests::plans {

template <class Graph>
constexpr int count_stages(Graph const& graph) {
    int count = 0;
    for (int node = 0; node < Graph::size; ++node) count += graph.is_stage(node) ? 1 : 0;
    return count;
}

template <class Job, class Hint>
void survey_hint() {
    using program_plan = iso::detail::plan_for<decltype(Hint::executor({})), Job>;
    iso::detail::plan_account account;
    iso::detail::accountant const books(Job::program::graph, program_plan::reach, program_plan::request, account);
    books.add_program(std::array<char const*, Job::program::graph.arguments + 1>{}.data());
    books.add_kernels(program_plan::fusion, program_plan::launches);

    surveyed_plan found{Hint::name(),
                        program_plan::fusion.fingerprint(),
                        iso::detail::placements(iso::explanation(account)),
                        program_plan::fusion.time,
                        {}};
    for (auto const& kernel : account.kernels) found.kernels.push_back({kernel.bytes, kernel.arithmetic});
    survey().push_back(found);
}

template <class Job, int... Stage>
void survey_placements() {
    survey_hint<Job, forced<'s', Stage...>>();
    survey_hint<Job, forced<'i', Stage...>>();
    survey_hint<Job, forced<'w', Stage...>>();
}

template <class Job, int... Stage>
bool survey_all(std::integer_sequence<int, Stage...> /*stages*/) {
    survey_hint<Job, by_default>();
    survey_placements<Job>();
    (survey_placements<Job, Stage>(), ...);
    return true;
}

/// Naming this adds the job's plans to the survey.
template <class Job>
bool const is_surveyed = survey_all<Job>(std::make_integer_sequence<int, count_stages(Job::program::graph)>{});

}  // namespace perftests::plans
