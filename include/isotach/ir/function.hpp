// A traced body, and the passes on it that need nothing else: which results use a value, and what some values need.
#pragma once

#include <isotach/core/axis_scale.hpp>
#include <isotach/core/instruction.hpp>

#include <cstdint>

namespace isotach::detail {

/// One step of the Fowler-Noll-Vo hash.
constexpr std::uint64_t hashed(std::uint64_t before, std::uint64_t next) { return (before ^ next) * 0x100000001b3; }
inline constexpr std::uint64_t empty_hash = 0xcbf29ce484222325;

/// Some of a body's results, with a bit for each. Those from the 64th on share one.
using result_set = std::uint64_t;

constexpr result_set only_result(int result) { return result_set{1} << min_of(result, 63); }
constexpr result_set first_results(int count) { return count >= 64 ? ~result_set{0} : (result_set{1} << count) - 1; }

template <int Capacity, int Results>
struct function {
    static constexpr int capacity = Capacity, result_count = Results;

    int size = 0;
    instruction code[Capacity + 1];
    int results[Results + 1]{};

    constexpr instruction const& operator[](int value) const { return code[value]; }
};

/// The results that each value goes into. A read that goes into none still takes place, so it counts for all.
template <class Function>
struct users {
    result_set of[Function::capacity + 1]{};

    constexpr explicit users(Function const& body) {
        for (int n = 0; n < Function::result_count; ++n)
            if (body.results[n] != no_value) of[body.results[n]] |= only_result(n);
        for (int n = body.size - 1; n >= 0; --n) {
            instruction const& each = body.code[n];
            if (of[n] == 0 && each.is_read() && !each.is_optional) of[n] = first_results(Function::result_count);
            for (int const operand : each.operands)
                if (operand != no_value) of[operand] |= of[n];
        }
    }
};

/// For each value, a hash of how it is made. Unlike its number, that does not depend on the order in which a compiler
/// evaluates operands, so a host and a device agree on it.
template <class Function>
struct fingerprints {
    std::uint64_t of[Function::capacity + 1]{};

    constexpr explicit fingerprints(Function const& body) {
        for (int n = 0; n < body.size; ++n) {
            instruction const& each = body.code[n];
            std::uint64_t code = empty_hash;
            auto const add = [&](std::uint64_t word) { code = hashed(code, word), code ^= code >> 29; };
            add(((static_cast<int>(each.op) * 8 + static_cast<int>(each.type.kind)) * 16 + each.type.element) * 16 +
                each.constant.element);
            if (each.op >= opcode::literal) add(each.number), add(each.constant.bits), add(each.lo), add(each.hi);
            for (int const operand : each.operands) add(operand == no_value ? 0 : of[operand]);
            of[n] = code;
        }
    }
};

/// For each instruction, the one that opens the block which it lies in or ends. Outside all blocks it is `no_value`.
template <class Function>
struct nesting {
    int opener[Function::capacity + 1]{};

    constexpr explicit nesting(Function const& body) {
        for (int n = 0, open = no_value; n < body.size; ++n) {
            opener[n] = open;
            if (body[n].opens_block()) open = n;
            if (body[n].op == opcode::end) open = opener[open];
        }
    }

    constexpr bool encloses(int block, int n) const {
        while (n != no_value && n != block) n = opener[n];
        return n == block;
    }
};

/// A typed function of the values `results`, with what they need, and with `keeps_reads` the blocks, and the reads that
/// take place anyway. Values that are made alike become one, unless the first may be skipped without the second.
template <int Results, class Function>
constexpr auto slice(Function const& body, int const* results, bool keeps_reads = false) {
    constexpr int capacity = Function::capacity;
    bool is_needed[capacity + 1]{};
    for (int n = 0; n < Results; ++n) is_needed[results[n]] = true;
    for (int n = body.size - 1; n >= 0; --n) {
        is_needed[n] |= keeps_reads && (body[n].is_mark() || (body[n].is_read() && !body[n].is_optional));
        for (int const operand : body.code[n].operands)
            if (is_needed[n] && operand != no_value) is_needed[operand] = true;
    }

    fingerprints const hash(body);
    function<capacity, Results> made;
    int moved[capacity + 1]{};
    constexpr int buckets = 2 * capacity + 1;
    int table[buckets]{};  // Numbers in `body`, plus 1.
    nesting const blocks(body);
    for (int n = 0; n < body.size; ++n) {
        if (!is_needed[n]) continue;
        instruction each = body.code[n];
        for (int& operand : each.operands)
            if (operand != no_value) operand = moved[operand];
        auto bucket = static_cast<int>(hash.of[n] % buckets);
        auto const serves = [&](int earlier) {
            return made.code[moved[earlier]] == each && !each.is_mark() && each.op != opcode::carried &&
                   (!keeps_reads || blocks.encloses(blocks.opener[earlier], n));
        };
        while (table[bucket] != 0 && !serves(table[bucket] - 1)) bucket = (bucket + 1) % buckets;
        if (table[bucket] == 0) made.code[moved[n] = made.size++] = each, table[bucket] = n + 1;
        moved[n] = moved[table[bucket] - 1];
    }
    for (int n = 0; n < Results; ++n) made.results[n] = moved[results[n]];
    return made;
}

}  // namespace isotach::detail
