// The common layer of reductions and prefixes: it matches operations to a program's results, checks the arguments and
// hands the backend a job without outputs and the reduction that takes its results.
#pragma once

#include <isotach/core/type_at.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/kernel/reduction.hpp>

#include <boost/mp11/algorithm.hpp>

#include <limits>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Operations, after the fields that a run writes its first results to. `Ops` is one or a tuple, as the result is.
template <class Ops, class... Fields>
struct reducing_ops {
    using shape = Ops;
    using list = std::conditional_t<is_tuple<Ops>, Ops, tuple<Ops>>;
    using field_types = mp::mp_list<Fields...>;
    static constexpr int stored = sizeof...(Fields);

    list each;
    tuple<Fields*...> fields{};
};

/// The operations take the program's results after the `Stored` in turn, or else each takes all of those.
template <class TypedGraph, int Stored, class... Ops>
constexpr bool require_ops(tuple<Ops...> const*) {
    constexpr int results = TypedGraph::graph.result_count - Stored;
    constexpr bool valid = (Ops::width + ...) == results || ((Ops::width == results) && ...);
    static_assert(valid,
                  "isotach: give an operation for each result of the program that goes to no field, as in "
                  "tuple(op::min, op::sum) or into(q, op::sum)");
    return valid;
}

template <class TypedGraph, int First, class Op, class Reduced, int... N>
constexpr auto wire_reducer(Op const& given, Reduced const& reduced, std::integer_sequence<int, N...>) {
    auto const made =
        reducer_for<element_of<typename TypedGraph::template element<TypedGraph::graph.results[First + N]>>...>(
            given, reduced);
    return wired<std::remove_const_t<decltype(made)>, First, Op::width>{made};
}

template <class TypedGraph, int Stored, class Reduced, class... Ops>
constexpr auto make_reducers(tuple<Ops...> const& ops, Reduced const& reduced) {
    return [&]<int... R>(std::integer_sequence<int, R...> numbers) {
        constexpr int results = TypedGraph::graph.result_count - Stored;
        constexpr auto first = [](int n) { return Stored + (0 + ... + (R < n ? Ops::width : 0)) % results; };
        return [&]<class... Wired>(Wired const&... each) {
            return reducer_list<decltype(numbers), Wired...>{{each...}};
        }(wire_reducer<TypedGraph, first(R)>(item<R>(ops), reduced, std::make_integer_sequence<int, Ops::width>{})...);
    }(std::make_integer_sequence<int, sizeof...(Ops)>{});
}

template <class Op>
inline constexpr bool keeps_order = false;
template <auto const& Combine, class State>
inline constexpr bool keeps_order<users_op<Combine, State>> = true;
template <class... Ops>
inline constexpr bool keeps_order<tuple<Ops...>> = (keeps_order<Ops> || ...);
template <class Ops, class... Fields>
inline constexpr bool keeps_order<reducing_ops<Ops, Fields...>> = keeps_order<Ops>;

/// Reduces `Program`'s results over the dimensions of `Reduced`, which are some of `Domain`'s in their order.
template <class Source, auto const& Program, class Domain, class Reduced, class Ops, class... Inputs>
struct reducer_dispatch {
    using choices = loops<Domain, Inputs...>;
    using by_layout = typename choices::template order<Inputs const..., scalar<int>>;
    /// Loops follow the inputs' memory, unless that would take points in another order than an operation needs.
    using loop = typename choices::template in_order<
        std::conditional_t<!keeps_order<Ops> || std::is_same_v<mp::mp_set_intersection<by_layout, Reduced>, Reduced>,
                           by_layout, loop_domain<Domain, scalar<int>>>>;

    static constexpr auto reducers(Ops const& ops, Domain const& where) {
        return make_reducers<typed_program<Program, loop, Inputs...>, Ops::stored>(
            ops.each, Reduced(overlaid<Reduced>({}, where)));
    }

