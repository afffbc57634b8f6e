// Named arguments. A program declares its names once; a call gives each with `arg<"name"> = ...`, in any order, and
// they are put in the declared order before anything else sees them.
#pragma once

#include <isotach/dispatch/column.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/dispatch/prepare.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/language/stencil.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/set.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// A string as a template argument, which compilers print as a string.
template <std::size_t Size>
struct name {
    char text[Size];

    constexpr name(char const (&given)[Size]) {
        for (std::size_t n = 0; n < Size; ++n) text[n] = given[n];
    }
};

template <class Key, class T>
struct named_argument {
    T data;
};

template <name Name>
struct key {
    template <class T>
    constexpr named_argument<key, T> operator=(T&& data) const {
        return {std::forward<T>(data)};
    }
};

template <class Argument>
struct key_for {
    using type = void;
};
template <class Key, class T>
struct key_for<named_argument<Key, T>> {
    using type = Key;
};

template <class Argument>
using key_of = typename key_for<std::remove_cvref_t<Argument>>::type;

template <bool AreOutputs, class... Keys>
struct name_list {
    static_assert(mp::mp_is_set<mp::mp_list<Keys...>>::value, "isotach: a program declares each name once");
};

template <class Program, class Outputs, class Inputs>
struct named_program {
    using output_names = Outputs;
    using input_names = Inputs;
    Program program;

    using has_takes = void;
    template <class... Arguments>
    static constexpr bool takes() {
        return detail::takes<Program, Arguments...>();
    }

    /// Inside another program, arguments go by position.
    template <class... Arguments>
    constexpr auto operator()(Arguments... arguments) const -> decltype(program(arguments...)) {
        return program(arguments...);
    }
};

template <class Program>
concept has_names = requires { typename std::remove_cvref_t<Program>::input_names; };

/// A class and not a variable template, whose arguments clang++ would leave out of the name that the profiler shows.
template <auto const& Program>
struct without_names {
    static constexpr auto program = Program.program;
};

template <auto const& Program>
inline constexpr auto const& unnamed = Program;
template <auto const& Program>
    requires has_names<decltype(Program)>
inline constexpr auto const& unnamed<Program> = without_names<Program>::program;

// The compiler's first lines name the argument, as the template argument of one of these.
template <class Key>
constexpr bool missing_argument(Key) {
    static_assert(never<Key>, "isotach: this named argument is missing");
    return false;
}
template <class Key>
constexpr bool doubled_argument(Key) {
    static_assert(never<Key>, "isotach: this named argument is given twice");
    return false;
}
template <class Key>
constexpr bool unknown_argument(Key) {
    static_assert(never<Key>, "isotach: the program declares no such name among its reads<> or writes<>");
    return false;
}

/// Reports only the first mistake, since a misspelt name is both unknown and missing.
template <class... Declared, class... Given>
constexpr bool require_names(mp::mp_list<Declared...> declared, mp::mp_list<Given...> given) {
    using unknown = mp::mp_set_difference<mp::mp_unique<decltype(given)>, decltype(declared)>;
    using missing = mp::mp_set_difference<decltype(declared), mp::mp_unique<decltype(given)>>;
    using doubled = mp::mp_remove<
        mp::mp_list<std::conditional_t<(mp::mp_count<decltype(given), Given>::value > 1), Given, void>...>, void>;
    if constexpr ((std::is_void_v<Given> || ...))
        static_assert(never<Given...>, "isotach: name all inputs or none, and all outputs or none");
    else if constexpr (!mp::mp_empty<unknown>::value)
        return unknown_argument(mp::mp_first<unknown>{});
    else if constexpr (!mp::mp_empty<doubled>::value)
        return doubled_argument(mp::mp_first<doubled>{});
    else if constexpr (!mp::mp_empty<missing>::value)
        return missing_argument(mp::mp_first<missing>{});
    return mp::mp_empty<unknown>::value;
}

/// Stands for an order after an error.
struct no_order {};

template <class T>
concept is_order = !std::is_same_v<T const, no_order const>;

/// For each declared name, the place of its argument. Arguments without names are in the declared order already.
template <class... Given, bool AreOutputs, class... Keys>
constexpr auto order_of(name_list<AreOutputs, Keys...>) {
    using given = mp::mp_list<key_of<Given>...>;
    if constexpr (mp::mp_same<void, key_of<Given>...>::value)
        return std::index_sequence_for<Given...>{};
    else if constexpr (require_names(mp::mp_list<Keys...>{}, given{}))
        return std::index_sequence<mp::mp_find<given, Keys>::value...>{};
    else
        return no_order{};
}

template <auto const& Program>
constexpr auto input_names() {
    if constexpr (has_names<decltype(Program)>)
        return typename std::remove_cvref_t<decltype(Program)>::input_names{};
    else
        return name_list<false>{};
}

template <auto const& Program>
constexpr auto output_names() {
    if constexpr (has_names<decltype(Program)>)
        return typename std::remove_cvref_t<decltype(Program)>::output_names{};
    else
        return name_list<true>{};
}

template <class Argument>
constexpr auto& without_name(Argument& argument) {
    if constexpr (std::is_void_v<key_of<Argument>>)
        return argument;
    else
        return argument.data;
}

template <class Argument>
using unnamed_type = std::remove_reference_t<decltype(without_name(std::declval<Argument&>()))>;

/// The argument at a place that `order_of` gives.
template <std::size_t N, class... Arguments>
constexpr auto& argument_at(Arguments&... arguments) {
    return without_name(*item<N>(tuple<Arguments*...>(&arguments...)));
}

template <auto const& Program, class Backend, class Domain, class Into, class Action, std::size_t... Out,
          std::size_t... In, class... Inputs>
static void prepare_in_order(Backend const& executor, Domain const& where, Into& outputs, Action const& action,
                             std::index_sequence<Out...>, std::index_sequence<In...>, Inputs const&... inputs) {
    into<decltype(without_name(internals_of(outputs).template output<Out>()))...> ordered(
        without_name(internals_of(outputs).template output<Out>())..., internals_of(outputs).site);
    prepare<Program>(executor, where, ordered, action, std::as_const(argument_at<In>(inputs...))...);
}

template <auto const& Program, class Backend, class... Dims, class... Outputs, class Action, class... Inputs>
    requires has_names<decltype(Program)>
static void prepare(Backend const& executor, domain<Dims...> const& where, into<Outputs...>& outputs,
                    Action const& action, Inputs const&... inputs) {
    auto const written = order_of<Outputs...>(output_names<Program>());
    auto const read = order_of<Inputs...>(input_names<Program>());
    if constexpr (is_order<decltype(written)> && is_order<decltype(read)>)
        prepare_in_order<unnamed<Program>>(executor, where, outputs, action, written, read, inputs...);
}

}  // namespace detail

template <detail::name Name>
inline constexpr detail::key<Name> arg{};

template <detail::name... Names>
inline constexpr detail::name_list<true, detail::key<Names>...> writes{};

template <detail::name... Names>
inline constexpr detail::name_list<false, detail::key<Names>...> reads{};

/// A program or a column kernel with names for its outputs and its inputs, in their order.
template <class... Outputs, class... Inputs, class Program>
constexpr auto named(detail::name_list<true, Outputs...> outputs, detail::name_list<false, Inputs...> inputs,
                     Program program) {
    return detail::named_program<Program, decltype(outputs), decltype(inputs)>{program};
}

template <class... Inputs, class Program>
constexpr auto named(detail::name_list<false, Inputs...> inputs, Program program) {
    return named(writes<>, inputs, program);
}

}  // namespace isotach
