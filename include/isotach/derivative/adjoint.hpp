// `adjoint`, and its run. That works out the regions of the run that it reverses, runs the adjoint's graph on them, and
// sums the gradients of inputs that lack a dimension.
#pragma once

#include <isotach/derivative/adjoint_graph.hpp>
#include <isotach/derivative/interior.hpp>
#include <isotach/derivative/tangent.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/dispatch/reduce.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/language/stencil.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <auto const& Program, int... Listed>
struct adjoint_program {
    /// Always a mistake.
    template <class... Arguments>
    constexpr int operator()(Arguments...) const {
        static_assert(never<Arguments...>,
                      "isotach: an adjoint is run on its own, by isotach::run on one rank's domain; no program calls "
                      "it. For second derivatives, take the adjoint of a tangent");
        return 0;
    }
};

template <class T>
concept real_array = sid<T> && std::is_pointer_v<cursor_of<T>> && real<element_at<cursor_of<T>>>;

template <class Program>
inline constexpr bool is_adjoint = false;
template <auto const& Program, int... Listed>
inline constexpr bool is_adjoint<adjoint_program<Program, Listed...> const&> = true;

/// A tape learns only at run time which gradients it wants.
template <class Output, bool IsOptional = false>
struct added_output {
    static constexpr bool is_optional = IsOptional;
    Output data;
    bool is_wanted = true;
};

template <class Output>
inline constexpr bool is_added = false;
template <class Output, bool IsOptional>
inline constexpr bool is_added<added_output<Output, IsOptional>> = true;

template <class Output>
constexpr auto& gradient_in(Output& output) {
    if constexpr (is_added<Output>)
        return output.data;
    else
        return output;
}

template <class Output>
using gradient_behind = std::remove_reference_t<decltype(gradient_in(std::declval<Output&>()))>;

/// The dimensions of `Loop` along `Axes`.
template <class Loop, axis_set Axes>
struct along_axes {
    template <class Dim>
    using fn = std::bool_constant<has_axis(Axes, Loop::template axis<Dim>)>;
    using type = mp::mp_copy_if_q<Loop, along_axes>;
};

template <class Domain, class Loop>
Domain part_along(box<Loop::rank> const& points) {
    return Domain(overlaid<Domain>({}, Loop(points.empty() ? box<Loop::rank>{} : points)));
}

/// Hints name the stages of the user's program.
template <class Backend>
auto const& without_hints(Backend const& executor) {
    if constexpr (requires { typename Backend::allocates_as; })
        return without_hints<typename Backend::allocates_as>(executor);
    else
        return executor;  // NOLINT(bugprone-return-const-ref-from-parameter): callers hold their argument.
}

inline constexpr stencil sum_of_two = [](auto a, auto b) { return a() + b(); };

/// Where an adjoint's graph writes the gradient of the argument `Argument`, which goes to an `Output`.
template <class Layout, class Domain, class Backend, int Argument, class Output>
class gradient_target {
    using loop = typename Layout::domain_type;
    using own = gradient_behind<Output>;
    using full = typename along_axes<loop, axes_in<loop, Domain>>::type;
    using element = element_with<Layout::adjoint_type(Argument).element>;
    static constexpr bool is_summed = bounds_of<own>::rank < Domain::rank;

public:
    static constexpr bool reads_output = is_added<Output> && !is_summed;
    using wanted = wanted_gradient<Argument, std::conditional_t<reads_output, element_at<cursor_of<own>>, void>>;

    gradient_target(Backend const& executor, Output& output, box<loop::rank> const& points, call_site site)
        : output_(gradient_in(output)), points_(points) {
        if constexpr (is_added<Output>) is_wanted_ = output.is_wanted;
        if (!is_wanted_) points_ = {};
        if constexpr (is_summed)
            terms_ = isotach::make_field<element>(executor, part_along<full, loop>(points_), "gradient", site);
    }

    own const& output() const { return output_; }

    /// As an output of a run.
    decltype(auto) written() {
        constexpr bool is_optional = requires { requires Output::is_optional; };
        using place =
            typename along_axes<loop, max_of(Layout::own_axes(Argument), is_optional ? only_axis(0) : 0)>::type;
        if constexpr (place::rank == 0)
            return data();
        else
            return placed_output<decltype(data()), place>{data(), part_along<place, loop>(points_)};
    }

    void finish([[maybe_unused]] Backend const& executor, [[maybe_unused]] call_site site) const {
        if (!is_wanted_) return;
        if constexpr (is_summed && is_added<Output>) {
            auto const kept = part_along<bounds_of<own>, loop>(points_);
            auto total = isotach::make_field<element>(executor, kept, "gradient", site);
            sum_into(executor, total, site);
            isotach::run<sum_of_two>(without_hints(executor), kept, into<own&>(output_, site), std::as_const(output_),
                                     total);
        } else if constexpr (is_summed) {
            sum_into(executor, output_, site);
        }
    }

private:
    auto& data() {
        if constexpr (is_summed)
            return terms_;
        else
            return output_;
    }

