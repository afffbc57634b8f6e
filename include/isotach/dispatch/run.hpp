// `run`: `prepare` checks a program, a named program or a column kernel, and the backend executes its job.
#pragma once

#include <isotach/dispatch/column.hpp>
#include <isotach/dispatch/execute.hpp>
#include <isotach/dispatch/named.hpp>
#include <isotach/dispatch/prepare.hpp>

namespace isotach {

/// Writes each result of `Program` to its output, on `where` or the output's own domain, and nowhere else. A column
/// kernel is called once for each column of `where`, and reads and writes its outputs in place.
template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
static void run(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                Inputs const&... inputs) {
    detail::prepare<Program>(executor, where, outputs, detail::executing<Backend>{executor}, inputs...);
}

}  // namespace isotach