    /// Calls `action(describe, job, reduction)`, unless there are no points. `crosses` says that a device writes the
    /// outputs into the host's memory.
    template <yield Yield, class Backend, class Action, class Reducers, class... Fields, class... Outputs>
    static void prepare(Backend const& executor, Domain const& given, call_site site, Action const& action,
                        Reducers const& all, tuple<Fields*...> const& fields, tuple<Outputs*...> const& outputs,
                        bool crosses, Inputs const&... inputs) {
        using program = typed_program<Program, loop, Inputs...>;
        using space = typename Backend::memory_space;
        constexpr int stored = sizeof...(Fields);
        constexpr int count = stored + sizeof...(Outputs);
        default_float_modes const modes;
        loop const where = as_loop<loop>(given);
        using bound = decltype(compose<space>(where, detail::bind(where, std::declval<Outputs&>())...));
        auto const bind_fields = [&]([[maybe_unused]] Fields*... each) {
            if constexpr (stored == 0)
                return nothing_stored{};
            else
                return compose<space>(where, detail::bind(where, *each)...);
        };
        using task_type =
            reduction<Reducers, bound, ~axes_in<loop, Reduced>, Yield, decltype(fields.unpack(bind_fields))>;
        box<loop::rank> const written = Yield == yield::total ? task_type::bins_in(where.box) : where.box;
        if (written.empty()) return;

        checked_argument<loop::rank> checked[count + sizeof...(Inputs)];
        int n = 0;
        for_each_number(std::make_integer_sequence<int, stored>{}, [&]<int N>(std::integral_constant<int, N>) {
            constexpr axis_set constant =
                constant_axes_of<program, N, Domain, type_at<mp::mp_list<Fields...>, N>, Inputs...>();
            checked[n++] = check_on<loop>(*item<N>(fields), at_first_index(where.box, constant), "output", N + 1, site);
        });
        task_type const task = outputs.unpack([&](Outputs*... each) {
            ((checked[n] = check_on<loop>(*each, written, "output", n + 1, site), ++n), ...);
            return task_type{all, compose<space>(where, detail::bind(where, *each)...), weights(given, Reduced{}, site),
                             fields.unpack(bind_fields)};
        });
        constexpr call_kind kind = Yield == yield::total ? call_kind::reduction : call_kind::prefix;
        int const device = device_to_check(executor, site);
        if (where.empty()) {
            observation seen;
            require_on_device(device, checked, count, site);
            check_overlap(checked, count, count, site);
            if (is_observed())
                seen.begin(executor, {kind, spelling_of<Program>(), site, touched_bytes(checked, count, count)});
            if constexpr (Yield == yield::total)
                for_each_on(executor, loop(written), bin_visitor<task_type>{task, {}}, site);
            return;
        }
        if (Reducers::spill_words > 0 && task_type::reduced_in(where.box).volume() > long_sum::max_terms)
            refuse(site, "exact_sum takes at most 2^35 points for one result; found %.3g",
                   task_type::reduced_in(where.box).volume());

        auto const start = [&]<class Regions>(Regions const& regions) {
            [[maybe_unused]] int const in_order[] = {
                0, (checked[n] = check_input<typename program::program_graph_type>(inputs, regions, n - count, site),
                    ++n)...};
            require_on_device(device, checked, n, site);
            bool const in_place = check_overlap(checked, count, n, site);
            auto arguments = compose<space>(where, detail::bind(where, inputs)...);
            check_integer_parts<program, element_at<cursor_of<Outputs>>...>(
                arguments.members, regions, all, task_type::reduced_in(where.box).volume(),
                [&](int output) { return checked[stored + output].called; }, site);
            if constexpr (stored > 0)
                check_integers<program, element_at<cursor_of<Fields>>...>(
                    arguments.members, regions, [&](int output) { return checked[output].called; }, site);
            auto const describe = [&] {
                return observed_call{
                    kind, spelling_of<Program>(),
                    site, touched_bytes(checked, count, n),
                    0,    crosses ? touched_bytes(checked + stored, count - stored, count - stored) : 0};
            };
            char const* const names[] = {name_of(inputs)..., nullptr};
            action(describe, job<program, decltype(arguments), Regions>{arguments, regions, in_place, site, names},
                   task);
        };
        with_regions<typename program::program_graph_type, 0>(where, as_loop<loop>(given.whole()).box, nullptr, site,
                                                              start, inputs...);
    }

private:
    template <class... Dims>
    static point<loop::rank> weights(Domain const& where, domain<Dims...> const&, call_site site) {
        point<loop::rank> result;
        if (where.size(site) == 0) return result;
        [[maybe_unused]] index next = 1;
        ((result[loop::template axis<Dims>] = std::exchange(next, next * where.size(Dims{}))), ...);
        return result;
    }
};