    template <class Total>
    void sum_into(Backend const& executor, Total& total, call_site site) const {
        using sum = built_in_op<is_reproducible ? op_kind::exact_sum : op_kind::sum>;
        isotach::reduce(executor, part_along<full, loop>(points_), into<Total&>(total, site), sum{}, terms_);
    }

    own& output_;
    box<loop::rank> points_;
    bool is_wanted_ = true;
    std::conditional_t<is_summed, field<element, typename Backend::memory_space, full>, tuple<>> terms_;
};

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

/// How many of an adjoint's arguments, which have the `Roles`, are the inputs of its program; or else 0.
template <auto const& Program, class Loop, class Roles, int Count = 1>
constexpr int inputs_before_seeds() {
    if constexpr (Count >= int{mp::mp_size<Roles>::value}) {
        return 0;
    } else {
        constexpr bool fits = []<class... Own>(mp::mp_list<Own...>) {
            if constexpr (takes<std::remove_cvref_t<decltype(Program)>, decltype(wires_for<Loop, Own>())...>())
                return component_count<decltype(Program(wires_for<Loop, Own>()...))> ==
                       starts_of<Roles>.total() - starts_of<Roles>.of[Count];
            else
                return false;
        }(mp::mp_take_c<Roles, Count>{});
        if constexpr (fits)
            return Count;
        else
            return inputs_before_seeds<Program, Loop, Roles, Count + 1>();
    }
}

/// The components of the inputs `Listed` that have gradients, and the output of each.
template <int Capacity>
struct gradient_list {
    int outputs = 0;
    node_list<Capacity> input, output;
};

template <class Given, class Inputs, int... Listed>
inline constexpr auto gradients_of = []<class... Each>(mp::mp_list<Each...>) {
    constexpr bool is_real[] = {holds_reals<element_at<cursor_of<Each const>>>...};
    gradient_list<sizeof...(Each)> found;
    for (int const listed : {Listed...})
        for (int n = starts_of<Given>.of[listed]; n < starts_of<Given>.of[listed + 1]; ++n, ++found.outputs)
            if (is_real[n]) found.input.add(n), found.output.add(found.outputs);
    return found;
}(Inputs{});

template <auto const& Value>
struct held_constant {
    static constexpr auto const& value = Value;
};

template <class Input>
using is_connectivity = std::bool_constant<table<Input>>;

/// The program that takes the components of inputs in `Roles`.
template <auto const& Program, class Roles>
inline constexpr auto const& taking_roles = by_members<Program, mp::mp_list<>, Roles>::program;
template <auto const& Program, class Roles>
    requires mp::mp_all_of<Roles, std::is_void>::value
inline constexpr auto const& taking_roles<Program, Roles> = Program;

template <class Output, class Input>
constexpr bool require_gradient() {
    if constexpr (require_no_table_gradient<!is_lookup_input<Input>>() && require_writable<Output>()) {
        constexpr bool fits = has_dimensions_within<bounds_of<Output>, bounds_of<Input const>> &&
                              bounds_of<Output>::rank == bounds_of<Input const>::rank &&
                              real<element_at<cursor_of<Output>>>;
        static_assert(fits,
                      "isotach: a gradient goes to a field of reals with the dimensions of its input; that of a plain "
                      "number to a field on isotach::domain{}");
        return fits;
    }
    return false;
}

/// `Given` lists the arguments as the user gave them. The first `Count` are the program's.
template <auto const& Program, int Count, class Given, class Backend, class Domain, class Action, class... Outputs,
          class... Arguments, int... In, int... Seed, int... Out, class Gradients>
static void prepare_gradients(Backend const& executor, Domain const& where, call_site site, char const* spelling,
                              Action const& action, tuple<Outputs*...> const& outputs,
                              tuple<Arguments const*...> const& arguments, int_list<In...>, int_list<Seed...>,
                              int_list<Out...>, Gradients) {
    using mp::mp_list;
    using all = mp_list<Arguments...>;
    using written = mp_list<Outputs...>;
    constexpr int first_seed = sizeof...(In);
    constexpr auto const& gradients = Gradients::value;
    using inputs = mp_list<input_sid<type_at<all, In>>...>;
    using seeds =
        mp_list<std::conditional_t<is_placed<type_at<all, first_seed + Seed>>, type_at<all, first_seed + Seed>,
                                   seed_behind<type_at<all, first_seed + Seed>>>...>;
    if constexpr ((require_gradient<gradient_behind<type_at<written, gradients.output[Out]>>,
                                    type_at<inputs, gradients.input[Out]>>() &&
                   ...))
        if constexpr (require_arguments<Backend, Domain>(
                          mp_list<gradient_behind<type_at<written, gradients.output[Out]>>...>{},
                          mp_list<seed_behind<Arguments>...>{})) {
            using loop = loop_following<loops<Domain>, gradient_behind<type_at<written, gradients.output[Out]>>...,
                                        seed_behind<Arguments> const...>;
            using roles = mp::mp_apply<roles_of, mp::mp_take_c<Given, Count>>;
            constexpr auto const& flat = taking_roles<Program, roles>;
            using diagnostic = decltype(diagnose<flat, loop>(std::make_index_sequence<first_seed>{}));
            if constexpr (is_accepted<diagnostic>)
                adjoint_run<flat, loop, Domain, mp_list<type_at<written, gradients.output[Out]>...>,
                            int_list<gradients.input[Out]...>, inputs,
                            seeds>::prepare(executor, where, site, spelling, action,
                                            *item<gradients.output[Out]>(outputs)..., as_sid(*item<In>(arguments))...,
                                            as_sid(*item<first_seed + Seed>(arguments))...);
            else
                diagnostic::report();
        }
}

