// `run` on a decomposition.
#pragma once

#include <isotach/dispatch/run.hpp>
#include <isotach/distributed/halos.hpp>
#include <isotach/distributed/interior.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// The output as this rank writes it. On a mesh, its domain is local already.
template <class Owners, class Output>
decltype(auto) own_part([[maybe_unused]] Owners const& owners, Output& output) {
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

/// On a mesh, an output's own domain can hold copies.
template <class Owners, class Output>
bool writes_copies([[maybe_unused]] Owners const& owners) {
    if constexpr (!std::is_same_v<Owners, grid>)
        for (char const* const* name = dimension_names<own_domain<Output>>; *name != nullptr; ++name)
            if (owners.has_copies_along(*name)) return true;
    return false;
}

/// Calls `run_box` on all of `inner` while the messages travel. A GPU's host is soon in `finish`, which moves them.
template <class Backend, class Owners, class Halos, class Run>
void run_interior([[maybe_unused]] Backend const& executor, [[maybe_unused]] Owners const& owners,
                  [[maybe_unused]] Halos const& halos, [[maybe_unused]] axis_set written, any_box const& inner,
                  Run const& run_box) {
    if constexpr (std::is_same_v<typename Backend::memory_space, device_memory>) {
        run_box(inner);
    } else {
        // A long message needs many calls of MPI. One that is late costs at most this part of the interior's time.
        constexpr int patience_divisor = 32;
        auto const start = std::chrono::steady_clock::now();
        for_each_slab(executor, owners, halos.dry_run(), written, inner, [&](any_box const& slab) {
            halos.progress((std::chrono::steady_clock::now() - start) / patience_divisor);
            run_box(slab);
        });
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
static void run_numbered(Backend const& executor, Where const& where, call_site site, tuple<Outputs*...> const& outputs,
                         std::index_sequence<Out...>, Inputs&... inputs) {
    auto& owners = *internals_of(where);
    auto const part = where.part();
    using domain_type = std::remove_const_t<decltype(part)>;
    auto const run_on = [&](auto const& action, domain_type const& points) {
        into<decltype(own_part(owners, *item<Out>(outputs)))...> own(own_part(owners, *item<Out>(outputs))..., site);
        prepare<Program>(executor, points, own, action, std::as_const(inputs)...);
    };
    executing<Backend> const for_real{executor};
    call_key key{&call_kind_tag<Program, Backend, Where, Outputs..., void, Inputs...>, code_of_call<Program>(), site};
    if constexpr (column_kernel<decltype(Program)>) {
        // It can read its outputs too.
        auto const rehearse = [&](noting_needs const& noting) {
            run_on(noting, part);
            using along = typename column_traits_of<Program>::dimension_type;
            input_need* need = noting.found.inputs;
            [[maybe_unused]] int const in_order[] = {
                0, (note_indexed(owners, inputs, along::name, dimension_names<domain_type>, *need++), 0)...};
            (note_indexed(owners, *item<Out>(outputs), along::name, dimension_names<domain_type>, *need++), ...);
        };
        input_halos<Backend, sizeof...(Inputs) + sizeof...(Out)> const halos(executor, owners, key, {}, rehearse,
                                                                             inputs..., *item<Out>(outputs)...);
        halos.start();
        halos.finish();
        halos.perform([&] { run_on(for_real, part); });
    } else if constexpr (require_arguments<Backend, domain_type>(mp::mp_list<sid_behind<Outputs>...>{},
                                                                 mp::mp_list<std::remove_const_t<Inputs>...>{})) {
        using loop = loop_following<loops<domain_type, input_sid<Inputs>...>, sid_behind<Outputs>...,
                                    input_sid<Inputs> const...>;
        using diagnostic = decltype(diagnose<Program, loop>(std::index_sequence_for<Inputs...>{}));
        if constexpr (is_accepted<diagnostic>) {
            using program = program_graph<Program, loop, sizeof...(Inputs)>;
            using owners_type = std::remove_reference_t<decltype(owners)>;
            call_traits const traits{reads_copies<program>(owners) ||
                                         (writes_copies<owners_type, std::remove_const_t<Outputs>>(owners) || ...),
                                     passed_limits<program>.count > 0, false, scales_of_inputs<program>()};
            key.numbers = with_bounds(key.numbers, owners, where.whole());
            ((key.numbers = with_place(key.numbers, owners, *item<Out>(outputs))), ...);
            input_halos<Backend, sizeof...(Inputs)> const halos(
                executor, owners, key, traits, [&](noting_needs const& noting) { run_on(noting, part); }, inputs...);
            halos.start();
            // The checked backend must see all of the part before it writes any.
            if constexpr (!wrapper<Backend> && !(is_placed<std::remove_const_t<Outputs>> || ...)) {
                auto const on_box = [&](auto const& action, any_box const& points) {
                    run_on(action, as_domain<domain_type>(points).within(part));
                };
                auto const run_box = [&](any_box const& points) { on_box(for_real, points); };
                any_box const own = as_any_box(part.box);
                constexpr axis_set written = (axes_in<domain_type, bounds_of<Outputs>> & ...);
                any_box const inner = may_overlap(where) && halos.has_messages()
                                          ? interior_of(executor, owners, halos, written, own, on_box)
                                          : any_box{};
                if (!inner.empty()) {
                    try {
                        run_interior(executor, owners, halos, written, inner, run_box);
                    } catch (...) {
                        if (!owners.steps.is_broken()) halos.finish();
                        throw;
                    }
                    halos.finish();
                    return for_each_rim(own, inner, run_box);
                }
            }
            halos.finish();
            halos.perform([&] { run_on(for_real, part); });
        } else {
            diagnostic::report();
        }
    }
}

/// `Program` takes the components of the arguments, in order.
template <auto const& Program, class Backend, class Where, class... Outputs, class... Inputs>
static void run_distributed(Backend const& executor, Where const& where, call_site site,
                            tuple<Outputs*...> const& outputs, Inputs&... inputs) {
    run_numbered<Program>(executor, where, site, outputs, std::index_sequence_for<Outputs...>{}, inputs...);
}

template <auto const& Program, class Use, class Into, std::size_t... Out, std::size_t... In, class... Inputs>
static void with_ordered_components(Use const& use, Into& outputs, std::index_sequence<Out...>,
                                    std::index_sequence<In...>, Inputs&... inputs) {
    tuple<std::remove_reference_t<decltype(without_name(internals_of(outputs).template output<Out>()))>*...> const
    written(&without_name(internals_of(outputs).template output<Out>())...);
    call_site const site = internals_of(outputs).site;
    if constexpr (has_members<Program, decltype(*item<Out>(written))..., unnamed_type<Inputs>...>) {
        using flat =
            by_members<Program, roles_of<decltype(without_name(internals_of(outputs).template output<Out>()))...>,
                       roles_of<decltype(argument_at<In>(inputs...))...>>;
        auto const each_written = component_pointers(written);
        component_pointers(tuple<decltype(&argument_at<In>(inputs...))...>(&argument_at<In>(inputs...)...))
            .unpack([&](auto*... each) {
                use(held_constant<flat::program>{}, flat::naming_members(site), each_written, *each...);
            });
    } else {
        use(held_constant<Program>{}, site, written, argument_at<In>(inputs...)...);
    }
}

/// Calls `use(program, site, outputs, inputs...)` without names and bundles. The inputs stay mutable.
template <auto const& Program, class Use, class... Outputs, class... Inputs>
static void with_components(Use const& use, into<Outputs...>& outputs, Inputs&... inputs) {
    auto const written = order_of<Outputs...>(output_names<Program>());
    auto const read = order_of<Inputs...>(input_names<Program>());
    if constexpr (is_order<decltype(written)> && is_order<decltype(read)>)
        with_ordered_components<unnamed<Program>>(use, outputs, written, read, inputs...);
}

}  // namespace detail

/// Exchanges what `Program` reads of its inputs' halos, and runs it on this rank's part.
template <auto const& Program, backend Backend, detail::distributed_domain Where, class... Outputs, class... Inputs>
static void run(Backend const& executor, Where const& where, into<Outputs...> outputs, Inputs&&... inputs) {
    auto const start = [&] < auto const & Flat > (detail::held_constant<Flat>, detail::call_site site,
                                                  auto const& written, auto&... read) {
        detail::run_distributed<Flat>(executor, where, site, written, read...);
    };
    detail::with_components<Program>(start, outputs, inputs...);
}

}  // namespace isotach
