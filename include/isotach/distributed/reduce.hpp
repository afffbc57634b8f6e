// `reduce` on a decomposition. Ranks share their reducers' states, not rounded results, which are merged along a tree.
#pragma once

#include <isotach/dispatch/reduce.hpp>
#include <isotach/distributed/run.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// Only a position depends on where the part lies.
template <class Where, class Reducer, class State>
void make_global(Where const&, Reducer const&, State&) {}

template <class Where, class T, bool Greatest, class Domain, class State>
void make_global(Where const& where, position_reducer<T, Greatest, Domain> const& reducer, State& found) {
    if (found.ordinal == reducer.none) return;
    box<Domain::rank> const whole = where.whole().box;
    index rest = std::exchange(found.ordinal, 0);
    index weight = 1;
    for (int axis = 0; axis < Domain::rank; weight *= whole.size(axis), rest /= reducer.points.size(axis++)) {
        index at = reducer.points.lo[axis] + rest % reducer.points.size(axis);
        if constexpr (requires { where.global_index(axis, at); }) at = where.global_index(axis, at);
        found.ordinal += (at - whole.lo[axis]) * weight;
    }
}

template <class Reducers>
struct merging_totals {
    void operator()(typename Reducers::unrounded& earlier, typename Reducers::unrounded const& later) const {
        for (int n = 0; n < Reducers::spill_words; ++n) earlier.words[n] += later.words[n];
        Reducers::merge(earlier.total, later.total, {{earlier.words, false}});
    }
};

/// This rank's state, with the operation's checks and exchange.
template <auto const& Program, class Chosen, class Backend, class Where, class Reducers, class Fields, class... Inputs,
          int... N>
static auto reduce_part(Backend const& executor, Where const& where, call_site site, Reducers all, Fields const& fields,
                        std::integer_sequence<int, N...>, Inputs&... inputs) {
    using space = typename Backend::memory_space;
    using parts_type = mp::mp_rename<typename Reducers::part_types, tuple>;
    struct record {
        parts_type parts;
        typename Reducers::unrounded total;
    };
    auto& owners = *internals_of(where);
    auto const part = where.part();
    record* kept = nullptr;
    auto const run_on = [&](auto const& action) {
        kept = new (owners.template visible<space>(sizeof(record), site)) record{{}, {Reducers::start(), {}}};
        if (part.empty()) return;
        all.kept = &kept->total;
        tuple<decltype(view<space>(&item<N>(kept->parts), domain<>{}, {}))...> views(
            view<space>(&item<N>(kept->parts), domain<>{}, {})...);
        Chosen::template prepare<yield::total>(executor, part, site, action, all, fields,
                                               tuple<component_type<decltype(views), N>*...>(&item<N>(views)...),
                                               std::is_same_v<space, device_memory>, as_sid(std::as_const(inputs))...);
    };
    using program = program_graph<Program, typename Chosen::loop, sizeof...(Inputs)>;
    call_key const key{&call_kind_tag<Program, Backend, Where, Reducers, Fields, Inputs...>,
                       code_of_call<Program, Reducers>(), site};
    // Without a meeting, a rank in another reduction would take this one's states for its own.
    call_traits const traits{reads_copies<program>(owners), passed_limits<program>.count > 0, true,
                             scales_of_inputs<program>()};
    input_halos<Backend, sizeof...(Inputs)> const halos(executor, owners, key, traits, run_on, inputs...);
    halos.start();
    halos.finish();
    halos.perform([&] { run_on(executing<Backend>{executor}); });
    wait_on(executor, site);
    return kept->total;
}

