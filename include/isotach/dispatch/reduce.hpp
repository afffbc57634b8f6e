// `reduce` and the prefixes: a program's results, combined over some or all dimensions.
#pragma once

#include <isotach/dispatch/named.hpp>
#include <isotach/dispatch/reduction.hpp>
#include <isotach/storage/view.hpp>

#include <new>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Ops>
concept op_list = is_op_list<Ops>;

/// The program of a reduction that names none: its inputs are its results.
struct inputs_as_results {
    template <class Field, class... More>
    constexpr auto operator()(Field field, More... more) const {
        if constexpr (sizeof...(More) == 0)
            return field;
        else
            return tuple<Field, More...>(field, more...);
    }
};
inline constexpr inputs_as_results fields;

/// A reducer's result as the host gets it, from the parts that start at `First`.
template <int First, class T, bool Greatest, class... Dims, class Parts>
auto assemble(position_reducer<T, Greatest, domain<Dims...>> const& reducer, Parts const& parts) {
    return [&]<int... N>(std::integer_sequence<int, N...>) {
        return location<Dims...>{{{item<First + N>(parts)...}}, !reducer.points.empty()};
    }(std::make_integer_sequence<int, sizeof...(Dims)>{});
}

template <int First, class Reducer, class Parts>
auto assemble(Reducer const& reducer, Parts const& parts) {
    return shaped_like<decltype(reducer.initial)>(
        [&]<int N>(std::integral_constant<int, N>) { return item<First + N>(parts); });
}

template <class Ops, class Reducers, class Parts>
auto results_of_reduction(Reducers const& all, Parts const& parts) {
    return shaped_like<Ops>([&]<int R>(std::integral_constant<int, R>) {
        using one = typename component_type<decltype(all.each), R>::reducer_type;
        return assemble<Reducers::template first_part<R>>(static_cast<one const&>(item<R>(all.each)), parts);
    });
}

/// The parts of a total that the host has.
template <class Reducers>
auto parts_from(Reducers const& all, typename Reducers::state const& total, std::int64_t* spilled) {
    using parts_type = mp::mp_rename<typename Reducers::part_types, tuple>;
    parts_type parts{};
    [&]<int... N>(std::integer_sequence<int, N...>) {
        all.write(total, {{spilled, false}}, tuple<component_type<parts_type, N>*...>(&item<N>(parts)...));
    }(std::make_integer_sequence<int, component_count<parts_type>>{});
    return parts;
}

template <auto const& Program, class Backend, class Domain, class Ops, class... Inputs>
static auto reduce_to_host(Backend const& executor, Domain const& where, call_site site, Ops const& ops,
                           Inputs const&... inputs) {
    using space = typename Backend::memory_space;
    using chosen = reducer_dispatch<this_source, Program, Domain, Domain, Ops, Inputs...>;
    default_float_modes const modes;
    auto const all = chosen::reducers(ops, where);
    using reducers = std::remove_const_t<decltype(all)>;
    using parts_type = mp::mp_rename<typename reducers::part_types, tuple>;
    if (where.empty()) {
        std::int64_t nothing[reducers::spill_words + 1]{};
        return results_of_reduction<typename Ops::shape>(all, parts_from(all, reducers::start(), nothing));
    }
    parts_type parts{};
    [&]<int... N>(std::integer_sequence<int, N...>) {
        parts_type* const shared = memory<space>::mailbox(parts, site);
        tuple<decltype(view<space>(&item<N>(parts), domain<>{}, {}))...> views(
            view<space>(&item<N>(*shared), domain<>{}, {})...);
        chosen::template prepare<yield::total>(executor, where, site, executing<Backend>{executor}, all, ops.fields,
                                               tuple<component_type<decltype(views), N>*...>(&item<N>(views)...),
                                               std::is_same_v<space, device_memory>, inputs...);
        wait_on(executor, site);
        parts = *shared;
    }(std::make_integer_sequence<int, component_count<parts_type>>{});
    return results_of_reduction<typename Ops::shape>(all, parts);
}

