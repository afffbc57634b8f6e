// The run of an adjoint: it works out the regions of the run that it reverses, and runs the adjoint's graph on them.
#pragma once

#include <isotach/derivative/gradients.hpp>
#include <isotach/derivative/interior.hpp>

#include <type_traits>

namespace isotach::detail {

template <class Seed>
using seed_behind = input_sid<std::remove_cvref_t<decltype(without_place(std::declval<Seed const&>()))>>;

/// All are taken apart into components. `Program` takes `Inputs`, and `Wanted` has the input of each output.
template <auto const& Program, class Loop, class Domain, class Outputs, class Wanted, class Inputs, class Seeds,
          class Results = first_ints<mp::mp_size<Seeds>::value>>
class adjoint_run;

template <auto const& Program, class Loop, class Domain, class... Outputs, int... Wanted, class... Inputs,
          class... Seeds, int... Result>
class adjoint_run<Program, Loop, Domain, mp::mp_list<Outputs...>, int_list<Wanted...>, mp::mp_list<Inputs...>,
                  mp::mp_list<Seeds...>, int_list<Result...>> {
    using program = after_merge<captured_graph<Program, Loop, sizeof...(Inputs)>>;
    using typed = typed_graph<program, mp::mp_list<element_at<cursor_of<Inputs const>>...>>;

    /// A seed stands for an output with its dimensions, and a plain number for one with all.
    template <class Seed, int N, class Sid = seed_behind<Seed>>
    static constexpr axis_set constant_axes =
        addressable<cursor_of<Sid const>> ? constant_axes_of<typed, N, Domain, Sid const, Inputs...>() : 0;
    static constexpr axis_set seed_axes =
        ((axes_in<Loop, own_domain<Seeds>> | (is_placed<Seeds> ? has_own_domains : 0) | constant_axes<Seeds, Result>) |
         ...);

    using layout =
        adjoint_layout<typed, mp::mp_list<element_at<cursor_of<seed_behind<Seeds> const>>...>, seed_axes, Wanted...>;

    template <int N, class Seed>
    static box<Loop::rank> box_of([[maybe_unused]] Seed const& seed, box<Loop::rank> points) {
        if constexpr (is_placed<Seed>) {
            static_assert(has_dimensions_within<decltype(seed.where), Loop>,
                          "isotach: a seed's own domain has a dimension that the run's domain lacks");
            points = overlaid<Loop>(points, seed.where);
        }
        return at_first_index(points, constant_axes<Seed, N>);
    }

    template <class Graph, class... Written, class... Read>
    static void run_graph(auto const& executor, Domain const& where, call_site site, char const* spelling,
                          auto const& action, tuple<Written*...> const& written, Read const&... read) {
        using checked = preparer<typed_graph<Graph, mp::mp_list<element_at<cursor_of<Read const>>...>>, Loop,
                                 mp::mp_list<Written...>, mp::mp_list<Read...>>;
        written.unpack(
            [&](Written*... each) { checked::prepare(executor, where, site, spelling, action, *each..., read...); });
    }

    /// The outputs that are added to are inputs too.
    template <class Read>
    static void with_old_outputs(Read const& read) {
        read();
    }

    template <class Read, class Target, class... Later>
    static void with_old_outputs(Read const& read, Target const& target, Later const&... later) {
        if constexpr (Target::reads_output)
            with_old_outputs([&](auto const&... old) { read(target.output(), old...); }, later...);
        else
            with_old_outputs(read, later...);
    }

public:
    template <class Backend, class Action>
    static void prepare(Backend const& executor, Domain const& given, call_site site, char const* spelling,
                        Action const& action, Outputs&... outputs, Inputs const&... inputs, Seeds const&... seeds) {
        Loop where = as_loop<Loop>(given);
        box<Loop::rank> const whole = as_loop<Loop>(given.whole()).box;
        box<Loop::rank> const boxes[] = {box_of<Result>(seeds, where.box)...};
        where.box = {};
        for (box<Loop::rank> const& each : boxes) where.box.extend(each);

        auto const start = [&]<class... Targets>(auto const& regions, Targets&&... targets) {
            using graph = adjoint_graph<layout, 0, typename Targets::wanted...>;
            using unmasked = adjoint_graph<layout, layout::open_axes, typename Targets::wanted...>;
            given_spans<layout> const table(graph::graph, regions, whole);
            auto const write = [&](auto&&... written) {
                with_old_outputs(
                    [&](auto const&... old) {
                        run_graph<after_prune<graph>>(
                            executor, given, site, spelling,
                            split_at_rim<unmasked, layout::open_axes, Backend, Action>{executor, action},
                            tuple{&written...}, inputs..., as_sid(without_place(seeds))..., old...,
                            span_table{{0}, table.spans});
                    },
                    targets...);
            };
            if (!where.empty()) write(targets.written()...);
            if constexpr (std::is_same_v<Action, executing<Backend>>) (targets.finish(executor, site), ...);
        };
        with_regions<program, seed_axes>(
            where, whole, boxes, site,
            [&](auto const& regions) {
                start(regions, gradient_target<layout, Domain, Backend, Wanted, Outputs>(
                                   executor, outputs, regions.needed(Wanted), site)...);
            },
            inputs...);
    }
};

}  // namespace isotach::detail
