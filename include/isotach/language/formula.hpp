// Arithmetic in a program. Each operator or function on a program's fields is captured as a stage of one operation, and
// transform/merge.hpp joins those of an expression into one stage. The body of either is a formula: a tree of terms.
#pragma once

#include <isotach/language/stencil.hpp>

#include <boost/mp11/set.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The stage's input `N`.
template <int N>
struct input_term {
    template <class Accessors>
    [[gnu::always_inline]] static constexpr auto of(Accessors const& inputs) {
        return (*item<N>(inputs))();
    }
};

/// A number, which acts as one that is written in a stencil does.
template <class T, std::int64_t Bits>
struct number_term {
    template <class Accessors>
    [[gnu::always_inline]] static constexpr T of(Accessors const&) {
        constexpr T held = constant_number{element_code<T>, Bits}.template as<T>();
        return held;
    }
};

template <class Operation, class... Operands>
struct operation_term {
    using operation = Operation;

    template <class Accessors>
    [[gnu::always_inline]] static constexpr auto of(Accessors const& inputs) {
        if constexpr (sizeof...(Operands) > 1 && mp::mp_size<mp::mp_unique<mp::mp_list<Operands...>>>::value == 1) {
            auto const both = mp::mp_first<mp::mp_list<Operands...>>::of(inputs);
            return apply(first_of<Operands>(both)...);
        } else {
            return apply(Operands::of(inputs)...);
        }
    }

private:
    template <class, class Value>
    [[gnu::always_inline]] static constexpr Value first_of(Value const& value) {
        return value;
    }

    /// Three functions have rules beyond their operation's.
    template <class... Values>
    [[gnu::always_inline]] static constexpr auto apply(Values... values) {
        if constexpr (std::is_same_v<Operation, operations::divide>)
            return (... / values);
        else if constexpr (std::is_same_v<Operation, operations::power>)
            return detail::pow(values...);
        else if constexpr (std::is_same_v<Operation, operations::zero>)
            return isotach::zero_like(values...);
        else
            return operate<Operation>(values...);
    }
};

template <class Term>
struct formula {
    using term = Term;

    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const {
        return Term::of(tuple<Accessors const*...>(&inputs...));
    }
};

template <class Term>
inline constexpr bool is_formula<formula<Term>> = true;

template <class Operation, int... N>
auto single_operation(std::integer_sequence<int, N...>) -> formula<operation_term<Operation, input_term<N>...>>;

/// An error. It is defined in plan/diagnostic.hpp.
template <class Operation>
constexpr void report_table_operand();

/// What `operate` does with a program's fields.
template <class Operation, class... A>
constexpr auto operate_in_program(Operation, [[maybe_unused]] A... operands) {
    if constexpr (!(is_plain_role<typename domain_behind<A>::role> && ...)) {
        report_table_operand<Operation>();
        auto* const owner = first_wire(operands...).owner;  // A number adds no further error.
        return wire<decltype(domain_among<A...>())>{owner, owner->add({.kind = node_kind::integer_number})};
    } else {
        using body = decltype(single_operation<Operation>(std::make_integer_sequence<int, sizeof...(A)>{}));
        return stencil<body>(body{}, {"", 0})(operands...);
    }
}

}  // namespace isotach::detail
