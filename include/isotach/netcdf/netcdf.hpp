// `save` and `load`: fields and bundles in NetCDF files; see docs/guides/saving.md. It needs the NetCDF C library, so
// isotach.hpp leaves it out.
#pragma once

#include <isotach/dispatch/into.hpp>
#include <isotach/netcdf/steps.hpp>

#include <filesystem>
#include <memory>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail::netcdf {

template <bool Loads, class Backend, class Parts, class State>
void keep(Backend const& executor, Parts const& parts, std::filesystem::path const& path, State& given,
          call_site site) {
    file_call const call{Loads ? "load" : "save", path, site};
    constexpr bool has_team = requires { team_of<Parts>::make(parts, call); };
    static_assert(has_team,
                  "isotach: before the path goes a domain, or a decomposition, which needs <isotach/netcdf/ranks.hpp>");
    if constexpr (has_team) {
        auto const team = team_of<Parts>::make(parts, call);
        kept_state state;
        std::unique_ptr<host_access> host;
        team.all([&] {
            state = list_members<typename Backend::memory_space, Loads>(given);
            host = std::make_unique<host_access>(executor, state, site);
        });
        (Loads ? load_state : save_state)(team, state, *host);
    }
}

}  // namespace detail::netcdf

/// Replaces the file at `path` in one step. It has finished when it returns.
template <backend Backend, class State>
void save(Backend const& executor, std::filesystem::path const& path, State const& state,
          detail::call_site site = detail::call_site::here()) {
    detail::netcdf::keep<false>(executor, domain<>{}, path, state, site);
}

/// All ranks of a decomposition save one file. A plain domain stands for one rank.
template <backend Backend, class Parts, class State>
    requires(!std::is_convertible_v<Parts const&, std::filesystem::path>)
void save(Backend const& executor, Parts const& parts, std::filesystem::path const& path, State const& state,
          detail::call_site site = detail::call_site::here()) {
    detail::netcdf::keep<false>(executor, parts, path, state, site);
}

/// Fills fields that have the file's types and bounds.
template <backend Backend, class Parts, class... States>
void load(Backend const& executor, Parts const& parts, std::filesystem::path const& path, into<States...> state) {
    static_assert(sizeof...(States) == 1,
                  "isotach: a file is loaded into one field or bundle; put several fields into a bundle");
    auto& outputs = detail::internals_of(state);
    detail::netcdf::keep<true>(executor, parts, path, outputs.template output<0>(), outputs.site);
}

template <backend Backend, class... States>
void load(Backend const& executor, std::filesystem::path const& path, into<States...> state) {
    isotach::load(executor, domain<>{}, path, std::move(state));
}

}  // namespace isotach