template <auto const& Adjoint, auto const& Program, int... Listed, class Backend, class Domain, class... Outputs,
          class Action, class... Arguments>
static void prepare_adjoint(adjoint_program<Program, Listed...>, Backend const& executor, Domain const& where,
                            into<Outputs...>& outputs, Action const& action, Arguments const&... arguments) {
    using given = mp::mp_list<Arguments...>;
    using components = components_of<tuple<Arguments...>>;
    constexpr bool is_on_grid = !mp::mp_any_of<components, is_connectivity>::value;
    static_assert(is_on_grid, "isotach: a program with connectivities has a tangent, but no adjoint");
    if constexpr (is_on_grid && require_traced_program<!column_kernel<decltype(Program)>>()) {
        constexpr int count = inputs_before_seeds<Program, loop_domain<Domain, scalar<int>>, roles_of<Arguments...>>();
        static_assert(count > 0,
                      "isotach: an adjoint takes the inputs of its program, and then a seed for each result");
        if constexpr (count > 0 && require_listed_inputs<max_of(count, count > 0 ? 0 : max_inputs), Listed...>()) {
            constexpr int first_seed = starts_of<given>.of[count];
            using inputs = mp::mp_transform<input_sid, mp::mp_take_c<components, first_seed>>;
            using gradients = held_constant<gradients_of<given, inputs, Listed...>>;
            constexpr bool are_real =
                gradients::value.input.count > 0 && ((structured<type_at<given, Listed>> ||
                                                      gradients::value.input.find(starts_of<given>.of[Listed]) >= 0) &&
                                                     ...);
            if constexpr (require_derivative<are_real>()) {
                constexpr bool matches =
                    gradients::value.outputs == component_count<tuple<std::remove_cvref_t<Outputs>...>>;
                static_assert(
                    matches,
                    "isotach: an adjoint's into(...) has a gradient for each listed input, and a bundle for a bundle");
                if constexpr (matches)
                    prepare_gradients<Program, count, given>(
                        executor, where, internals_of(outputs).site, spelling_of<Adjoint>(), action,
                        component_pointers(internals_of(outputs).pointers()),
                        component_pointers(tuple<Arguments const*...>(&arguments...)), first_ints<first_seed>{},
                        first_ints<starts_of<given>.total() - first_seed>{}, first_ints<gradients::value.input.count>{},
                        gradients{});
            }
        }
    }
}

/// For those who only look at a job.
template <auto const& Program, class Backend, class Domain, class Into, class Action, class... Inputs>
static void prepare_or_adjoint(Backend const& executor, Domain const& where, Into& outputs, Action const& action,
                               Inputs const&... inputs) {
    if constexpr (is_adjoint<decltype((Program))>)
        prepare_adjoint<Program>(Program, executor, where, outputs, action, inputs...);
    else
        prepare<Program>(executor, where, outputs, action, inputs...);
}

}  // namespace detail

/// The adjoint program. It takes the inputs of `Program` and then a seed for each result, and writes the gradient of
/// each of its inputs `N`, on all points that the input must cover.
template <auto const& Program, int... N>
inline constexpr auto adjoint = detail::adjoint_program<Program, N...>{};

/// In an adjoint's `into`: the gradient is added to what `output` holds.
template <class Output>
constexpr auto added_to(Output&& output) {
    return isotach::map(
        [&]<class Field>(Field& field) {
            using held = std::conditional_t<std::is_lvalue_reference_v<Output>, Field&, Field>;
            return detail::added_output<held>{std::forward<held>(field)};
        },
        output);
}

template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
    requires detail::is_adjoint<decltype((Program))>
static void run(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                Inputs const&... inputs) {
    detail::prepare_adjoint<Program>(Program, executor, where, outputs, detail::executing<Backend>{executor},
                                     inputs...);
}

}  // namespace isotach
