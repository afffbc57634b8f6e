// `run` and `fill_halo` on a decomposition.
#pragma once

#include <isotach/boundary/fill_halo.hpp>
#include <isotach/dispatch/column.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/dispatch/named.hpp>
#include <isotach/distributed/edges.hpp>
#include <isotach/distributed/halos.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// Its address stands for a kind of call.
template <auto const& Program, class... Types>
inline char call_kind_tag = 0;

/// The output as this rank writes it. On a mesh, its domain is local already.
template <class Owners, class Output>
decltype(auto) own_share([[maybe_unused]] Owners const& owners, Output& output) {
    if constexpr (is_placed<std::remove_const_t<Output>> && std::is_same_v<Owners, grid>) {
        using domain_type = decltype(output.where);
        any_box const points = owners.cut(as_any_box(output.where.box), dimension_names<domain_type>, owners.owned());
        return isotach::on(as_domain<domain_type>(points), output.data);
    } else {
        return (output);
    }
}

/// The bounds of a domain that are the same on all ranks.
template <class Owners, class... Dims>
std::uint64_t with_bounds(std::uint64_t code, Owners const& owners, domain<Dims...> const& given) {
    for (int axis = 0; axis != int{sizeof...(Dims)}; ++axis) {
        if constexpr (!std::is_same_v<Owners, grid>)
            if (owners.find_location(dimension_names<domain<Dims...>>[axis]) != nullptr) continue;
        code = hashed(hashed(code, given.box.lo[axis]), given.box.hi[axis]);
    }
    return code;
}

template <class Owners, class Output>
std::uint64_t with_place(std::uint64_t code, [[maybe_unused]] Owners const& owners,
                         [[maybe_unused]] Output const& output) {
    if constexpr (is_placed<Output>) code = with_bounds(code, owners, output.where);
    return code;
}

/// The points of the part that read no other rank's, or none if the run is not to be cut. Each output has `written`.
template <class Halos>
any_box interior_of(grid const& owners, Halos const& halos, axis_set written) {
    // A thinner rim would waste most of its blocks, and a smaller part loses more by being cut than overlap gains.
    constexpr int least_columns = 32, least_rows = 8, shortest_row = 384, fewest_rows = 48;
    job_survey const& found = halos.survey();
    any_box inner = owners.own();
    for (int n = 0; found.names[n] != nullptr; ++n) {
        int const axis = axis_named(owners.names, found.names[n]);
        if (!has_axis(owners.split, axis)) continue;
        bool const is_small = inner.size(axis) < (n == 0 ? shortest_row : fewest_rows);
        if (has_axis(found.levelled, n) || !has_axis(written, axis) || is_small) return {};
        auto const [below, above] = halos.widths(n);
        auto const rim = [&](int width) { return width > 0 ? greater(width, n == 0 ? least_columns : least_rows) : 0; };
        if (has_axis(owners.periodic, axis) || inner.lo[axis] > owners.whole.lo[axis]) inner.lo[axis] += rim(below);
        if (has_axis(owners.periodic, axis) || inner.hi[axis] < owners.whole.hi[axis]) inner.hi[axis] -= rim(above);
    }
    return inner;
}

/// Calls `visit` on boxes that make up `outer` less `inner`. Those with the longest rows are the largest.
template <class Visit>
void for_each_rim(any_box outer, any_box const& inner, Visit const& visit) {
    for (int axis = most_dimensions - 1; axis >= 0; --axis) {
        any_box below = outer;
        any_box above = outer;
        outer.lo[axis] = below.hi[axis] = inner.lo[axis];
        outer.hi[axis] = above.lo[axis] = inner.hi[axis];
        if (!below.empty()) visit(below);
        if (!above.empty()) visit(above);
    }
}

template <class Owners, class Argument>
void note_indexed([[maybe_unused]] Owners const& owners, [[maybe_unused]] Argument& given,
                  [[maybe_unused]] char const* along, [[maybe_unused]] char const* const* dimensions,
                  [[maybe_unused]] input_need& need) {
    if constexpr (array<Argument>) {
        any_array const data = erase(given, "input", 0);
        need.want(data, indexed_by_columns(owners, data, along, dimensions));
    }
}

