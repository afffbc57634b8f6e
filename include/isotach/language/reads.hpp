// What a body reads and what it costs, as the planner needs it. It is worked out from the body's IR.
#pragma once

#include <isotach/core/limits.hpp>
#include <isotach/ir/function.hpp>
#include <isotach/language/route.hpp>

#include <cstdint>

namespace isotach::detail {

/// What a body reads of one input.
template <int Rank>
struct input_trace {
    /// A stage that is read at more offsets than this is never worth inlining, so the rest are not listed.
    static constexpr int capacity = 32;

    extent<Rank> reach;
    int count = 0;  // Distinct offsets, or more once the list is full.
    offset<Rank> offsets[capacity];
    int indirect_reads = 0;  // At neighbours, or at another scale.
    int last_route = -1;
    bool is_moved_by_data = false;
    bool is_table = false;
    bool leaves_domain = false;  // Whether it is read at an offset along a dimension that the domain lacks.

    constexpr bool is_read() const { return !reach.empty(); }
    constexpr bool is_complete() const { return count <= capacity && indirect_reads == 0; }

    constexpr void list(offset<Rank> const& at) {
        for (int n = 0; n < count && n < capacity; ++n)
            if (offsets[n] == at) return;
        if (count < capacity) offsets[count] = at;
        ++count;
    }
};

/// The box around the offsets at which some results read an input.
template <int Rank>
constexpr extent<Rank> reach_of(input_trace<Rank> const& input, route<Rank> const* routes, result_set results) {
    extent<Rank> reach;
    for (int n = input.last_route; n >= 0; n = routes[n].earlier)
        if ((routes[n].users & results) != 0) reach.extend(routes[n].reach);
    return reach;
}

template <int Rank>
constexpr bool is_within_reach(extent<Rank> const& reach) {
    for (int axis = 0; axis < Rank; ++axis)
        if (reach.lo.along[axis] < -longest_reach || reach.last(axis) > longest_reach) return false;
    return true;
}

/// The chain that leads to the row of an entry, or to the point of a read.
template <class Code>
constexpr path chain_before(Code const& code, instruction const& read) {
    for (int term = read.operands[0]; term != no_value; term = code[term].operands[0]) {
        if (code[term].op != opcode::neighbour) continue;
        instruction const& entry = code[code[term].operands[1]];
        return chain_before(code, entry).extended(entry.number, static_cast<int>(entry.constant.bits), entry.lo);
    }
    return {};
}

template <int Rank, int Arity, int Reads>
struct read_summary {
    input_trace<Rank> inputs[Arity + 1];
    route<Rank> routes[Reads + 1];
    int route_count = 0;
    int cost = 0, divisions = 0;
    axis_set scaled_axes = 0;
    bool is_uneven = false;  // Whether its results differ in what they read.
    bool is_too_far = false;

    /// Of what the results `some` need.
    template <class Function>
    constexpr read_summary(Function const& body, int mesh_axis, result_set some = ~result_set{0}) {
        constexpr int results = Function::result_count;
        users const used(body);
        for (int n = 0; n < body.size; ++n) {
            if ((used.of[n] & some) == 0) continue;
            cost += body.code[n].cost();
            divisions += body.code[n].op == opcode::divide || body.code[n].op == opcode::sqrt ? 1 : 0;
            if (body.code[n].is_read()) add(body, body.code[n], used.of[n], mesh_axis);
        }
        for (input_trace<Rank> const& input : inputs) {
            is_too_far |= !is_within_reach(input.reach);
            for (int n = 0; results > 1 && n < results && !is_uneven; ++n)
                is_uneven = reach_of(input, routes, only_result(n)) != input.reach;
        }
    }

private:
    template <class Function>
    constexpr void add(Function const& body, instruction const& read, result_set used, int mesh_axis) {
        input_trace<Rank>& input = inputs[read.number];
        route<Rank> taken{
            .input = read.number, .reach = extent<Rank>::of({}), .users = used, .earlier = input.last_route};
        bool by_data = false, is_scaled = false;
        for (int n = read.operands[0]; n != no_value; n = body.code[n].operands[0]) {
            instruction const& term = body.code[n];
            bool const is_indirect = term.op == opcode::neighbour || term.op == opcode::scale;
            if (term.op == opcode::neighbour) taken.chain = chain_before(body, read);
            if (term.op == opcode::scale && term.number >= 0)
                taken.scales[term.number] = term.constant.bits, scaled_axes |= only_axis(term.number), is_scaled = true;
            auto const moved = [&](int further) {
                constexpr index most = 2 * index{longest_reach};
                return static_cast<int>(min_of(max_of<index>(term.constant.bits + further, -most), most));
            };
            int const lo = is_indirect ? -1 : moved(term.lo);
            int const hi = is_indirect ? 1 : moved(term.hi);
            by_data |= term.op == opcode::bounded || term.op == opcode::lookup;
            taken.names_slot |= mesh_axis >= 0 && term.number == Rank - 1;
            input.leaves_domain |= term.number < 0 && (lo != 0 || hi != 0);
            if (term.number >= 0) taken.reach.lo[term.number] += lo, taken.reach.hi[term.number] += hi;
        }
        input.reach.extend(taken.reach);
        input.is_table |= read.op == opcode::entry;
        input.indirect_reads += taken.chain.depth > 0 || is_scaled ? 1 : 0;
        input.is_moved_by_data |= by_data;
        if (by_data) input.count = input.capacity + 1;
        if (!by_data && !is_scaled && taken.chain.depth == 0) input.list(taken.reach.lo);

        for (int n = input.last_route; n >= 0; n = routes[n].earlier)
            if (routes[n].absorb(taken)) return;
        routes[input.last_route = route_count++] = taken;
    }
};

}  // namespace isotach::detail
