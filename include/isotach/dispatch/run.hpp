// `run`: `prepare` checks a program, a named program or a column kernel, and the backend executes its job.
#pragma once

#include <isotach/dispatch/column.hpp>
#include <isotach/dispatch/execute.hpp>
#include <isotach/dispatch/members.hpp>
#include <isotach/dispatch/named.hpp>
#include <isotach/dispatch/prepare.hpp>

#include <utility>

namespace isotach {
namespace detail {

template <auto const& Program, class Backend, class Domain, class Into, class Action, class Inputs, int... N>
static void prepare_components(Backend const& executor, Domain const& where, Into& outputs, Action const& action,
                               [[maybe_unused]] Inputs const& inputs, std::integer_sequence<int, N...>) {
    prepare<Program>(executor, where, outputs, action, component_among<N>(inputs)...);
}

/// For arguments that have members.
template <auto const& Program, class Backend, class... Dims, class... Outputs, class Action, class... Inputs>
    requires(!has_names<decltype(Program)> && has_members<Program, Outputs..., Inputs...>)
static void prepare(Backend const& executor, domain<Dims...> const& where, into<Outputs...>& outputs,
                    Action const& action, Inputs const&... inputs) {
    using flat = by_members<Program, roles_of<Outputs...>, roles_of<Inputs...>>;
    auto written = components_into(outputs, flat::naming_members(internals_of(outputs).site));
    prepare_components<flat::program>(executor, where, written, action, tuple<Inputs const*...>(&inputs...),
                                      each_component<tuple<Inputs...>>{});
}

}  // namespace detail

/// Writes each result of `Program` to its output, on `where` or the output's own domain, and nowhere else. A column
/// kernel is called once for each column of `where`, and reads and writes its outputs in place.
template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
static void run(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                Inputs const&... inputs) {
    detail::prepare<Program>(executor, where, outputs, detail::executing<Backend>{executor}, inputs...);
}

}  // namespace isotach
