// `run`, the common layer between a program and any backend. With nothing to write it returns at once. Otherwise it
// checks the arguments, binds them into one composite and hands the job to the backend.
#pragma once

#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/stagewise.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Backend, class Job>
void execute(Backend const& executor, Job const& work) {
    if constexpr (requires { refinements<Backend>::run(executor, work); }) {
        refinements<Backend>::run(executor, work);
    } else {
        stagewise const stages(work);
        typename memory<typename Job::memory_space>::scratch const scratch(stages.scratch_bytes(), work.site);
        stages.run(executor, scratch.data());
        executor.wait();
    }
}

/// A position that is written in a program must fit an `int`, as one that is passed in must.
template <class Captured, class... Dims>
void check_positions(domain<Dims...> const& where, call_site site) {
    constexpr auto read = [] {
        coordinates<extent<sizeof...(Dims)>, sizeof...(Dims)> along;
        for (int n = 0; n < Captured::graph.size; ++n)
            if (auto const& node = Captured::graph.nodes[n]; node.kind == node_kind::position)
                along[static_cast<int>(node.integer_value)].include(reaches_of<Captured>.read[n]);
        return along;
    }();
    (
        [&] {
            if constexpr (constexpr auto reach = read[axis_of<Dims, Dims...>]; reach.any)
                require_cover(position_along<Dims>{}.bounds(), where, reach, {"a position", 0, nullptr}, site);
        }(),
        ...);
}

template <class Typed, class Elements, int... N>
constexpr bool stores_results(std::integer_sequence<int, N...>) {
    return (require_storable<mp::mp_at_c<Elements, N>,
                             holds_reals<typename Typed::template element<Typed::graph.results[N]>>>() &&
            ...);
}

template <class Typed, class Backend, class Loop, int... N, class... Sids>
void check_and_execute(Backend const& executor, Loop const& where, call_site site, std::integer_sequence<int, N...>,
                       Sids&... sids) {
    using captured_type = typename Typed::captured_type;
    constexpr int outputs = Typed::graph.result_count;
    checked_argument<Loop::rank> const checked[] = {
        N < outputs ? check_argument(sids, where, extent<Loop::rank>::of({}), "output", N + 1, site)
                    : check_argument(sids, where, reaches_of<captured_type>.read[greater(N - outputs, 0)], "input",
                                     N + 1 - outputs, site)...};
    check_positions<captured_type>(where, site);
    bool const in_place = check_overlap(checked, outputs, int{sizeof...(N)}, site);

    auto arguments = compose<typename Backend::memory_space>(where, detail::bind(where, sids)...);
    execute(executor, job<Typed, decltype(arguments)>{arguments, in_place, site});
}

/// The first `Outputs` of the SIDs are written. Each condition guards the next, so that a misuse gives one message.
template <auto const& Program, int Outputs, class Backend, class Domain, class... Sids>
void run_sids(Backend const& executor, Domain const& where, call_site site, Sids&&... sids) {
    if constexpr (require_memory<Backend, Sids...>() && require_dimensions<Domain, Sids...>()) {
        using loop = loop_domain<Domain, mp::mp_first<mp::mp_list<Sids...>>>;
        using elements = mp::mp_list<element_at<cursor_of<Sids>>...>;
        constexpr int inputs = int{sizeof...(Sids)} - Outputs;
        constexpr bool callable = takes_arguments<Program, loop, inputs>;
        static_assert(callable,
                      "isotach: the program does not take this number of inputs, or an error above is in its body");
        if constexpr (callable) {
            using program = typed<captured<Program, loop, inputs>, mp::mp_drop_c<elements, Outputs>>;
            constexpr bool matches = program::graph.result_count == Outputs;
            static_assert(matches, "isotach: into(...) needs one output for each result of the program");
            if constexpr (matches)
                if constexpr (stores_results<program, elements>(std::make_integer_sequence<int, Outputs>{}))
                    check_and_execute<program>(executor, as_loop<loop>(where), site,
                                               std::make_integer_sequence<int, sizeof...(Sids)>{}, sids...);
        }
    }
}

}  // namespace detail

/// Writes each result of `Program` to its output, on `where` and nowhere else.
template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
void run(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs, Inputs const&... inputs) {
    if (where.empty()) return;
    if constexpr (detail::require_inputs<Inputs...>())
        outputs.unpack([&](detail::call_site site, auto&... each) {
            detail::run_sids<Program, sizeof...(Outputs)>(executor, where, site, each..., detail::as_sid(inputs)...);
        });
}

}  // namespace isotach