/// The types of the inputs in the declared order, without their names.
template <class... Given, std::size_t... N>
auto in_order(mp::mp_list<Given...>, std::index_sequence<N...>)
    -> mp::mp_list<std::remove_cvref_t<decltype(argument_at<N>(std::declval<Given const&>()...))>...>;

template <class Given>
no_order in_order(Given, no_order);

template <auto const& Program, class Written, class... Inputs>
inline constexpr bool needs_components = false;
template <auto const& Program, class... Outputs, class... Inputs>
inline constexpr bool needs_components<Program, mp::mp_list<Outputs...>, Inputs...> =
    has_members<Program, Outputs..., unnamed_type<Inputs>...>;

/// Calls `reduce(by_members, its site, operations, components...)` with the inputs in their declared order. `Outputs`
/// are those of the totals, if they go to fields.
template <auto const& Program, class... Outputs, class Ops, class... Fields, std::size_t... In, class Reduce,
          class... Given>
static auto reduce_components(call_site site, reducing_ops<Ops, Fields...> const& ops, std::index_sequence<In...>,
                              Reduce const& reduce, Given&... given) {
    using totals = std::conditional_t<sizeof...(Outputs) == 0, mp::mp_repeat_c<mp::mp_list<void>, component_count<Ops>>,
                                      roles_of<Outputs...>>;
    using flat = by_members<unnamed<Program>, mp::mp_append<roles_of<Fields...>, totals>,
                            roles_of<decltype(argument_at<In>(given...))...>>;
    auto const flat_ops = component_pointers(ops.fields).unpack([&]<class... Each>(Each*... each) {
        return reducing_ops<Ops, Each...>{ops.each, tuple<Each*...>(each...)};
    });
    return component_pointers(tuple<decltype(&argument_at<In>(given...))...>(&argument_at<In>(given...)...))
        .unpack([&](auto*... each) { return reduce(flat{}, flat::naming_members(site), flat_ops, *each...); });
}

/// The first of `given` are the inputs, whose types are `listed`. `Reducer` has the part that differs on many ranks.
template <auto const& Program, class Reducer, class Backend, class Where, class Ops, class... Inputs, class... Given>
static auto reduce_given(Backend const& executor, Where const& where, call_site site, Ops const& ops,
                         mp::mp_list<Inputs...> listed, Given&... given) {
    using order = decltype(order_of<Inputs...>(input_names<Program>()));
    if constexpr (is_order<order> && needs_components<Program, typename Ops::field_types, Inputs...>) {
        auto const again = [&]<class Flat, class... Each>(Flat, call_site named, auto const& flat_ops, Each&... each) {
            return reduce_given<Flat::program, Reducer>(executor, where, named, flat_ops,
                                                        mp::mp_list<std::remove_const_t<Each>...>{}, each...);
        };
        return reduce_components<Program>(site, ops, order{}, again, given...);
    } else {
        using own = typename Reducer::template part<Where>;
        using diagnostic =
            decltype(diagnose_reduction<unnamed<Program>, Backend, own, own, Ops>(in_order(listed, order{})));
        if constexpr (is_accepted<diagnostic>) {
            return [&]<std::size_t... N>(std::index_sequence<N...>) {
                return Reducer::template reduce<unnamed<Program>>(executor, where, site, ops,
                                                                  argument_at<N>(given...)...);
            }(order{});
        } else {
            diagnostic::report();
            return shaped_like<typename Ops::shape>([](int) { return 0; });  // Structured bindings then add no error.
        }
    }
}

template <class = this_source>
struct on_one_rank {
    template <class Where>
    using part = Where;

    template <auto const& Program>
    static auto reduce(auto const& executor, auto const& where, call_site site, auto const& ops,
                       auto const&... inputs) {
        return reduce_to_host<Program>(executor, where, site, ops, as_sid(inputs)...);
    }
};

template <class Output>
using goes_to_op = std::bool_constant<is_op<std::remove_cvref_t<unnamed_type<Output>>>>;

template <class... Outputs>
concept has_op = mp::mp_any<goes_to_op<Outputs>...>::value;

