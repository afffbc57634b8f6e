// The instructions of a function as constants for the templates that replay it, with the register of each value.
#pragma once

#include <isotach/language/outline.hpp>
#include <isotach/transform/replayed_operation.hpp>

#include <cstdint>

namespace isotach::detail {

/// Values of one type share an array, since a compiler is slow to find a member among hundreds.
template <class Function>
struct register_plan {
    static constexpr int max_banks = 4 * mp::mp_size<element_types>::value;

    int bank_count = 0;
    value_type types[max_banks]{};
    int sizes[max_banks]{};
    int bank[Function::capacity + 1]{}, place[Function::capacity + 1]{};

    constexpr explicit register_plan(Function const& body) {
        for (int n = 0; n < body.size; ++n) {
            if (body[n].is_term() || body[n].is_mark() || body[n].op == opcode::literal || body[n].op == opcode::entry)
                continue;
            while (bank[n] < bank_count && types[bank[n]] != body[n].type) ++bank[n];
            if (bank[n] == bank_count) types[bank_count++] = body[n].type;
            place[n] = sizes[bank[n]]++;
        }
    }
};

template <class Source>
inline constexpr register_plan registers_of{ir_code<Source>};

enum class step_kind : std::uint8_t {
    none,
    operation,
    read,  // With one shift at most.
    other,
};

template <class Function>
constexpr step_kind step_kind_of(Function const& body, instruction const& each) {
    if (each.op == opcode::read && each.operands[0] == no_value) return step_kind::read;
    if (each.op == opcode::read) {
        instruction const& term = body[each.operands[0]];
        bool const is_plain = term.op == opcode::shift && term.number >= 0 && term.operands[0] == no_value;
        return is_plain ? step_kind::read : step_kind::other;
    }
    if (each.opens_block() || each.op == opcode::missing) return step_kind::other;
    return each.is_term() || each.is_mark() || each.op == opcode::literal || each.op == opcode::entry ||
                   each.op == opcode::carried || each.op == opcode::converged
               ? step_kind::none
               : step_kind::operation;
}

/// An instruction in a few words, since nvcc takes memory for each number of each copy. The `number` of one that opens
/// a block is that of its end.
struct replayed_step {
    std::uint64_t head = 0, operands = 0, numbers = 0;
    std::int64_t bits = 0;  // Of its constant.

    /// `opener` is that of its block.
    static constexpr replayed_step of(instruction const& each, step_kind kind, int opener, int bank, int place) {
        auto const at = [](int first, auto number) { return static_cast<std::uint64_t>(number) << first; };
        auto const three = [&](int a, int b, int c) { return at(0, a + 1) | at(width, b + 1) | at(2 * width, c + 1); };
        return {at(0, each.op) | at(8, kind) | at(16, each.op == opcode::literal ? 0 : bank + 1) |
                    at(24, each.type.kind) | at(32, each.type.element) | at(40, each.constant.element),
                three(each.operands[0], each.operands[1], each.operands[2]), three(each.number, opener, place),
                each.constant.bits};
    }

    constexpr opcode op() const { return static_cast<opcode>(byte(0)); }
    constexpr step_kind kind() const { return static_cast<step_kind>(byte(1)); }
    constexpr int operand(int n) const { return third(operands, n); }
    constexpr int number() const { return third(numbers, 0); }
    constexpr int opener() const { return third(numbers, 1); }
    constexpr int place() const { return third(numbers, 2); }

    constexpr operand_source source() const {
        return {byte(2) - 1, static_cast<value_kind>(byte(3)), byte(4), byte(5), op() == opcode::literal ? bits : 0};
    }

private:
    static constexpr int width = 21;

    constexpr int byte(int n) const { return static_cast<int>(head >> 8 * n & 0xff); }
    static constexpr int third(std::uint64_t word, int n) {
        return static_cast<int>(word >> width * n & ((1 << width) - 1)) - 1;
    }
};

template <class Source>
inline constexpr auto steps_of = [] {
    auto const& body = ir_code<Source>;
    auto const& registers = registers_of<Source>;
    coordinates<replayed_step, ir_code<Source>.size> all;
    nesting const blocks(body);
    auto const step = [&](int n, instruction const& each) {
        return replayed_step::of(each, step_kind_of(body, each), blocks.opener[n], registers.bank[n],
                                 registers.place[n]);
    };
    for (int n = 0; n < body.size; ++n) {
        all.along[n] = step(n, body[n]);
        if (body[n].op != opcode::end) continue;
        instruction opener = body[blocks.opener[n]];
        opener.number = n;
        all.along[blocks.opener[n]] = step(blocks.opener[n], opener);
    }
    return all;
}();

template <class Source>
struct step_entries : entries_of<steps_of<Source>> {};

template <class Source, int N>
inline constexpr replayed_step step_at = step_entries<Source>::template at<N>();
template <class Source>
inline constexpr replayed_step step_at<Source, no_value>{};

// Device code can name these numbers, though not a host's struct.
template <class Source, int N>
inline constexpr int place_at = step_at<Source, N>.place();
template <class Source, int N, int Operand>
inline constexpr int operand_at = step_at<Source, N>.operand(Operand);
template <class Source, int N, int Operand>
inline constexpr int operand_place_at = place_at<Source, operand_at<Source, N, Operand>>;

/// What the instruction `N` is to the block that `Opener` opens: nothing, if it lies in another.
template <class Source, int N, int Opener>
inline constexpr step_kind kind_within =
    step_at<Source, N>.opener() == Opener ? step_at<Source, N>.kind() : step_kind::none;

template <class Source, int N>
inline constexpr operand_source source_of_value = step_at<Source, N>.source();

/// Few instructions need this, which names all of the code.
template <class Source, int N>
inline constexpr instruction instruction_at = ir_code<Source>[N];

template <class Source>
inline constexpr bool has_blocks_to_replay = [] {
    for (instruction const& each : ir_code<Source>.code)
        if (each.opens_block()) return true;
    return false;
}();

struct loop_outline {
    int variables = 0, until = 0, converged = no_value;
};

template <class Source, int Loop>
inline constexpr loop_outline loop_at = [] {
    auto const& body = ir_code<Source>;
    constexpr int end = step_at<Source, Loop>.number();
    loop_outline found{0, body[end].operands[0]};
    for (; body[found.until].op == opcode::next; found.until = body[found.until].operands[2]) ++found.variables;
    for (int n = end; n < body.size; ++n)
        if (body[n].op == opcode::converged && body[n].operands[0] == end) found.converged = n;
    return found;
}();

/// The `next` of a loop's variable. They are chained back from its `end`.
template <class Source, int Loop, int Variable>
inline constexpr int next_at = operand_at<Source, next_at<Source, Loop, Variable - 1>, 2>;
template <class Source, int Loop>
inline constexpr int next_at<Source, Loop, 0> = operand_at<Source, step_at<Source, Loop>.number(), 0>;

}  // namespace isotach::detail
