// `reverse_steps` on many ranks; see docs/guides/derivatives.md. Include it before a model's templates.
#pragma once

#include <isotach/derivative/steps.hpp>
#include <isotach/distributed/distributed.hpp>
#include <isotach/panels/taped.hpp>

#include <utility>

namespace isotach {
namespace detail {

class ranks_of_tape : public tape_ranks {
public:
    ranks_of_tape(ownership const& owners, call_site site) : owners_(owners), site_(site) {}

    axis_set repeated_axes(char const* const* dimensions) const override { return owners_.repeated_axes(dimensions); }

    std::int64_t least(std::function<std::int64_t()> const& find) const override {
        std::int64_t found = together(owners_.ranks.comm(), find, site_);
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT64_T, MPI_MIN, owners_.ranks.comm()), site_);
        return found;
    }

    bool serves(void const* owners) const override { return owners == &owners_; }

private:
    ownership const& owners_;
    call_site site_;
};

template <class Backend, class Where>
void require_taped_ranks(tape<Backend> const& written, Where const& where, call_site site) {
    if (ownership const* const owners = internals_of(where).get(); !written.ranks.serves(owners))
        refuse(site,
               "a step that is reversed takes only the decomposition that reverse_steps is given after its backend");
}

/// `Program` takes the components.
template <auto const& Program, class Backend, class Where, class... Outputs, class... Inputs>
static void record_on_ranks(tape<Backend>& written, Where const& where, call_site site,
                            tuple<Outputs*...> const& outputs, Inputs const&... inputs) {
    auto const record = [&](auto&&... own) {
        record_program<Program, false>(written, where, site, tuple{&own...},
                                       typename real_arrays_among<Inputs...>::type{}, inputs...);
    };
    outputs.unpack([&](Outputs*... each) { record(own_part(*internals_of(where), *each)...); });
}

}  // namespace detail

template <auto const& Program, class Backend, detail::distributed_domain Where, class... Outputs, class... Inputs>
static void run(detail::taping<Backend> const& executor, Where const& where, into<Outputs...> outputs,
                Inputs&&... inputs) {
    if constexpr (detail::require_taped_run<Program, Outputs...>()) {
        auto const record = [&] < auto const & Flat > (detail::held_constant<Flat>, detail::call_site site,
                                                       auto const& written, auto&... read) {
            detail::require_taped_ranks(*executor.written, where, site);
            detail::record_on_ranks<Flat>(*executor.written, where, site, written, read...);
            detail::run_distributed<Flat>(executor.written->executor, where, site, written, read...);
        };
        executor.written->perform([&] { detail::with_components<Program>(record, outputs, inputs...); });
    }
}

template <class Backend, class Domain, class First, class... Rest>
void fill_halo(detail::taping<Backend> const& executor, decomposition<Domain> const& where, First first, Rest... rest) {
    if constexpr (detail::is_halo_group<First>) {
        detail::require_taped_ranks(*executor.written, where, detail::internals_of(first.fields).site);
        executor.written->perform([&] {
            detail::axis_set const wrapped = detail::internals_of(where)->periodic;
            detail::record_fill(*executor.written, where, wrapped, first);
            (detail::record_fill(*executor.written, where, wrapped, rest), ...);
            isotach::fill_halo(executor.written->executor, where, std::move(first), std::move(rest)...);
        });
    } else {
        isotach::fill_halo(executor, where, isotach::halo(std::move(first), rest...));
    }
}

template <class Backend, class Domain, class... Dims, class... Groups>
void fill_halo(detail::taping<Backend> const& executor, decomposition<Domain> const& where, panels<Dims...> links,
               Groups... groups) {
    [&](auto first, auto... rest) {
        detail::require_taped_ranks(*executor.written, where, detail::internals_of(first.fields).site);
        detail::fill_panels_on_tape(*executor.written, where, links, std::move(first), std::move(rest)...);
    }(detail::as_panel_group(std::move(groups))...);
}

/// As on one rank, for a step that uses `parts`. Each rank has its own state, and the window's memory for it.
template <backend Backend, detail::distribution Parts, class State, class Step, class Seed, class... Constants>
reversal reverse_steps(Backend const& executor, Parts const& parts, time_window const& steps, State& state,
                       into<State&> gradient, Step const& step, Seed const& seed, Constants const&... constants) {
    detail::ranks_of_tape const ranks(*detail::internals_of(parts), detail::internals_of(gradient).site);
    return detail::reverse_window(executor, ranks, steps, state, gradient, step, seed, constants...);
}

}  // namespace isotach