template <class Pointers, std::size_t... Field, std::size_t... Op>
auto ops_after_fields(Pointers const& all, std::index_sequence<Field...>, std::index_sequence<Op...>) {
    constexpr std::size_t first = sizeof...(Field);
    using list = tuple<std::remove_cvref_t<decltype(*item<first + Op>(all))>...>;
    return reducing_ops<std::conditional_t<sizeof...(Op) == 1, mp::mp_first<list>, list>,
                        std::remove_pointer_t<component_type<Pointers, Field>>...>{
        list(*item<first + Op>(all)...), tuple<component_type<Pointers, Field>...>(item<Field>(all)...)};
}

/// A run with operations among its outputs.
template <auto const& Program, class Reducer, class Backend, class Where, class... Outputs, class... Inputs>
static auto run_and_reduce(Backend const& executor, Where const& where, into<Outputs...>& outputs, Inputs&... inputs) {
    using order = decltype(order_of<Outputs...>(output_names<Program>()));
    if constexpr (is_order<order>) {
        auto const all = [&]<std::size_t... N>(std::index_sequence<N...>) {
            return tuple{&without_name(internals_of(outputs).template output<N>())...};
        }(order{});
        using types =
            mp::mp_transform<std::remove_pointer_t, mp::mp_rename<std::remove_const_t<decltype(all)>, mp::mp_list>>;
        constexpr std::size_t fields = mp::mp_find_if<types, goes_to_op>::value;
        constexpr bool valid = mp::mp_all_of<mp::mp_drop_c<types, fields>, goes_to_op>::value;
        static_assert(valid, "isotach: in into(...), operations come after all fields, as in into(q, op::sum)");
        if constexpr (valid)
            return reduce_given<Program, Reducer>(
                executor, where, internals_of(outputs).site,
                ops_after_fields(all, std::make_index_sequence<fields>{},
                                 std::make_index_sequence<sizeof...(Outputs) - fields>{}),
                mp::mp_list<std::remove_const_t<Inputs>...>{}, inputs...);
        else
            return 0;
    }
}

template <class Along, class Domain, class... Outputs>
constexpr auto reduced_dimensions() {
    if constexpr (std::is_void_v<Along>) {
        using kept = bounds_of<mp::mp_first<mp::mp_list<Outputs...>>>;
        static_assert(
            ((has_dimensions_within<bounds_of<Outputs>, kept> && bounds_of<Outputs>::rank == kept::rank) && ...),
            "isotach: the outputs of one reduction have the same dimensions");
        return mp::mp_set_difference<Domain, kept>{};
    } else {
        static_assert(Domain::template has<Along>, "isotach: a prefix runs along a dimension of its domain");
        return domain<Along>{};
    }
}

/// Without `Along`, it reduces over the dimensions that the outputs lack.
template <auto const& Program, yield Yield, class Along, class Backend, class Domain, class... Outputs, class Ops,
          class... Inputs>
static void reduce_given_into(Backend const& executor, Domain const& where, into<Outputs...>& outputs, Ops const& ops,
                              Inputs const&... given) {
    using order = decltype(order_of<Inputs...>(input_names<Program>()));
    using written = mp::mp_list<std::remove_reference_t<Outputs>...>;
    if constexpr (is_order<order> && needs_components<Program, written, Inputs...>) {
        auto const again = [&]<class Flat>(Flat, call_site named, Ops const&, auto const&... each) {
            auto totals = components_into(outputs, named);
            reduce_given_into<Flat::program, Yield, Along>(executor, where, totals, ops, each...);
        };
        reduce_components<Program, Outputs...>(internals_of(outputs).site, ops, order{}, again, given...);
    } else if constexpr (require_arguments<Backend, Domain>(written{}, mp::mp_list<>{})) {
        using reduced = decltype(reduced_dimensions<Along, Domain, std::remove_reference_t<Outputs>...>());
        using diagnostic = decltype(diagnose_reduction<unnamed<Program>, Backend, Domain, reduced, Ops>(
            in_order(mp::mp_list<Inputs...>{}, order{})));
        if constexpr (is_accepted<diagnostic>)
            [&]<std::size_t... Out, std::size_t... In>(std::index_sequence<Out...>, std::index_sequence<In...>) {
                reduce_into<unnamed<Program>, Yield, reduced>(
                    executor, where, internals_of(outputs).site, ops,
                    tuple<std::remove_reference_t<Outputs>*...>(&internals_of(outputs).template output<Out>()...),
                    as_sid(argument_at<In>(given...))...);
            }(std::index_sequence_for<Outputs...>{}, order{});
        else
            diagnostic::report();
    }
}

}  // namespace detail

