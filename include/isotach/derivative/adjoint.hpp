// `adjoint`: sorting its arguments into inputs, seeds and gradients, and checking their types.
#pragma once

#include <isotach/derivative/adjoint_run.hpp>
#include <isotach/derivative/tangent.hpp>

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
                      "isotach: an adjoint is run on its own, by isotach::run; no program calls "
                      "it. For second derivatives, take the adjoint of a tangent");
        return 0;
    }
};

template <class Program>
inline constexpr bool is_adjoint = false;
template <auto const& Program, int... Listed>
inline constexpr bool is_adjoint<adjoint_program<Program, Listed...> const&> = true;

/// What a program gets for an input in `Role`, whose components are its arguments from `First` on.
template <class Loop, class Role, int First, int... N>
constexpr auto wires_for(int_list<N...>) {
    return regrouped<Role, 0>(argument_wire<Loop, First + N>{}...);
}

/// How many of an adjoint's arguments, which have the `Roles`, are the inputs of its program; or else 0.
template <auto const& Program, class Loop, class Roles, int Count = 1>
constexpr int inputs_before_seeds() {
    if constexpr (Count >= int{mp::mp_size<Roles>::value}) {
        return 0;
    } else {
        using own = mp::mp_take_c<Roles, Count>;
        constexpr bool fits = []<class... Own, int... First>(mp::mp_list<Own...>, int_list<First...>) {
            if constexpr (takes<std::remove_cvref_t<decltype(Program)>,
                                decltype(wires_for<Loop, Own, First>(each_component<Own>{}))...>())
                return component_count<decltype(Program(wires_for<Loop, Own, First>(each_component<Own>{})...))> ==
                       starts_of<Roles>.total() - starts_of<Roles>.of[Count];
            else
                return false;
        }(own{}, starts_in<own>{});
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

/// The program that takes the components of inputs in `Roles`.
template <auto const& Program, class Roles>
inline constexpr auto const& taking_roles = by_members<Program, mp::mp_list<>, Roles>::program;
template <auto const& Program, class Roles>
    requires mp::mp_all_of<Roles, std::is_void>::value
inline constexpr auto const& taking_roles<Program, Roles> = Program;

/// An input's dimensions, with those of a look-up table.
template <class Input>
struct all_dimensions : std::type_identity<bounds_of<Input const>> {};
template <is_lookup_input Input>
struct all_dimensions<Input>
    : std::type_identity<mp::mp_append<bounds_of<Input const>, typename cursor_of<Input const>::dimensions>> {};

/// What stands for a gradient when the order of the loops is chosen.
template <class Output, class Input>
using leading_for = std::conditional_t<is_lookup_input<Input>, Input const, gradient_behind<Output>>;

template <class Backend, class Output, class Input>
constexpr bool require_gradient() {
    if constexpr (require_writable<Output>()) {
        using dimensions = typename all_dimensions<Input>::type;
        constexpr bool fits = has_dimensions_within<bounds_of<Output>, dimensions> &&
                              bounds_of<Output>::rank == dimensions::rank && real<element_at<cursor_of<Output>>>;
        static_assert(fits,
                      "isotach: a gradient goes to a field of reals with the dimensions of its input; that of a plain "
                      "number to a field on isotach::domain{}");
        return fits && require_memory<Backend, Output>();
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
    if constexpr ((require_gradient<Backend, gradient_behind<type_at<written, gradients.output[Out]>>,
                                    type_at<inputs, gradients.input[Out]>>() &&
                   ...)) {
        using loop = loop_following<
            loops<Domain, type_at<inputs, In>...>,
            leading_for<type_at<written, gradients.output[Out]>, type_at<inputs, gradients.input[Out]>>...,
            seed_behind<Arguments> const...>;
        using roles = mp::mp_apply<roles_of, mp::mp_take_c<Given, Count>>;
        constexpr auto const& flat = taking_roles<Program, roles>;
        using diagnostic = decltype(diagnose<flat, loop>(std::make_index_sequence<first_seed>{}));
        if constexpr (requires { typename Action::takes_reversed_run; })
            (action.template note_gradient<type_at<inputs, gradients.input[Out]>>(gradients.output[Out],
                                                                                  gradients.input[Out], first_seed),
             ...);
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

template <class Argument>
using without_own_domain = std::remove_cvref_t<decltype(without_place(std::declval<Argument const&>()))>;

/// Loops in which a program can be called on any first ones of `Components`.
template <class Domain, class... Components>
auto trial_loop(mp::mp_list<Components...>) -> loop_following<loops<Domain, seed_behind<Components>...>, scalar<int>>;

template <auto const& Adjoint, auto const& Program, int... Listed, class Backend, class Domain, class... Outputs,
          class Action, class... Arguments>
static void prepare_adjoint(adjoint_program<Program, Listed...>, Backend const& executor, Domain const& where,
                            into<Outputs...>& outputs, Action const& action, Arguments const&... arguments) {
    using given = mp::mp_list<Arguments...>;
    using components = components_of<tuple<Arguments...>>;
    if constexpr (require_traced_program<!column_kernel<decltype(Program)>>() &&
                  require_arguments<Backend, Domain>(mp::mp_list<>{},
                                                     mp::mp_transform<without_own_domain, components>{})) {
        constexpr int count =
            inputs_before_seeds<Program, decltype(trial_loop<Domain>(components{})), roles_of<Arguments...>>();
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

template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
    requires detail::is_adjoint<decltype((Program))>
static void run(Backend const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                Inputs const&... inputs) {
    detail::prepare_adjoint<Program>(Program, executor, where, outputs, detail::executing<Backend>{executor},
                                     inputs...);
}

}  // namespace isotach
