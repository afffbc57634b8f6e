// The hints that a sweep tries, and the survey of the plans that they give.
#pragma once

#include <isotach/isotach.hpp>
#include <string>
#include <utility>

#include "plans/erased.hpp"

namespace perftests::plans {

namespace iso = isotach;

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif

struct by_default {
    static std::string name() { return "default"; }
    static auto executor(iso::tile_size size) { return iso::hinted(backend{}, size); }
};

/// `Letter` is i, w or s. Without a stage's number, the hint is for all stages.
template <char Letter, int... Stage>
struct forced {
    static std::string name() { return (std::string{Letter} + ... + std::to_string(Stage)); }

    static auto executor(iso::tile_size size) {
        if constexpr (Letter == 'i') {
            return iso::hinted(backend{}, iso::inlined<Stage...>, size);
        } else if constexpr (Letter == 'w') {
            return iso::hinted(backend{}, iso::windowed<Stage...>, size);
        } else {
            return iso::hinted(backend{}, iso::stored<Stage...>, size);
        }
    }
};

template <class Graph>
constexpr int count_stages(Graph const& graph) {
    int count = 0;
    for (int node = 0; node < Graph::size; ++node) count += graph.is_stage(node) ? 1 : 0;
    return count;
}

template <class Graph, class Cuts>
std::string placements(Graph const& graph, Cuts const& cuts) {
    std::string letters;
    for (int node = 0; node < Graph::size; ++node) {
        if (!graph.is_stage(node)) continue;
        letters += cuts.is_stored(node) ? 's' : 'i';
        for (int kernel = 0; kernel < cuts.kernel_count; ++kernel) {
            if (cuts.is_windowed(node, kernel)) letters.back() = 'w';
        }
    }
    return letters;
}

template <class Job, class Hint>
void survey_hint() {
    auto const& cuts = iso::detail::plan_for<decltype(Hint::executor({})), Job>::cuts;
    survey().push_back(
        {Hint::name(), cuts.fingerprint(), placements(Job::program::graph, cuts), cuts.kernel_count, cuts.time});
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

template <class Job, class Hint>
void run_with(void const* job, tile size) {
    iso::detail::execute(Hint::executor({size.columns, size.rows}), *static_cast<Job const*>(job));
}

/// Naming this compiles the hint's kernels for the job, and adds them to the compiled plans.
template <class Job, class Hint>
bool const is_compiled = compiled_plans().emplace(Hint::name(), run_with<Job, Hint>).second;

}  // namespace perftests::plans