/// Combines `Program`'s results over all of `where`, waits, and returns the result: a tuple for a tuple of operations.
/// The inputs are listed one by one because no parameter can follow a pack, and the last notes the caller's line.
template <auto const& Program = detail::fields, backend Backend, class... Dims, detail::op_list Ops,
          class A = detail::absent, class B = detail::absent, class C = detail::absent, class D = detail::absent,
          class E = detail::absent, class F = detail::absent, class G = detail::absent, class H = detail::absent>
static auto reduce(Backend const& executor, domain<Dims...> const& where, Ops const& ops, A const& a = {},
                   B const& b = {}, C const& c = {}, D const& d = {}, E const& e = {}, F const& f = {}, G const& g = {},
                   H const& h = {}, detail::call_site site = detail::call_site::here()) {
    using all = detail::mp::mp_list<A, B, C, D, E, F, G, H>;
    using inputs = detail::mp::mp_take<all, detail::mp::mp_find<all, detail::absent>>;
    return detail::reduce_given<Program, detail::on_one_rank<>>(executor, where, site, detail::reducing_ops<Ops>{ops},
                                                                inputs{}, a, b, c, d, e, f, g, h);
}

template <auto const& Program = detail::fields, backend Backend, class... Dims, detail::op_list Ops, class... Inputs>
    requires(sizeof...(Inputs) > 8)
static auto reduce(Backend const& executor, domain<Dims...> const& where, Ops const& ops, Inputs const&... inputs) {
    return detail::reduce_given<Program, detail::on_one_rank<>>(executor, where, detail::call_site::here(),
                                                                detail::reducing_ops<Ops>{ops},
                                                                detail::mp::mp_list<Inputs...>{}, inputs...);
}

/// Writes the first results to fields and reduces the others, in one pass. It waits, and returns what `reduce` would.
template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
    requires detail::has_op<Outputs...>
static auto run(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                Inputs const&... inputs) {
    return detail::run_and_reduce<Program, detail::on_one_rank<>>(executor, where, outputs, inputs...);
}

/// Combines `Program`'s results over the dimensions of `where` that the outputs lack. It does not wait.
template <auto const& Program = detail::fields, backend Backend, class... Dims, class... Outputs, detail::op_list Ops,
          class... Inputs>
static void reduce(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs, Ops const& ops,
                   Inputs const&... inputs) {
    detail::reduce_given_into<Program, detail::yield::total, void>(executor, where, outputs,
                                                                   detail::reducing_ops<Ops>{ops}, inputs...);
}

/// Writes at each point the reduction of the points before it along `Along`, and of itself.
template <auto const& Program = detail::fields, backend Backend, class... Dims, class Along, class... Outputs,
          detail::op_list Ops, class... Inputs>
static void inclusive_prefix(Backend const& executor, domain<Dims...> const& where, Along, into<Outputs...> outputs,
                             Ops const& ops, Inputs const&... inputs) {
    detail::reduce_given_into<Program, detail::yield::inclusive, Along>(executor, where, outputs,
                                                                        detail::reducing_ops<Ops>{ops}, inputs...);
}

/// Writes at each point the reduction of the points before it along `Along`.
template <auto const& Program = detail::fields, backend Backend, class... Dims, class Along, class... Outputs,
          detail::op_list Ops, class... Inputs>
static void exclusive_prefix(Backend const& executor, domain<Dims...> const& where, Along, into<Outputs...> outputs,
                             Ops const& ops, Inputs const&... inputs) {
    detail::reduce_given_into<Program, detail::yield::exclusive, Along>(executor, where, outputs,
                                                                        detail::reducing_ops<Ops>{ops}, inputs...);
}

}  // namespace isotach
