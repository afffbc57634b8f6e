// Which of the mesh's locations each node of a program lies on. That follows from its arguments, and a read that does
// not fit is noted for plan/diagnostic.hpp.
#pragma once

#include <isotach/core/mesh_axis.hpp>
#include <isotach/language/graph.hpp>

namespace isotach::detail {

template <class Graph>
constexpr void locate_stage(Graph& graph, int stage) {
    constexpr int slot_axis = Graph::rank - 1;
    auto const& body = graph.body(stage);
    int location = -1;
    bool has_slots = false;
    bool picks_slots = false;
    bool is_indirect = false;
    auto const note = [&](mismatch kind, int input) {
        if (graph.first_bad_read.kind == mismatch::none)
            graph.first_bad_read = {kind, graph.nodes[stage].site.line,
                                    max_of(input - body.pieces.conditions(), -1) + 1};
    };
    for (auto const& read : body.routes) {
        auto const& source = graph.nodes[graph.input(stage, read.input)];
        has_slots |= source.has_slots && !read.names_slot;
        picks_slots |= source.picks_slots || (source.has_slots && read.names_slot);
        is_indirect |= read.chain.depth > 0;
        if (source.picks_slots && (read.reach.lo[slot_axis] != 0 || read.reach.last(slot_axis) != 0))
            note(mismatch::shifted_slots, read.input);
        if (0 > source.location) continue;  // `location <` would name the template in op.hpp.
        if (read.chain.depth > 0 && source.location != read.chain.location) note(mismatch::through_table, read.input);
        if (read.chain.depth > 0) continue;
        if (location >= 0 && source.location != location) note(mismatch::at_own_point, read.input);
        location = source.location;
    }
    if (has_slots && is_indirect) note(mismatch::slot, -1);
    if (int const axis = graph.scan_order_of(stage).axis; axis == graph.mesh_axis || axis == slot_axis)
        note(mismatch::along_mesh, -1);
    for (int n = 0; n < body.results; ++n) {
        graph.nodes[stage + n].location = location;
        graph.nodes[stage + n].has_slots = has_slots;
        graph.nodes[stage + n].picks_slots = picks_slots;
    }
}

template <class Graph, class... Roles>
constexpr void locate(Graph& graph, int axis, mp::mp_list<Roles...>) {
    constexpr int slot_axis = Graph::rank - 1;
    graph.mesh_axis = axis;
    int argument = 0;
    [[maybe_unused]] bool const in_order[] = {
        (graph.nodes[argument].location = Roles::location, graph.nodes[argument++].has_slots = Roles::has_slots)...};
    for (int n = argument; n < Graph::size; ++n) {
        auto& own = graph.nodes[n];
        if (graph.is_stage(n)) locate_stage(graph, n);
        if (own.kind == node_kind::position) own.has_slots = own.axis == slot_axis;
        if (own.is_staggered && own.axis == axis) graph.first_bad_read.kind = mismatch::along_mesh;
        if (own.kind != node_kind::level) continue;
        if (own.axis == axis || own.axis == slot_axis) graph.first_bad_read.kind = mismatch::along_mesh;
        own.location = graph.nodes[own.source].location;
        own.has_slots = graph.nodes[own.source].has_slots;
        own.picks_slots = graph.nodes[own.source].picks_slots;
    }
    for (int const result : graph.results)
        if (graph.nodes[result].has_slots && graph.first_bad_read.kind == mismatch::none)
            graph.first_bad_read = {mismatch::slot, graph.nodes[result].site.line, 0};
}

}  // namespace isotach::detail
