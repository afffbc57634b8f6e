// `prepare` for column kernels. As for programs, it returns at once with nothing to write, and otherwise checks the
// arguments, binds them, and calls `action(describe, job, names, site)`.
#pragma once

#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/column_arguments.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/dispatch/members.hpp>
#include <isotach/dispatch/traffic.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/kernel/observer.hpp>
#include <isotach/plan/diagnostic.hpp>
#include <isotach/storage/allocator.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/set.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The SID that stands for an argument in the checks on types: numbers and scratch have no dimensions or memory space.
template <class Argument>
using column_sid = std::conditional_t<sid<Argument>, Argument, scalar<int>>;

template <class Across, class Argument>
inline constexpr bool is_scratch_across = false;
template <class Across, class T, class... Dims>
inline constexpr bool is_scratch_across<Across, scratch_request<T, Dims...>> = (Across::template has<Dims> || ...);

template <class Dim, class Domain, class... Outputs, class... Inputs>
constexpr bool require_column_arguments(mp::mp_list<Outputs...>, mp::mp_list<Inputs...>) {
    using across = mp::mp_remove<Domain, Dim>;
    if constexpr (!require_count<sizeof...(Outputs), sizeof...(Inputs)>())
        return false;
    else if constexpr (!Domain::template has<Dim>)
        static_assert(never<Dim>, "isotach: the domain lacks the column kernel's dimension; give it a range along it");
    else if constexpr (!all_hold<(number<Inputs> || sid<Inputs const> || is_scratch_request<Inputs>)...>)
        static_assert(never<Dim>,
                      "isotach: a column kernel's input is a field, a view, a number, a position, a SID, scratch, or a "
                      "bundle or an array of such");
    else if constexpr (!(has_dimensions_within<across, bounds_of<Outputs>> && ...))
        static_assert(never<Dim>,
                      "isotach: each column needs elements of its own, so an output of a column kernel must have "
                      "every dimension of the domain but the kernel's");
    else if constexpr (any_holds<is_scratch_across<across, Inputs>...>)
        static_assert(never<Dim>, "isotach: scratch belongs to one column, so it takes no range across the columns");
    else
        return require_no_lookup<Inputs...>() && require_not_unblocked<Outputs..., Inputs const...>();
    return false;
}

template <auto const& Kernel, int Outputs, class Backend, class Domain, class Action, int... N, class... Arguments>
static void prepare_columns(Backend const& executor, Domain const& where, call_site site, Action const& action,
                            std::integer_sequence<int, N...>, Arguments&... arguments) {
    using along = typename column_traits_of<Kernel>::dimension_type;
    // Neighbouring columns follow the first output's memory. A single column gets an axis of one point.
    using named =
        mp::mp_set_intersection<bounds_of<mp::mp_first<mp::mp_list<Arguments...>>>, mp::mp_remove<Domain, along>>;
    using across = std::conditional_t<named::rank == 0, domain<mp::mp_first<filler_axes>>, named>;
    using all = mp::mp_set_union<across, bounds_of<column_sid<Arguments>>...>;

    auto const columns = as_loop<across>(where);
    using space = typename Backend::memory_space;
    default_float_modes const modes;
    stray_record on_host;
    stray_record* const strays = memory<space>::strays(on_host, site);
    column_binder<along, across, all, Outputs, sizeof...(N)> binder(columns, as_loop<domain<along>>(where), strays,
                                                                    site);
    using body = typename column_traits_of<Kernel>::body_type;
    using check = index_check_of<Kernel>;
    constexpr bool callable = std::is_invocable_v<
        body, index_range,
        typename decltype(binder.template take<N>(arguments).within)::template accessor_type<check>...>;
    static_assert(callable,
                  "isotach: a column kernel's body takes the levels, then one `auto` parameter for each output, then "
                  "one for each input");
    if constexpr (callable) {
        static_assert(
            std::is_void_v<std::invoke_result_t<
                body, index_range,
                typename decltype(binder.template take<N>(arguments).within)::template accessor_type<check>...>>,
            "isotach: a column kernel's body returns nothing; it assigns to its outputs");
        auto const whole = where.whole();
        if (whole.size(along{}) != where.size(along{}))
            refuse(site, "a column kernel needs whole columns, [%lld, %lld) along %s, but the part has [%lld, %lld)",
                   static_cast<long long>(whole.lo(along{})), static_cast<long long>(whole.hi(along{})), along::name,
                   static_cast<long long>(where.lo(along{})), static_cast<long long>(where.hi(along{})));
        auto const levels = indices_along<along>(where.lo(along{}), where.hi(along{}), {"the domain", 0, ""}, site);
        // Braces take the arguments in order.
        tuple<decltype(binder.template take<N>(arguments))...> const taken{binder.template take<N>(arguments)...};
        auto const bound = compose<space>(columns, item<N>(taken).across...);
        column_job<Kernel, check, std::remove_const_t<decltype(bound)>, decltype(item<N>(taken).within)...> const work{
            bound, levels.lo, levels.hi, binder.scratch_bytes(), {item<N>(taken).within...}};
        require_on_device(device_to_check(executor, site), binder.checked(), sizeof...(N), site);
        binder.check_overlaps();
        label const labels[] = {binder.template called<N>(
            is_scratch_request<std::remove_const_t<Arguments>> ? "scratch" : name_of(arguments))...};
        auto const describe = [&] {
            return observed_call{call_kind::column_kernel, spelling_of<Kernel>(), site,
                                 touched_bytes(binder.checked(), Outputs, sizeof...(N))};
        };
        action(describe, work, column_names{labels, dimension_names<across>}, site);
        strays->refuse_if_any();
    }
}

template <auto const& Program, class Backend, class... Dims, class... Outputs, class Action, class... Inputs>
    requires(column_kernel<decltype(Program)> && !has_members<Program, Outputs..., Inputs...>)
static void prepare(Backend const& executor, domain<Dims...> const& where, into<Outputs...>& outputs,
                    Action const& action, Inputs const&... inputs) {
    if (where.empty()) return;
    using along = typename column_traits_of<Program>::dimension_type;
    if constexpr (require_column_arguments<along, domain<Dims...>>(mp::mp_list<Outputs...>{}, mp::mp_list<Inputs...>{}))
        if constexpr (require_memory<Backend, Outputs..., column_sid<Inputs const>...>())
            internals_of(outputs).unpack([&](call_site site, auto&... each) {
                prepare_columns<Program, sizeof...(Outputs)>(
                    executor, where, site, action,
                    std::make_integer_sequence<int, sizeof...(Outputs) + sizeof...(Inputs)>{}, each..., inputs...);
            });
}

}  // namespace isotach::detail
