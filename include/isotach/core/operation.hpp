// The one path that every operator and function takes: add it to a program or a trace, or promote its operands and
// compute it.
#pragma once

#include <isotach/core/traced.hpp>
#include <isotach/core/value.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The defaults for an operation, which also has a static `on` that takes numbers, or vectors of reals, of one type.
template <opcode Code>
struct operation {
    static constexpr opcode code = Code;
    static constexpr int cost = opcode_table[static_cast<int>(Code)].cost;
    static constexpr int element = 0;  // That a cast makes.
    template <class Promoted>
    using operand_type = Promoted;
    template <class Operand>
    using result_type = Operand;
};

template <class T>
using signed_if_wide = std::conditional_t<std::is_unsigned_v<T> && sizeof(T) >= 4, std::int64_t, T>;

/// The type that operands meet in, by NumPy 2's rules for reals and C++'s for integers.
template <class... A>
constexpr auto promote() {
    if constexpr ((real<element_of<A>> || ...)) {
        constexpr bool single = ((is_strong<A> && std::is_same_v<element_of<A>, float>) || ...);
        constexpr bool wider =
            ((is_strong<A> && (std::is_same_v<element_of<A>, double> || integer<element_of<A>>)) || ...);
        return std::conditional_t<single && !wider, float, double>{};
    } else if constexpr (((is_strong<A> && integer<element_of<A>> && std::is_unsigned_v<element_of<A>>) || ...)) {
        return std::common_type_t<int, element_of<A>...>{};
    } else {
        // An unsigned plain number, such as a size, must not make a signed field unsigned.
        return std::common_type_t<int, signed_if_wide<element_of<A>>...>{};
    }
}

template <class... A>
using promoted = decltype(promote<A...>());

template <class A>
inline constexpr int strength = is_strong<A>                           ? 3
                                : std::is_same_v<lanes_of<A>, uniform> ? 2
                                                                       : !std::is_void_v<lanes_of<A>>;

/// The lanes of a result: those of a strong operand, else `uniform`, else `weak`, or `void` among plain numbers.
template <class First, class... Rest>
constexpr auto strongest() {
    if constexpr (((strength<First> >= strength<Rest>) && ...))
        return std::type_identity<lanes_of<First>>{};
    else
        return strongest<Rest...>();
}

template <class... A>
using common_lanes = typename decltype(strongest<A...>())::type;

template <class... A>
inline constexpr bool is_traced = ((std::is_same_v<A, symbol> || is_probe<A>) || ...);

template <class Result, class Operation, class... A>
constexpr Result append(A const&... operands) {
    builder* owner = nullptr;
    ((owner = owner != nullptr ? owner : builder_behind(operands)), ...);
    if constexpr (std::is_same_v<Result, symbol>) {
        if (owner == nullptr) {
            int made = static_cast<int>(Operation::code);
            ((made = literal_id(std::int64_t{made} * 65521 + symbol(operands).id)), ...);
            return {nullptr, made};
        }
    }
    instruction added{.op = Operation::code, .constant = {Operation::element}};
    int n = 0;
    ((added.operands[n++] = id_in<is_typed_trace<Result>>(*owner, operands)), ...);
    return appended<Result>(*owner, added);
}

/// Promotes the operands and computes. An operation with a rule of its own has an `evaluate` to call instead.
template <class Operation, class Lanes, class... A>
[[gnu::always_inline]] constexpr auto evaluate(A const&... operands) {
    if constexpr (requires { typename Operation::has_own_rule; }) {
        return Operation::template evaluate<Lanes>(operands...);
    } else {
        using type = typename Operation::template operand_type<promoted<A...>>;
        return value<typename Operation::template result_type<type>, Lanes>(
            std::in_place, Lanes::template compute<Operation, type>(stored_as<type, Lanes>(operands)...));
    }
}

/// Among plain numbers, a float stays one unless it meets a double, as in C++.
template <bool MeetsDouble, class A>
using plain_operand = std::conditional_t<std::is_same_v<A, float> && !MeetsDouble, value<float, one_lane>, A>;

/// Operands come by value: nvcc turns a reference to a namespace-scope constant into a trap.
template <class Operation, class... A>
[[gnu::always_inline]] constexpr auto operate([[maybe_unused]] A... operands) {
    if constexpr ((program_field<A> || ...) && is_traced<A...>) {
        if (!std::is_constant_evaluated()) return symbol{};
        throw error("isotach: a position is a field; pass it to the stencil as an input, and read it with ()");
    } else if constexpr ((program_field<A> || ...)) {
        return operate_in_program(Operation{}, operands...);  // In language/formula.hpp.
    } else if constexpr ((is_probe<A> || ...)) {
        if (!std::is_constant_evaluated()) return symbol{};
        throw error("isotach: an input is used as a value; read it with u(), not u");
    } else if constexpr (is_traced<A...>) {
        return append<symbol, Operation>(operands...);
    } else if constexpr ((is_typed_trace<A> || ...)) {
        using result = traced_value<decltype(operate<Operation>(literal_behind(operands)...))>;
        if (((builder_behind(operands) != nullptr) || ...)) return append<result, Operation>(operands...);
        if (Operation::cost >= operation<opcode::divide>::cost) throw error(unfolded);
        return result(std::in_place,
                      {.constant = constant_number::of(operate<Operation>(literal_behind(operands)...).data)});
    } else if constexpr (!std::is_void_v<common_lanes<A...>>) {
        return evaluate<Operation, common_lanes<A...>>(operands...);
    } else {
        return evaluate<Operation, one_lane>(
                   plain_operand<(std::is_same_v<element_of<A>, double> || ...), A>(operands)...)
            .data;
    }
}

}  // namespace isotach::detail
