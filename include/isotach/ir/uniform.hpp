// Splitting a body into what is the same at every point, which the host can compute once, and the rest.
#pragma once

#include <isotach/ir/function.hpp>

#include <cstdint>

namespace isotach::detail {

/// What is known of an input or a value. Each is at least what its operands are.
enum class variability : std::uint8_t { constant, per_run, per_point };

template <class Function>
struct variabilities {
    variability of[Function::capacity + 1]{};
    int uniform_cost = 0;  // Of the values that differ only from run to run.

    constexpr variabilities(Function const& body, variability const* inputs) {
        for (int n = 0; n < body.size; ++n) {
            instruction const& each = body.code[n];
            if (each.is_read()) of[n] = inputs[each.number];
            if (each.type.kind == value_kind::field || each.op == opcode::bounded || each.op == opcode::scale ||
                each.is_mark() || each.op == opcode::carried)
                of[n] = variability::per_point;
            for (int const operand : each.operands)
                if (operand != no_value) of[n] = max_of(of[n], of[operand]);
            if (of[n] == variability::per_run) uniform_cost += each.cost();
        }
    }
};

/// Those that the rest of a typed body uses, in an order that all compilers share.
template <class Function>
struct uniform_values {
    int count = 0;
    int values[Function::capacity + 1]{};

    constexpr uniform_values(Function const& body, variability const* inputs) {
        variabilities const varies(body, inputs);
        fingerprints const hash(body);
        bool is_taken[Function::capacity + 1]{};
        auto const take = [&](int value) {
            if (value == no_value || varies.of[value] != variability::per_run) return;
            if (body[value].is_read() || is_taken[value]) return;
            is_taken[value] = true;
            int place = count++;
            for (; place > 0 && hash.of[values[place - 1]] > hash.of[value]; --place) values[place] = values[place - 1];
            values[place] = value;
        };
        for (int n = 0; n < body.size; ++n)
            for (int const operand : body[n].operands)
                if (varies.of[n] == variability::per_point) take(operand);
        for (int n = 0; n < Function::result_count; ++n) take(body.results[n]);
    }

    /// The body that reads them as its inputs from `first` on. It keeps its other reads, so that no field's reach
    /// changes.
    constexpr auto rest_of(Function body, int first) const {
        for (int n = 0; n < count; ++n) {
            instruction read{opcode::read};
            read.type = body[values[n]].type;
            read.number = first + n;
            body.code[values[n]] = read;
        }
        return slice<Function::result_count>(body, body.results, true);
    }
};

}  // namespace isotach::detail
