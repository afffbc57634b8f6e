// The instructions of the intermediate representation, the IR. Each makes one value from earlier ones, and is known by
// its number. A body becomes instructions by running on values that append to a `builder`.
#pragma once

#include <isotach/core/number.hpp>
#include <isotach/core/opcode.hpp>
#include <isotach/core/rehearsal.hpp>
#include <isotach/core/type_at.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

using element_types = boost::mp11::mp_list<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                                           std::uint32_t, std::int64_t, std::uint64_t, float, double>;

/// The place in `element_types` of the type that holds what a `T` does. It names no concept: with -Wall, g++ 13 gives
/// such a variable no value, without an error, if a template compares with it.
template <class T>
inline constexpr int element_code =
    std::is_same_v<T, bool>       ? 0
    : std::is_floating_point_v<T> ? 9 + int{sizeof(T) > 4}
                                  : 1 + 2 * __builtin_ctz(sizeof(T)) + int{std::is_unsigned_v<T>};

template <int Code>
using element_with = type_at<element_types, Code>;

/// Where a value comes from, which decides how it is promoted (core/value.hpp).
enum class value_kind : std::uint8_t { untyped, plain, weak, uniform, field };

struct value_type {
    value_kind kind = value_kind::untyped;
    int element = 0;

    friend constexpr bool operator==(value_type const&, value_type const&) = default;
};

/// A number of any type.
struct constant_number {
    int element = 0;
    std::int64_t bits = 0;

    template <number T>
    static constexpr constant_number of(T x) {
        if constexpr (real<T>)
            return {element_code<T>, __builtin_bit_cast(std::int64_t, static_cast<double>(x))};
        else
            return {element_code<T>, static_cast<std::int64_t>(x)};
    }

    /// The number, converted.
    template <class T>
    constexpr T as() const {
        if (element >= element_code<float>) return convert_number<T>(__builtin_bit_cast(double, bits));
        return element == element_code<std::uint64_t> ? static_cast<T>(static_cast<std::uint64_t>(bits))
                                                      : static_cast<T>(bits);
    }

    friend constexpr bool operator==(constant_number const&, constant_number const&) = default;
};

/// In place of an operand. In an untyped trace it also stands for a literal.
inline constexpr int no_value = -1;

/// Besides the operators and functions, there are:
///   literal     `constant`
///   cast        its operand as the element type of `constant`
///   assign      its operand as a variable of its own `type` takes it
///   read        the input `number`, under the index map that is its operand
///   entry       the same of a connectivity, whose slot `constant` leads to the location `lo`; `hi` is 1 if that
///               is complete
///   missing     whether an entry has no neighbour
/// A block runs up to its `end`:
///   when        opens one that is needed only where its operand holds; a `choose` after it merges each variable
///   loop        opens one that runs at most `constant` times
///   carried     a variable at the start of a pass; its operand is that of the first
///   until       the loop stops where its operand holds
///   next        what a `carried` is in the next pass. These are chained from `until` to `end` by a last operand
///   exit        a `carried` after the loop, whose `end` is its second operand
///   converged   whether the loop with that `end` has stopped by `until`
/// An index map is a list of terms, each of which has the one before it as its first operand:
///   shift       by `constant` along the axis `number`, which is below 0 if the domain lacks that dimension
///   scale       along that axis through the `axis_scale` with the code `constant`, before any shift
///   bounded     as `shift`, and further by its second operand, from `lo` to `hi`
///   lookup      to the index that is its second operand, along the dimension `constant.element` of a look-up table
///   neighbour   to the entry that is its second operand
struct instruction {
    opcode op = opcode::literal;
    int operands[3] = {no_value, no_value, no_value};
    value_type type{};
    int number = 0;
    constant_number constant{};
    int lo = 0, hi = 0;
    bool is_optional = false;  // Of a read: whether it only repeats another, unless a result uses it.

    constexpr bool is_read() const { return op == opcode::read || op == opcode::entry; }
    constexpr bool is_mark() const { return op >= opcode::when && op <= opcode::end; }  // It makes no value.
    constexpr bool opens_block() const { return op == opcode::when || op == opcode::loop; }
    constexpr bool is_term() const { return op >= opcode::shift; }
    constexpr int cost() const { return opcode_table[static_cast<int>(op)].cost; }

    friend constexpr bool operator==(instruction const&, instruction const&) = default;
};

/// Without room, it only counts.
struct builder {
    instruction* code = nullptr;
    int room = 0;
    rehearsal* rehearsing = nullptr;
    int size = 0, reads = 0, blocks = 0, lookups = 0;
    bool keeps_zeros = false;  // Whether `zero_like` is an instruction, so that no arithmetic on it has to be folded.

    constexpr void note(std::int64_t word) const {
        if (rehearsing != nullptr) rehearsing->note(static_cast<std::uint64_t>(word));
    }

    constexpr int add(instruction const& added) {
        if (size < room) code[size] = added;
        if (rehearsing != nullptr) {
            note(((static_cast<std::int64_t>(added.op) * 1021 + added.number) * 65521 + added.operands[0]) * 65521 +
                 added.operands[1]);
            note(added.constant.bits * 65521 + added.operands[2]);
        }
        return size++;
    }

    constexpr int add_literal(value_type type, constant_number constant) {
        return add({.type = type, .constant = constant});
    }

    constexpr void make_last_optional() const {
        if (size <= room) code[size - 1].is_optional = true;
    }
};

}  // namespace isotach::detail
