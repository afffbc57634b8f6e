// A captured program: a flat array of nodes, each of which comes after its inputs.
#pragma once

#include <isotach/language/trace.hpp>

#include <cstdint>
#include <string>

namespace isotach::detail {

enum class node_kind : std::uint8_t {
    argument,
    position,
    real_number,
    integer_number,
    wide_number,
    truth,
    stage,
    range,  // Whether a point lies from `lo` to `hi` along `axis`.
    level,  // The node `source` at the index `lo` along `axis`.
    // Passes make these two. Each is the result `component` of a body, but stands alone and is no stage.
    unused,   // It only has a type.
    uniform,  // The host computes it.
};

/// What a limit counts from: index 0, up from the whole's lower bound, or down from its upper bound. The others are no
/// places: a range has all points if its `flag` holds and else none, and a level stands for `every` index. An adjoint's
/// ranges and levels are `given` by dispatch, in a table of which their `integer_value` is an entry. They may lie
/// outside the whole, and such a level stands for all of its indices if its `hi` is `every`.
enum class anchor : std::uint8_t { zero, start, end, flag, every, given };

struct limit {
    anchor from = anchor::zero;
    int distance = 0;  // The node that holds it.

    friend constexpr bool operator==(limit const&, limit const&) = default;
};

/// The axis of a scan, and its direction: 1, -1, or 0 for no scan.
struct scan_order {
    int axis = -1, direction = 0;
    bool starts_at_top_face = false;
    int given_start = 0;  // The range on which it starts, if that is not an end of the whole.

    friend constexpr bool operator==(scan_order const&, scan_order const&) = default;
};

/// One field of a program. A stage has a node for each of its results, and its first node stands for the stage.
template <int Rank>
struct node {
    node_kind kind = node_kind::argument;
    int stage = 0;  // The stage's first node; a node of any other kind names itself.
    int first_input = 0;
    int component = 0;  // Which result of the user's stencil it is, or of its own body if it is no stage.
    body_trace<Rank> const* trace = nullptr;
    double real_value = 0;
    std::int64_t integer_value = 0;
    int axis = -1;  // Below 0 if the domain lacks the node's dimension.
    limit lo{}, hi{};
    int source = 0;
    call_site site{};           // Where a stage's stencil is defined, or its arithmetic named.
    char const* name = "";      // That the user gave a stage.
    int location = -1;          // Of a mesh.
    axis_set held_axes = 0;     // Along which a stage is computed once, and read through a level.
    bool is_staggered = false;  // Whether a range or a level counts the face above the whole.
    bool has_slots = false;
    bool picks_slots = false;   // Whether it depends on particular slots, which a read at a slot would shift.
    int earlier_in_bucket = 0;  // While it is recorded.

    /// nvcc 13.0 can crash on the bits of a member that has only its default value.
    constexpr std::uint64_t real_bits() const {
        return kind == node_kind::real_number ? __builtin_bit_cast(std::uint64_t, real_value) : 0;
    }

    /// For nodes that are neither arguments nor stages.
    constexpr bool is_same_field(node const& other) const {
        return kind == other.kind && integer_value == other.integer_value && axis == other.axis &&
               location == other.location && source == other.source && lo == other.lo && hi == other.hi &&
               is_staggered == other.is_staggered && real_bits() == other.real_bits();
    }

    /// Whether it is the range of a `first` or a `last` piece.
    constexpr bool is_end_piece(int along) const {
        return kind == node_kind::range && axis == along && lo.from != anchor::zero && !is_given() &&
               lo.from == hi.from;
    }

    constexpr bool is_switch() const { return lo.from == anchor::flag; }
    constexpr bool is_given() const { return lo.from == anchor::given; }
    constexpr bool is_lookup() const { return lo.from == anchor::every || hi.from == anchor::every; }

    /// Whether it is a number that is written in the program.
    constexpr bool is_number() const { return kind >= node_kind::real_number && kind <= node_kind::truth; }

    /// Whether reading it can touch memory.
    constexpr bool is_array() const {
        return kind == node_kind::argument || kind == node_kind::stage || kind == node_kind::level;
    }
};

/// How a program does not fit its domain, or on a mesh, its arguments.
enum class mismatch : std::uint8_t {
    none,
    absent_dimension,
    through_table,
    at_own_point,
    slot,
    shifted_slots,
    along_mesh
};

struct bad_read {
    mismatch kind = mismatch::none;
    int line = 0, input = 0;  // Of the stencil, counted from 1.
};

/// The arguments are the first nodes.
template <int Rank, int Arguments, int Nodes, int Edges, int Results>
struct graph {
    static constexpr int rank = Rank;
    static constexpr int arguments = Arguments;
    static constexpr int size = Nodes;
    static constexpr int result_count = Results;

    node<Rank> nodes[Nodes];
    int edges[Edges + 1]{};
    int results[Results]{};
    // After transform/sink.hpp: the level on which each result lies, or 0, and the order that the last kernel keeps.
    int result_levels[Results]{};
    scan_order ending;
    int mesh_axis = -1;
    bad_read first_bad_read;

    /// Whether node `n` stands for a stage.
    constexpr bool is_stage(int n) const { return nodes[n].kind == node_kind::stage && nodes[n].stage == n; }
    constexpr bool is_arithmetic(int n) const { return is_stage(n) && body(n).is_arithmetic; }
    constexpr body_trace<Rank> const& body(int stage) const { return *nodes[stage].trace; }
    constexpr int input(int stage, int n) const { return edges[nodes[stage].first_input + n]; }

    /// The number of stages that the program applies before this one.
    constexpr int stages_before(int stage) const {
        int count = 0;
        for (int n = 0; n < stage; ++n) count += is_stage(n) ? 1 : 0;
        return count;
    }

