// The run of an adjoint: it works out the regions of the run that it reverses, and runs the adjoint's graph on them.
#pragma once

#include <isotach/derivative/interior.hpp>
#include <isotach/derivative/table_gradient.hpp>

#include <type_traits>

namespace isotach::detail {

template <class Seed>
using seed_behind = input_sid<std::remove_cvref_t<decltype(without_place(std::declval<Seed const&>()))>>;

/// The items of several tuples, as one.
template <class... Tuples>
auto joined_items(Tuples const&... each) {
    tuple<Tuples...> const all(each...);
    return [&]<int... N>(int_list<N...>) {
        return tuple<component_type<decltype(all), N>...>(component<N>(all)...);
    }(each_component<decltype(all)>{});
}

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

    template <int N, class Seed, class Sid = seed_behind<Seed>>
    static constexpr bool fits_location() {
        if constexpr (on_mesh<Loop>) {
            using locations = typename mesh_in<Loop>::locations;
            constexpr int written = max_of(location_among<locations, own_domain<Seed>>, 0);
            return require_location<program::graph.nodes[program::graph.results[N]].location,
                                    addressable<cursor_of<Sid const>> ? location_among<locations, bounds_of<Sid const>>
                                                                      : written,
                                    written, bounds_of<Sid const>::template has<slot_dimension>>();
        } else {
            return true;
        }
    }

    /// Each output has a target, or one for each of its slots.
    struct target_list {
        node_list<sizeof...(Wanted) * (on_mesh<Loop> ? max_slots : 1)> output, slot;
    };
    static constexpr int wanted_inputs[sizeof...(Wanted)] = {Wanted...};
    static constexpr target_list targets = [] {
        constexpr bool is_table[] = {is_lookup_input<type_at<mp::mp_list<Inputs...>, Wanted>>...};
        target_list all;
        for (int n = 0; n < int{sizeof...(Wanted)}; ++n) {
            interval<int> const slots = is_table[n] ? interval<int>{0, 1} : layout::slots_of(wanted_inputs[n]);
            for (int slot = slots.lo; slot < slots.hi; ++slot) all.output.add(n), all.slot.add(slot);
        }
        return all;
    }();

    template <int N, class Backend, class Regions>
    static auto make_target(Backend const& executor, tuple<Outputs*...> const& outputs,
                            tuple<Inputs const*...> const& inputs, Regions const& regions, call_site site) {
        constexpr int argument = wanted_inputs[targets.output[N]];
        using output = type_at<mp::mp_list<Outputs...>, targets.output[N]>;
        using input = type_at<mp::mp_list<Inputs...>, argument>;
        using target =
            std::conditional_t<is_lookup_input<input>, table_target<layout, Domain, Backend, argument, output, input>,
                               gradient_target<layout, Domain, Backend, argument, targets.slot[N], output>>;
        require_plain_weights<!is_lookup_input<input> || !node_at<program, argument>.has_slots>();
        return target(executor, *item<targets.output[N]>(outputs), *item<argument>(inputs), regions, site);
    }

    /// The three arguments of the transpose of the connectivity `N`, if `Graph` reads them. `fits` learns whether it
    /// fits its width.
    template <class Graph, int N, class Backend>
    static auto transpose(Backend const& executor, tuple<Inputs const*...> const& inputs,
                          scalar<weak_value<int>>& degree, bool& fits, call_site site) {
        constexpr int table = tables_in<Loop>[N], width = transposition<Loop, table>::width;
        auto const& made = item<table>(inputs)->template transposed<width>(
            executor, reaches_of<Graph>.is_read(Graph::first_transpose + 3 * N), site);
        degree = as_sid(made.degree), fits &= made.degree <= width;
        return tuple{&made.targets, &made.links, &std::as_const(degree)};
    }

