// One replayed instruction that computes, or reads at a fixed offset. Its type names neither the body nor all inputs,
// whose names are long, and instructions that differ only in their registers share it. So long bodies compile.
#pragma once

#include <isotach/core/math.hpp>
#include <isotach/transform/splice.hpp>

#include <type_traits>

namespace isotach::detail {

/// Where a value is found: in a bank of registers, or else it is a literal.
struct operand_source {
    int bank = -1;
    value_kind kind = value_kind::untyped;
    int element = 0;
    int constant_element = 0;
    std::int64_t bits = 0;
};

template <class Lanes, operand_source From, class Registers>
[[gnu::always_inline]] constexpr replayed_value<From.kind, From.element, Lanes> replayed_operand(
    [[maybe_unused]] Registers const& held, [[maybe_unused]] int place) {
    using type = replayed_value<From.kind, From.element, Lanes>;
    if constexpr (From.bank >= 0) {
        return item<From.bank>(held).values[place];
    } else {
        // It is converted as in the traced body, and not as a constant, which could not overflow.
        constexpr auto written =
            constant_number{From.constant_element, From.bits}.template as<element_with<From.constant_element>>();
        if constexpr (std::is_void_v<Lanes> || From.kind == value_kind::plain)
            return written;
        else if constexpr (are_traced<Lanes>)
            return {std::in_place, {nullptr, no_value, constant_number::of(written)}};
        else if constexpr (From.kind == value_kind::field)
            return convert_number<element_of<type>>(written);
        else
            return {std::in_place, convert_number<typename type::storage>(written)};
    }
}

/// `To` is where its result is then found. Its constant's element is that of a cast.
template <class Lanes, opcode Op, operand_source To, operand_source A, operand_source B, operand_source C>
struct replayed_operation {
    /// The numbers are the places of the result and the operands in their banks.
    template <class Registers>
    [[gnu::always_inline]] static constexpr void take(Registers& held, void const*, int to, int a,
                                                      [[maybe_unused]] int b, [[maybe_unused]] int c) {
        auto& made = item<To.bank>(held).values[to];
        if constexpr (Op == opcode::assign || Op == opcode::exit)
            made = replayed_operand<Lanes, A>(held, a);
        else if constexpr (Op == opcode::cast)
            made = operate<operations::convert<element_with<To.constant_element>>>(replayed_operand<Lanes, A>(held, a));
        else if constexpr (opcode_table[static_cast<int>(Op)].arity == 1)
            made = operate<operation_with<Op>>(replayed_operand<Lanes, A>(held, a));
        else if constexpr (opcode_table[static_cast<int>(Op)].arity == 2)
            made =
                operate<operation_with<Op>>(replayed_operand<Lanes, A>(held, a), replayed_operand<Lanes, B>(held, b));
        else
            made = operate<operation_with<Op>>(replayed_operand<Lanes, A>(held, a), replayed_operand<Lanes, B>(held, b),
                                               replayed_operand<Lanes, C>(held, c));
    }
};

/// A read of the input `Number`, `By` points along `Dim`, or at the point itself if that is `void`.
template <int To, std::size_t Number, class Accessor, class Dim, int By>
struct replayed_read {
    template <class Registers>
    [[gnu::always_inline]] static constexpr void take(Registers& held, leaf<Number, Accessor> const* input, int to, int,
                                                      int, int) {
        if constexpr (std::is_void_v<Dim>)
            item<To>(held).values[to] = (*input->item)();
        else
            item<To>(held).values[to] = (*input->item)(shift<Dim>{By});
    }
};

/// An instruction that needs no code where it stands.
struct no_operation {
    [[gnu::always_inline]] static constexpr void take(auto&, void const*, int, int, int, int) {}
};

}  // namespace isotach::detail