    constexpr scan_order scan_order_of(int stage) const {
        int const direction = body(stage).pieces.direction;
        if (direction == 0) return {};
        node<Rank> const& start = nodes[input(stage, 0)];
        return {start.axis, direction, start.is_staggered && direction < 0, start.is_given() ? input(stage, 0) : 0};
    }

    /// The node whose memory a level shares, or else `n` itself.
    constexpr int underlying(int n) const {
        return nodes[n].kind == node_kind::level ? underlying(nodes[n].source) : n;
    }

    /// Whether what the program reads depends on where its domain lies in the whole.
    constexpr bool is_position_dependent() const {
        return mesh_axis >= 0 || has(node_kind::range) || has(node_kind::level) || scaled_axes() != 0;
    }

    /// Those along which any stage reads at another scale.
    constexpr axis_set scaled_axes() const {
        axis_set axes = 0;
        for (int n = 0; n < Nodes; ++n) axes |= is_stage(n) ? body(n).scaled_axes : 0;
        return axes;
    }

    constexpr bool has_arithmetic() const {
        for (int n = 0; n < Nodes; ++n)
            if (is_arithmetic(n)) return true;
        return false;
    }

    constexpr bool has(node_kind kind) const {
        for (node<Rank> const& each : nodes)
            if (each.kind == kind) return true;
        return false;
    }
};

/// An operator cannot know its line, so an expression has one only once it is named.
inline constexpr char const* unplaced_stage = "arithmetic in the program";

/// What a message calls a stage. They count from 0, as in hints.
template <class Graph>
[[gnu::cold]] std::string spell_stage(Graph const& graph, int stage) {
    auto const& node = graph.nodes[stage];
    std::string const name = *node.name == '\0' ? "" : " \"" + std::string(node.name) + '"';
    std::string const place =
        node.site.line == 0 ? unplaced_stage : std::string(node.site.file) + ":" + std::to_string(node.site.line);
    return "stage " + std::to_string(graph.stages_before(stage)) + name + " (" + place + ")";
}

/// Under its sanitizers, g++ does not take the comparison of two different addresses as a constant.
template <class T>
constexpr bool is_same_address(T const* a, T const* b) {
    return __builtin_constant_p(a == b) && a == b;
}

/// Appends to a graph. A first pass only counts, to size the graph's arrays. A node that repeats an earlier one is
/// appended too, but the earlier one is returned, so that nothing reads the repetition.
template <int Rank>
struct recorder {
    bool counting = true;
    node<Rank>* nodes = nullptr;
    int* edges = nullptr;
    int node_count = 0, edge_count = 0, stage_count = 0, operation_count = 0;
    fault mistake = fault::none;               // The first among the stages,
    body_trace<Rank> const* faulty = nullptr;  // and its body.
    static constexpr int bucket_count = 251;
    int buckets[bucket_count]{};  // The last node in each, plus 1.

    constexpr bool is_endless() const { return stage_count > 4 * max_stages || operation_count > 2 * max_operations; }

    constexpr int add(node<Rank> added) {
        added.stage = node_count;
        append(added);
        if (counting || added.kind == node_kind::argument) return added.stage;
        std::uint64_t const bits = added.real_bits();
        return first_alike(added.stage, (bits ^ bits >> 32) + added.integer_value + added.source,
                           [&](node<Rank> const& other) { return other.is_same_field(added); });
    }

    constexpr int add_stage(body_trace<Rank> const* trace, int const* inputs, call_site site) {
        int const stage = node_count;
        ++(trace->is_arithmetic ? operation_count : stage_count);
        if (trace->mistake != fault::none && (mistake == fault::none || trace->mistake == fault::reported))
            mistake = trace->mistake, faulty = trace;
        for (int n = 0; n < trace->results; ++n)
            append({.kind = node_kind::stage,
                    .stage = stage,
                    .first_input = edge_count,
                    .component = n,
                    .trace = trace,
                    .site = site});
        std::uint64_t key = 0;
        for (int n = 0; n < trace->arity; ++n) {
            append_edge(inputs[n]);
            key = 3 * key + inputs[n];
        }
        if (counting) return stage;
        return first_alike(stage, key, [&](node<Rank> const& other) { return applies(other, trace, inputs); });
    }

    /// Names the stage that `result` belongs to.
    constexpr void name_stage(int result, char const* name, call_site site) const {
        if (counting) return;
        node<Rank>& stage = nodes[nodes[result].stage];
        stage.name = name;
        if (stage.site.line == 0) stage.site = site;
    }

    constexpr int append(node<Rank> const& added) {
        if (!counting) nodes[node_count] = added;
        return node_count++;
    }

    constexpr void append_edge(int input) {
        if (!counting) edges[edge_count] = input;
        ++edge_count;
    }

private:
    /// Compilers limit the steps of an evaluation, so only nodes whose `key` falls in one bucket are compared.
    template <class Test>
    constexpr int first_alike(int added, std::uint64_t key, Test const& is_same) {
        int& last = buckets[key % bucket_count];
        for (int n = last - 1; n >= 0; n = nodes[n].earlier_in_bucket - 1)
            if (nodes[n].kind == nodes[added].kind && is_same(nodes[n])) return n;
        nodes[added].earlier_in_bucket = last;
        last = added + 1;
        return added;
    }

    constexpr bool applies(node<Rank> const& stage, body_trace<Rank> const* trace, int const* inputs) const {
        if (!is_same_address(stage.trace, trace)) return false;
        for (int n = 0; n < trace->arity; ++n)
            if (edges[stage.first_input + n] != inputs[n]) return false;
        return true;
    }
};

}  // namespace isotach::detail