template <auto const& Program, class Backend, class Where, class Ops, class... Inputs>
static auto reduce_across(Backend const& executor, Where const& where, call_site site, Ops const& ops,
                          Inputs&... inputs) {
    static_assert(!keeps_order<Ops>,
                  "isotach: a fold takes its points in order, which ranks do not keep; reduce over the part");
    using domain_type = decltype(where.part());
    using chosen = reducer_dispatch<this_source, Program, domain_type, domain_type, Ops, input_sid<Inputs>...>;
    default_float_modes const modes;
    auto const local = chosen::reducers(ops, where.part());
    auto const global = chosen::reducers(ops, where.whole());
    using reducers = std::remove_const_t<decltype(local)>;
    double points = where.whole().box.volume();
    if (reducers::needs_ordinal && points > 0x1p62)
        refuse(site, "a position across ranks needs global indices that span at most 2^62 points; found %.3g", points);
    if constexpr (requires { where.count(); }) points = where.count();
    if (reducers::spill_words > 0 && points > long_sum::max_terms)
        refuse(site, "exact_sum takes at most 2^35 points for one result; found %.3g", points);
    if constexpr (reducers::needs_ordinal && requires { where.require_global_order(site); })
        where.require_global_order(site);

    auto own = reduce_part<Program, chosen>(
        executor, where, site, local, ops.fields,
        std::make_integer_sequence<int, mp::mp_size<typename reducers::part_types>::value>{}, inputs...);
    reducers::for_each({{own.words, false}}, [&]<int R>(std::integral_constant<int, R>, reducer_context const&) {
        using one = typename component_type<decltype(local.each), R>::reducer_type;
        make_global(where, static_cast<one const&>(item<R>(local.each)), item<R>(own.total));
    });
    auto all = internals_of(where)->ranks.template merged<merging_totals<reducers>>(own, site);
    return results_of_reduction<typename Ops::shape>(global, parts_from(global, all.total, all.words));
}

template <class = this_source>
struct across_ranks {
    template <class Where>
    using part = decltype(std::declval<Where const&>().part());

    template <auto const& Program>
    static auto reduce(auto const& executor, auto const& where, call_site site, auto const& ops, auto&... inputs) {
        return reduce_across<Program>(executor, where, site, ops, inputs...);
    }
};

}  // namespace detail

/// As on one rank, and with the same result on all. The inputs are listed for the same reason.
template <auto const& Program = detail::fields, backend Backend, detail::distributed_domain Where, detail::op_list Ops,
          class A = detail::absent, class B = detail::absent, class C = detail::absent, class D = detail::absent,
          class E = detail::absent, class F = detail::absent, class G = detail::absent, class H = detail::absent>
static auto reduce(Backend const& executor, Where const& where, Ops const& ops, A&& a = {}, B&& b = {}, C&& c = {},
                   D&& d = {}, E&& e = {}, F&& f = {}, G&& g = {}, H&& h = {},
                   detail::call_site site = detail::call_site::here()) {
    using all = detail::mp::mp_transform<std::remove_cvref_t, detail::mp::mp_list<A, B, C, D, E, F, G, H>>;
    using inputs = detail::mp::mp_take<all, detail::mp::mp_find<all, detail::absent>>;
    return detail::reduce_given<Program, detail::across_ranks<>>(executor, where, site, detail::reducing_ops<Ops>{ops},
                                                                 inputs{}, a, b, c, d, e, f, g, h);
}

template <auto const& Program = detail::fields, backend Backend, detail::distributed_domain Where, detail::op_list Ops,
          class... Inputs>
    requires(sizeof...(Inputs) > 8)
static auto reduce(Backend const& executor, Where const& where, Ops const& ops, Inputs&&... inputs) {
    return detail::reduce_given<Program, detail::across_ranks<>>(
        executor, where, detail::call_site::here(), detail::reducing_ops<Ops>{ops},
        detail::mp::mp_list<std::remove_cvref_t<Inputs>...>{}, inputs...);
}

template <auto const& Program, backend Backend, detail::distributed_domain Where, class... Outputs, class... Inputs>
    requires detail::has_op<Outputs...>
static auto run(Backend const& executor, Where const& where, into<Outputs...> outputs, Inputs&&... inputs) {
    return detail::run_and_reduce<Program, detail::across_ranks<>>(executor, where, outputs, inputs...);
}

template <auto const& Program = detail::fields, backend Backend, detail::distributed_domain Where, class... Outputs,
          class... Rest>
static void reduce(Backend const&, Where const&, into<Outputs...>, Rest const&...) {
    static_assert(detail::never<Where>, "isotach: a reduction into fields stays on one rank; give it cells.part()");
}

template <auto const& Program = detail::fields, backend Backend, detail::distributed_domain Where, class... Rest>
static void inclusive_prefix(Backend const&, Where const&, Rest const&...) {
    static_assert(detail::never<Where>, "isotach: a prefix stays on one rank; give it cells.part()");
}

template <auto const& Program = detail::fields, backend Backend, detail::distributed_domain Where, class... Rest>
static void exclusive_prefix(Backend const& executor, Where const& where, Rest const&...) {
    isotach::inclusive_prefix<Program>(executor, where);
}

}  // namespace isotach