template <auto const& Program, class Backend, class Where, class... Outputs, std::size_t... Out, class... Inputs>
void run_distributed(Backend const& executor, Where const& where, call_site site, tuple<Outputs*...> const& outputs,
                     std::index_sequence<Out...>, Inputs&... inputs) {
    auto& owners = *internals_of(where);
    auto const part = where.part();
    using domain_type = std::remove_const_t<decltype(part)>;
    auto const run_on = [&](auto const& chosen, domain_type const& points) {
        isotach::run<Program>(
            chosen, points,
            into<decltype(own_share(owners, *item<Out>(outputs)))...>(own_share(owners, *item<Out>(outputs))..., site),
            std::as_const(inputs)...);
    };
    call_key key{&call_kind_tag<Program, Backend, Where, Outputs..., void, Inputs...>, site.file, site.line};
    if constexpr (column_kernel<decltype(Program)>) {
        // It can read its outputs too.
        auto const rehearse = [&](auto const& chosen) {
            run_on(chosen, part);
            using along = typename column_traits_of<Program>::dimension_type;
            input_need* need = chosen.found.inputs;
            (note_indexed(owners, inputs, along::name, dimension_names<domain_type>, *need++), ...);
            (note_indexed(owners, *item<Out>(outputs), along::name, dimension_names<domain_type>, *need++), ...);
        };
        input_halos<Backend, sizeof...(Inputs) + sizeof...(Out)> const halos(executor, owners, key, rehearse, inputs...,
                                                                             *item<Out>(outputs)...);
        halos.start();
        halos.finish();
        halos.perform([&] { run_on(executor, part); });
    } else if constexpr (require_arguments<Backend, domain_type>(mp::mp_list<sid_behind<Outputs>...>{},
                                                                 mp::mp_list<std::remove_const_t<Inputs>...>{})) {
        using loop = loop_following<loops<domain_type, input_sid<Inputs>...>, sid_behind<Outputs>...,
                                    input_sid<Inputs> const...>;
        using verdict = decltype(judge<Program, loop>(std::index_sequence_for<Inputs...>{}));
        if constexpr (is_accepted<verdict>) {
            key.numbers = with_limits<captured<Program, loop, sizeof...(Inputs)>>(
                with_bounds(key.numbers, owners, where.whole()), inputs...);
            ((key.numbers = with_place(key.numbers, owners, *item<Out>(outputs))), ...);
            input_halos<Backend, sizeof...(Inputs)> const halos(
                executor, owners, key, [&](auto const& chosen) { run_on(chosen, part); }, inputs...);
            halos.start();
            // The checked backend must see all of the part before it writes any.
            if constexpr (requires { may_overlap(where); } && !wrapper<Backend> &&
                          !(is_placed<std::remove_const_t<Outputs>> || ...)) {
                auto const run_box = [&](any_box const& points) {
                    run_on(executor, as_domain<domain_type>(points).within(part));
                };
                any_box const inner = interior_of(owners, halos, (axes_in<domain_type, bounds_of<Outputs>> & ...));
                if (may_overlap(where) && halos.has_messages() && !inner.empty()) {
                    try {
                        run_box(inner);
                    } catch (...) {
                        halos.finish();
                        throw;
                    }
                    halos.finish();
                    return for_each_rim(owners.own(), inner, run_box);
                }
            }
            halos.finish();
            halos.perform([&] { run_on(executor, part); });
        } else {
            verdict::report();
        }
    }
}

/// As `argument_at`, but it keeps an argument mutable.
template <std::size_t N, class... Arguments>
constexpr auto& given_at(Arguments&... arguments) {
    return without_name(*hana::at_c<N>(hana::basic_tuple<Arguments*...>(&arguments...)));
}

template <auto const& Program, class Backend, class Where, class Into, std::size_t... Out, std::size_t... In,
          class... Inputs>
void run_distributed_in_order(Backend const& executor, Where const& where, Into& outputs, std::index_sequence<Out...>,
                              std::index_sequence<In...>, Inputs&... inputs) {
    tuple<std::remove_reference_t<decltype(without_name(internals_of(outputs).template output<Out>()))>*...> const
    written(&without_name(internals_of(outputs).template output<Out>())...);
    run_distributed<Program>(executor, where, internals_of(outputs).site, written,
                             std::make_index_sequence<sizeof...(Out)>{}, given_at<In>(inputs...)...);
}

template <auto const& Program>
constexpr auto output_names() {
    if constexpr (has_names<decltype(Program)>)
        return typename std::remove_cvref_t<decltype(Program)>::output_names{};
    else
        return name_list<true>{};
}

}  // namespace detail

/// Exchanges what `Program` reads of its inputs' halos, and runs it on this rank's part.
template <auto const& Program, backend Backend, detail::distributed_domain Where, class... Outputs, class... Inputs>
void run(Backend const& executor, Where const& where, into<Outputs...> outputs, Inputs&&... inputs) {
    auto const written = detail::order_of<Outputs...>(detail::output_names<Program>());
    auto const read = detail::order_of<Inputs...>(detail::input_names<Program>());
    if constexpr (detail::is_order<decltype(written)> && detail::is_order<decltype(read)>)
        detail::run_distributed_in_order<detail::unnamed<Program>>(executor, where, outputs, written, read, inputs...);
}

/// Applies the conditions at the true edges. The decomposition's periodic halos are left to the next exchange.
template <backend Backend, class Domain, class First, class... Rest>
void fill_halo(Backend const& executor, decomposition<Domain> const& where, First first, Rest... rest) {
    if constexpr (detail::is_halo_group<First>) {
        detail::call_site const site = detail::internals_of(first.fields).site;
        detail::grid& owners = *detail::internals_of(where);
        owners.run_once_together(
            {&detail::call_kind_tag<detail::identity, Backend, First, Rest...>, site.file, site.line}, [&] {
                detail::require_own_reads<Backend>(owners, where.part(), first);
                (detail::require_own_reads<Backend>(owners, where.part(), rest), ...);
                detail::fill_interior(executor, where.part(), owners.periodic, first, rest...);
            });
    } else {
        isotach::fill_halo(executor, where, isotach::halo(std::move(first), rest...));
    }
}

}  // namespace isotach