    template <class Graph, class... Written, int... Out, class... Read, int... In>
    static void run_checked(auto const& executor, Domain const& where, call_site site, char const* spelling,
                            auto const& action, tuple<Written*...> const& written, int_list<Out...>,
                            tuple<Read const*...> const& read, int_list<In...>) {
        using checked = preparer<typed_graph<Graph, mp::mp_list<element_at<cursor_of<Read const>>...>>, Loop,
                                 mp::mp_list<Written...>, mp::mp_list<Read...>>;
        checked::prepare(executor, where, site, spelling, action, *item<Out>(written)..., *item<In>(read)...);
    }

    template <class... Gradients, int... Table, class Backend, class Action, class Regions, class... Written,
              class Read>
    static void run_graph(mp::mp_list<Gradients...>, int_list<Table...>, Backend const& executor, Domain const& where,
                          call_site site, char const* spelling, Action const& action, Regions const& regions,
                          tuple<Written*...> const& written, [[maybe_unused]] tuple<Inputs const*...> const& inputs,
                          Read const& others) {
        using graph = adjoint_graph<layout, false, Gradients...>;
        given_spans<layout> const spans(graph::graph, regions, as_loop<Loop>(where.whole()).box);
        span_table const last{{0}, spans.spans};
        [[maybe_unused]] scalar<weak_value<int>> degrees[sizeof...(Table) + 1]{};
        bool fits = true;
        auto const read = joined_items(
            inputs, others, transpose<graph, Table>(executor, inputs, degrees[Table], fits, site)..., tuple{&last});
        split_at_rim<adjoint_graph<layout, true, Gradients...>, layout::open_axes, Backend, Action> const split{
            executor, action, fits};
        run_checked<after_prune<graph>>(executor, where, site, spelling, split, written,
                                        first_ints<sizeof...(Written)>{}, read, each_component<decltype(read)>{});
    }

public:
    template <class Backend, class Action>
    static void prepare(Backend const& executor, Domain const& given, call_site site, char const* spelling,
                        Action const& action, Outputs&... outputs, Inputs const&... inputs, Seeds const&... seeds) {
        if constexpr (requires { typename Action::takes_reversed_run; }) action.template note_program<program>();
        Loop where = as_loop<Loop>(given);
        box<Loop::rank> const boxes[] = {box_of<Result>(seeds, where.box)...};
        where.box = {};
        for (box<Loop::rank> const& each : boxes) where.box.extend(each);

        tuple<Inputs const*...> const all_inputs(&inputs...);
        auto const write = [&]<class... Targets>(auto const& regions, Targets&&... each) {
            using wanted = mp::mp_append<typename Targets::wanted...>;
            auto const start = [&](auto const&... seed) {
                if constexpr (!mp::mp_empty<wanted>::value)
                    run_graph(wanted{}, first_ints<tables_in<Loop>.count>{}, executor, given, site, spelling, action,
                              regions, joined_items(each.outputs()...), all_inputs,
                              joined_items(tuple{&seed...}, each.old_outputs()...));
            };
            if (!where.empty()) start(as_sid(without_place(seeds))...);
            if constexpr (std::is_same_v<Action, executing<Backend>>) (each.finish(executor, site), ...);
        };
        auto const reverse = [&]<class Regions>(Regions const& regions) {
            if constexpr (requires { typename Action::takes_reversed_run; }) {
                auto const read = compose<typename Backend::memory_space>(where, detail::bind(where, inputs)...);
                if (!where.empty())
                    action(0, job<typed, std::remove_const_t<decltype(read)>, Regions>{read, regions, false, site});
            } else {
                [&]<int... N>(int_list<N...>) {
                    write(regions,
                          make_target<N>(executor, tuple<Outputs*...>(&outputs...), all_inputs, regions, site)...);
                }(first_ints<targets.output.count>{});
            }
        };
        if constexpr ((fits_location<Result, Seeds>() && ...) &&
                      require_plain_weights<!layout::has_piece_along_slots>())
            with_regions<program, seed_axes>(where, as_loop<Loop>(given.whole()).box, boxes, site, reverse, inputs...);
    }
};

}  // namespace isotach::detail
