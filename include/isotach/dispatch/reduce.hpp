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
    using chosen = reducer_dispatch<this_source, Program, Domain, Domain, decltype(as_op_list(ops)), Inputs...>;
    default_float_modes const modes;
    auto const all = chosen::reducers(as_op_list(ops), where);
    using reducers = std::remove_const_t<decltype(all)>;
    using parts_type = mp::mp_rename<typename reducers::part_types, tuple>;
    if (where.empty()) {
        std::int64_t nothing[reducers::spill_words + 1]{};
        return results_of_reduction<Ops>(all, parts_from(all, reducers::start(), nothing));
    }
    parts_type parts{};
    [&]<int... N>(std::integer_sequence<int, N...>) {
        parts_type* const shared = memory<space>::mailbox(parts, site);
        tuple<decltype(view<space>(&item<N>(parts), domain<>{}, {}))...> views(
            view<space>(&item<N>(*shared), domain<>{}, {})...);
        chosen::template prepare<yield::total>(executor, where, site, executing<Backend>{executor}, all,
                                               tuple<component_type<decltype(views), N>*...>(&item<N>(views)...),
                                               std::is_same_v<space, device_memory>, inputs...);
        wait_on(executor, site);
        parts = *shared;
    }(std::make_integer_sequence<int, component_count<parts_type>>{});
    return results_of_reduction<Ops>(all, parts);
}

/// The types of the inputs in the declared order, without their names.
template <class... Given, std::size_t... N>
auto in_order(mp::mp_list<Given...>, std::index_sequence<N...>)
    -> mp::mp_list<std::remove_cvref_t<decltype(argument_at<N>(std::declval<Given const&>()...))>...>;

template <class Given>
no_order in_order(Given, no_order);

/// The first of `given` are the inputs, whose types are `listed`.
template <auto const& Program, class Backend, class Domain, class Ops, class... Inputs, class... Given>
static auto reduce_given(Backend const& executor, Domain const& where, call_site site, Ops const& ops,
                         mp::mp_list<Inputs...> listed, Given const&... given) {
    using order = decltype(order_of<Inputs...>(input_names<Program>()));
    using diagnostic =
        decltype(diagnose_reduction<unnamed<Program>, Backend, Domain, Domain, decltype(as_op_list(ops))>(
            in_order(listed, order{})));
    if constexpr (is_accepted<diagnostic>) {
        return [&]<std::size_t... N>(std::index_sequence<N...>) {
            return reduce_to_host<unnamed<Program>>(executor, where, site, ops, as_sid(argument_at<N>(given...))...);
        }(order{});
    } else {
        diagnostic::report();
        return shaped_like<Ops>([](int) { return 0; });  // Structured bindings then add no error.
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
    if constexpr (require_arguments<Backend, Domain>(written{}, mp::mp_list<>{})) {
        using reduced = decltype(reduced_dimensions<Along, Domain, std::remove_reference_t<Outputs>...>());
        using diagnostic =
            decltype(diagnose_reduction<unnamed<Program>, Backend, Domain, reduced, decltype(as_op_list(ops))>(
                in_order(mp::mp_list<Inputs...>{}, order{})));
        if constexpr (is_accepted<diagnostic>)
            [&]<std::size_t... Out, std::size_t... In>(std::index_sequence<Out...>, std::index_sequence<In...>) {
                reduce_into<unnamed<Program>, Yield, reduced>(
                    executor, where, internals_of(outputs).site, as_op_list(ops),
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
    return detail::reduce_given<Program>(executor, where, site, ops, inputs{}, a, b, c, d, e, f, g, h);
}

template <auto const& Program = detail::fields, backend Backend, class... Dims, detail::op_list Ops, class... Inputs>
    requires(sizeof...(Inputs) > 8)
static auto reduce(Backend const& executor, domain<Dims...> const& where, Ops const& ops, Inputs const&... inputs) {
    return detail::reduce_given<Program>(executor, where, detail::call_site::here(), ops,
                                         detail::mp::mp_list<Inputs...>{}, inputs...);
}

/// Combines `Program`'s results over the dimensions of `where` that the outputs lack. It does not wait.
template <auto const& Program = detail::fields, backend Backend, class... Dims, class... Outputs, detail::op_list Ops,
          class... Inputs>
static void reduce(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs, Ops const& ops,
                   Inputs const&... inputs) {
    detail::reduce_given_into<Program, detail::yield::total, void>(executor, where, outputs, ops, inputs...);
}

/// Writes at each point the reduction of the points before it along `Along`, and of itself.
template <auto const& Program = detail::fields, backend Backend, class... Dims, class Along, class... Outputs,
          detail::op_list Ops, class... Inputs>
static void inclusive_prefix(Backend const& executor, domain<Dims...> const& where, Along, into<Outputs...> outputs,
                             Ops const& ops, Inputs const&... inputs) {
    detail::reduce_given_into<Program, detail::yield::inclusive, Along>(executor, where, outputs, ops, inputs...);
}

/// Writes at each point the reduction of the points before it along `Along`.
template <auto const& Program = detail::fields, backend Backend, class... Dims, class Along, class... Outputs,
          detail::op_list Ops, class... Inputs>
static void exclusive_prefix(Backend const& executor, domain<Dims...> const& where, Along, into<Outputs...> outputs,
                             Ops const& ops, Inputs const&... inputs) {
    detail::reduce_given_into<Program, detail::yield::exclusive, Along>(executor, where, outputs, ops, inputs...);
}

}  // namespace isotach