/// A reduction's results lie on its domain's location.
template <class TypedGraph>
constexpr bool require_locations() {
    constexpr int furthest = [] {
        int found = -1;
        for (int const result : TypedGraph::graph.results)
            found = max_of(found, TypedGraph::graph.nodes[result].location);
        return found;
    }();
    return require_location<furthest, 0, 0, false>();
}

/// The diagnostic on a reduction's program and inputs.
template <auto const& Program, class Backend, class Domain, class Reduced, class Ops, class... Inputs>
constexpr auto diagnose_reduction(mp::mp_list<Inputs...>) {
    if constexpr (!require_arguments<Backend, Domain>(typename Ops::field_types{}, mp::mp_list<Inputs...>{})) {
        return reported{};
    } else {
        using loop = typename reducer_dispatch<this_source, Program, Domain, Reduced, Ops, input_sid<Inputs>...>::loop;
        using diagnostic = decltype(diagnose<Program, loop>(std::index_sequence_for<Inputs...>{}));
        if constexpr (is_accepted<diagnostic>) {
            using program = typed_program<Program, loop, input_sid<Inputs>...>;
            if constexpr (require_ops<program, Ops::stored>(static_cast<typename Ops::list const*>(nullptr)) &&
                          require_locations<program>())
                return std::conditional_t<
                    preparer<program, loop, typename Ops::field_types, mp::mp_list<>>::stores_results(), accepted,
                    reported>{};
            else
                return reported{};
        } else {
            return diagnostic{};
        }
    }
}

/// After an error in the inputs' names.
template <auto const&, class, class, class, class>
reported diagnose_reduction(no_order);

template <class Parts, class... Outputs, std::size_t... N>
constexpr bool require_parts(std::index_sequence<N...>) {
    constexpr bool matches = mp::mp_size<Parts>::value == sizeof...(Outputs);
    static_assert(matches,
                  "isotach: into(...) needs an output for each operation, for each number in a fold's tuple, and for "
                  "each reduced dimension of a position");
    if constexpr (matches)
        return (require_storable<element_at<cursor_of<Outputs>>, real<type_at<Parts, N>>>() && ...);
    else
        return false;
}

/// Writes totals or prefixes over the dimensions of `Reduced` to fields.
template <auto const& Program, yield Yield, class Reduced, class Backend, class Domain, class Ops, class... Outputs,
          class... Inputs>
static void reduce_into(Backend const& executor, Domain const& where, call_site site, Ops const& ops,
                        tuple<Outputs*...> const& outputs, Inputs const&... inputs) {
    using chosen = reducer_dispatch<this_source, Program, Domain, Reduced, Ops, Inputs...>;
    auto const all = chosen::reducers(ops, where);
    using reducers = std::remove_const_t<decltype(all)>;
    static_assert(Yield == yield::total || reducers::spill_words == 0, "isotach: a prefix cannot use exact_sum");
    if constexpr (require_parts<typename reducers::part_types, Outputs...>(std::index_sequence_for<Outputs...>{}))
        chosen::template prepare<Yield>(executor, where, site, executing<Backend>{executor}, all, ops.fields, outputs,
                                        false, inputs...);
}

}  // namespace isotach::detail
