// Values in a trace, and how they become instructions. A typed trace runs on real `value`s whose lanes are `traced`, so
// it sees every promotion and conversion that a kernel would make.
#pragma once

#include <isotach/core/instruction.hpp>
#include <isotach/core/value.hpp>

#include <type_traits>

namespace isotach::detail {

/// What a `traced_value` holds: an instruction, or without an owner a literal that has not been used yet.
struct typed_symbol {
    builder* owner = nullptr;
    int id = no_value;
    constant_number constant{};
};

template <class A>
struct tracing_traits {
    using computed = A;
    static constexpr value_type type{};
};

template <number T>
struct tracing_traits<T> {
    using computed = T;
    using in_trace = T;
    static constexpr value_type type{value_kind::plain, element_code<widened<T>>};
};

template <class T, class Lanes>
struct tracing_traits<value<T, Lanes>> {
    using computed = value<T, std::conditional_t<is_strong<value<T, Lanes>>, one_lane, Lanes>>;
    using in_trace = value<T, traced<lanes_of<computed>>>;
    static constexpr value_type type{is_strong<computed>           ? value_kind::field
                                     : std::is_same_v<Lanes, weak> ? value_kind::weak
                                                                   : value_kind::uniform,
                                     element_code<T>};
};

template <class T, class Lanes>
struct tracing_traits<value<T, traced<Lanes>>> : tracing_traits<value<T, Lanes>> {};

/// What stands for a value in a typed trace, and the value of one point that this stands for.
template <class Value>
using traced_value = typename tracing_traits<Value>::in_trace;
template <class Value>
using computed_value = typename tracing_traits<Value>::computed;

template <class Value>
inline constexpr value_type type_of = tracing_traits<Value>::type;

template <class A>
inline constexpr bool is_typed_trace = false;
template <class T, class Lanes>
inline constexpr bool is_typed_trace<value<T, traced<Lanes>>> = true;

template <class A>
constexpr builder* builder_behind([[maybe_unused]] A const& operand) {
    if constexpr (std::is_same_v<A, symbol>)
        return operand.owner;
    else if constexpr (is_typed_trace<A>)
        return operand.data.owner;
    else
        return nullptr;
}

/// The instruction of an operand. A literal gets one only in a trace that `IsTyped`.
template <bool IsTyped, class A>
constexpr int id_in([[maybe_unused]] builder& owner, [[maybe_unused]] A const& operand) {
    if constexpr (is_typed_trace<A>) {
        return operand.data.owner != nullptr ? operand.data.id : owner.add_literal(type_of<A>, operand.data.constant);
    } else if constexpr (IsTyped) {
        return owner.add_literal(type_of<A>, constant_number::of(static_cast<widened<A>>(operand)));
    } else if constexpr (std::is_same_v<A, symbol>) {
        if (operand.owner != nullptr && operand.id >= 0) return operand.id;
        owner.note(operand.id);
        return no_value;
    } else {
        if constexpr (number<A>)
            if (owner.rehearsing != nullptr) owner.note(constant_number::of(operand).bits);
        return no_value;
    }
}

/// The value of a new instruction.
template <class Value>
constexpr Value appended(builder& owner, instruction added) {
    if constexpr (std::is_same_v<Value, symbol>) {
        return {&owner, owner.add(added)};
    } else {
        added.type = type_of<Value>;
        return {std::in_place, {&owner, owner.add(added)}};
    }
}

inline constexpr char const* unfolded =
    "isotach: a derivative cannot trace this arithmetic on a variable that holds only a number; start the variable "
    "from a field, as in isotach::zero_like(u) + 2";

/// The value of a literal in a typed trace. Compilers differ on whether an overflow is a constant, but a host and a
/// device must agree on the IR. So a number that could lead to one stops the trace everywhere.
template <class A>
constexpr computed_value<A> literal_behind(A const& literal) {
    auto const require_moderate = [](double x) {
        double const size = x < 0 ? -x : x;
        if (!(size == 0 || (size > 1e-15 && size < 1e15))) throw error(unfolded);
    };
    if constexpr (is_typed_trace<A>) {
        require_moderate(literal.data.constant.template as<double>());
        return {std::in_place, literal.data.constant.template as<typename computed_value<A>::storage>()};
    } else {
        require_moderate(static_cast<double>(literal));
        return literal;
    }
}

template <class Lanes>
struct traced : Lanes {
    template <class T>
    using storage = typed_symbol;

    template <class T, class A>
    static constexpr typed_symbol assigned(A const& x) {
        if constexpr (number<A> && real<T>)
            return {.constant = constant_number::of(static_cast<widened<A>>(x))};
        else if constexpr (number<A>)
            return {.constant = constant_number::of(convert_number<widened<T>>(x))};
        else if (x.data.owner == nullptr)
            return {.constant = constant_number::of(stored_as<T, Lanes>(literal_behind(x)))};
        else
            return appended<value<T, traced>>(*x.data.owner, {opcode::assign, {x.data.id, no_value, no_value}}).data;
    }
};

}  // namespace isotach::detail
