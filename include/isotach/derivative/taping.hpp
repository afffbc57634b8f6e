// What a time step gets in place of its backend while it is taped. It is no backend, so the operations here, which have
// adjoints, are the only ones that compile with it.
#pragma once

#include <isotach/derivative/taped_fill.hpp>

#include <utility>

namespace isotach {
namespace detail {

template <class Backend>
struct taping {
    using memory_space = typename Backend::memory_space;
    tape<Backend>* written;

    void wait() const { written->executor.wait(); }
};

/// The last of the forms of `prepare`, once names and members are gone.
template <auto const& Program, class Backend, class... Dims, class... Outputs, class... Inputs>
    requires(!has_names<decltype(Program)> && !has_members<Program, Outputs..., Inputs...>)
static void prepare(Backend const& executor, domain<Dims...> const& where, into<Outputs...>& outputs,
                    taping<Backend> const& action, Inputs const&... inputs) {
    // The run's own checks come first.
    auto const record_and_run = [&](auto const& describe, auto const& work) {
        record_program<Program, false>(*action.written, where, internals_of(outputs).site,
                                       internals_of(outputs).pointers(), typename real_arrays_among<Inputs...>::type{},
                                       inputs...);
        executing<Backend>{executor}(describe, work);
    };
    prepare<Program>(executor, where, outputs, record_and_run, inputs...);
}

template <class Op>
using is_plain_sum = std::bool_constant<std::is_same_v<Op, built_in_op<op_kind::sum>> ||
                                        std::is_same_v<Op, built_in_op<op_kind::exact_sum>>>;

template <class Backend, class Where, class To, class From>
void record_copy(taping<Backend> const& executor, [[maybe_unused]] Where const& where, call_site site, To& to,
                 From const& from) {
    for_each_copy(to, from, site, [&]<class Output, class Input>(Output& output, Input const& input) {
        if constexpr (!number<Output>) {
            auto points = output.bounds();
            if constexpr (is_domain<Where>) points = bounds_of<Output>(overlaid<bounds_of<Output>>(points.box, where));
            record_program<identity, false>(*executor.written, points, site, tuple<Output*>(&output),
                                            typename real_arrays_among<Input>::type{}, input);
        }
    });
}

template <auto const& Program, class... Outputs>
constexpr bool require_taped_run() {
    static_assert(
        !has_op<Outputs...>,
        "isotach: in a step that is reversed, a sum goes to a field of the state, by reduce(..., into(total), "
        "op::sum, ...); the host's arithmetic has no adjoint");
    constexpr bool is_traced = !column_kernel<decltype(unnamed<Program>)>;
    static_assert(is_traced,
                  "isotach: a step that is reversed runs no column kernel, whose reads and writes are unknown; write "
                  "it as a scan");
    return is_traced && !has_op<Outputs...>;
}

}  // namespace detail

template <auto const& Program, class Backend, class... Dims, class... Outputs, class... Inputs>
static void run(detail::taping<Backend> const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                Inputs const&... inputs) {
    if constexpr (detail::require_taped_run<Program, Outputs...>())
        executor.written->perform(
            [&] { detail::prepare<Program>(executor.written->executor, where, outputs, executor, inputs...); });
}

template <auto const& Program = detail::fields, class Backend, class... Dims, class... Outputs, detail::op_list Ops,
          class... Inputs>
static void reduce(detail::taping<Backend> const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                   Ops const& ops, Inputs const&... inputs) {
    static_assert(
        detail::mp::mp_all_of<detail::components_of<Ops>, detail::is_plain_sum>::value,
        "isotach: of the reductions, only op::sum and op::exact_sum without an initial value have an adjoint");
    executor.written->perform([&] {
        detail::component_pointers(tuple<Inputs const*...>(&inputs...)).unpack([&]<class... Each>(Each const*... each) {
            detail::record_program<detail::taking_roles<Program, detail::roles_of<Inputs...>>, true>(
                *executor.written, where, detail::internals_of(outputs).site,
                detail::component_pointers(detail::internals_of(outputs).pointers()),
                typename detail::real_arrays_among<Each...>::type{}, *each...);
        });
        isotach::reduce<Program>(executor.written->executor, where, std::move(outputs), ops, inputs...);
    });
}

/// Always a mistake.
template <auto const& Program = detail::fields, class Backend, class... Dims, detail::op_list Ops>
static auto reduce(detail::taping<Backend> const&, domain<Dims...> const&, Ops const&, auto const&...) {
    static_assert(
        detail::never<Ops>,
        "isotach: in a step that is reversed, a sum goes to a field of the state, by reduce(..., into(total), "
        "op::sum, ...); the host's arithmetic has no adjoint");
    return detail::shaped_like<Ops>([](int) { return 0.0; });
}

template <class Backend, class... Dims, class... Groups>
void fill_halo(detail::taping<Backend> const& executor, domain<Dims...> const& interior, Groups... groups) {
    executor.written->perform([&] {
        (detail::record_fill(*executor.written, interior, 0, groups), ...);
        detail::fill_interior(detail::filling{}, executor.written->executor, interior, 0, groups...);
    });
}

template <class Backend, class... Dims, class... Fields, class... Conditions>
void fill_halo(detail::taping<Backend> const& executor, domain<Dims...> const& interior, into<Fields...> fields,
               Conditions... conditions) {
    isotach::fill_halo(executor, interior, isotach::halo(std::move(fields), conditions...));
}

template <class Backend, class... Dims, class To, class From>
void copy(detail::taping<Backend> const& executor, domain<Dims...> const& where, into<To> to, From const& from) {
    if (where.empty()) return;
    executor.written->perform([&] {
        detail::record_copy(executor, where, detail::internals_of(to).site,
                            detail::internals_of(to).template output<0>(), from);
        isotach::copy(executor.written->executor, where, std::move(to), from);
    });
}

template <class Backend, class To, class From>
void copy(detail::taping<Backend> const& executor, into<To> to, From const& from) {
    executor.written->perform([&] {
        detail::record_copy(executor, detail::own_bounds{}, detail::internals_of(to).site,
                            detail::internals_of(to).template output<0>(), from);
        isotach::copy(executor.written->executor, std::move(to), from);
    });
}

}  // namespace isotach
