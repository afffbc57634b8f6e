// The number by which a tuning file knows a program on certain types and layouts. It is made only of values that every
// compiler agrees on: no addresses, source places or spellings of types. Changing it orphans all stored entries.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/kernel/job.hpp>
#include <isotach/kernel/observer.hpp>
#include <isotach/plan/guarded_axes.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

namespace isotach::detail {

struct key_hash {
    std::uint64_t value = 0;

    template <class... Whole>
    constexpr void add(Whole... numbers) {
        for (std::uint64_t const word : std::initializer_list<std::uint64_t>{static_cast<std::uint64_t>(numbers)...})
            add_word(word);
    }

    constexpr void add_text(std::string_view text) {
        add(text.size());
        for (char const letter : text) add(static_cast<unsigned char>(letter));
    }

private:
    constexpr void add_word(std::uint64_t word) {
        value = ((value ^ word) + 1) * 0x9e3779b97f4a7c15U;
        value ^= value >> 32;
    }
};

/// A variable's own name, from a signature that ends with its spelling, as in "f() [P = a::b<c::d>::name<e>]".
constexpr std::string_view last_identifier(std::string_view signature) {
    auto const is_letter = [&](std::size_t at) {
        auto const letter = static_cast<unsigned char>(signature[at]);
        return letter == '_' || letter > 127 || (letter >= '0' && letter <= '9') ||
               ((letter | 32) >= 'a' && (letter | 32) <= 'z');
    };
    std::size_t end = signature.size();
    for (int depth = 0; end > 0 && (depth > 0 || !is_letter(end - 1)); --end)
        depth += signature[end - 1] == '>' ? 1 : signature[end - 1] == '<' ? -1 : 0;
    std::size_t start = end;
    while (start > 0 && is_letter(start - 1)) --start;
    return signature.substr(start, end - start);
}

/// The same, but a stand-in that dispatch runs for a program has the name of its first template argument.
constexpr std::string_view program_in(std::string_view signature) {
    if (signature.find("by_members<") != signature.npos)
        signature = signature.substr(0, signature.find(", boost::mp11::mp_list<"));
    bool const is_stand_in = signature.find("without_names<") != signature.npos;
    return last_identifier(is_stand_in ? signature.substr(0, signature.rfind('>')) : signature);
}

template <auto const& Program, class Domain, int Arguments>
std::string_view name_of_program(captured_graph<Program, Domain, Arguments> const*) {
    return program_in(spelling_of<Program>());
}

/// Without its namespaces and template arguments.
template <class Job>
std::string_view program_name() {
    return name_of_program(static_cast<typename Job::program::captured const*>(nullptr));
}

/// Leaves out the cost, so that a change to the cost model does not lose users their entries.
template <int Rank>
void add_trace(key_hash& hash, body_trace<Rank> const& body) {
    hash.add(body.arity, body.results, body.pieces.count, body.pieces.direction);
    for (int n = 0; n < body.arity; ++n) {
        input_trace<Rank> const& input = body.inputs[n];
        // A sum, since compilers evaluate the operands of an expression in different orders.
        std::uint64_t offsets = 0;
        for (int read = 0; input.is_complete() && read < input.count; ++read) {
            key_hash one;
            for (int const along : input.offsets[read].along) one.add(along);
            offsets += one.value;
        }
        hash.add(input.is_read(), offsets);
        if (input.indirect_reads > 0) hash.add(input.indirect_reads);
        for (int axis = 0; axis < Rank; ++axis) hash.add(input.reach.lo[axis], input.reach.last(axis));
    }
    for (int piece = 0; piece < body.pieces.count; ++piece) add_trace(hash, *body.pieces.traces[piece]);
}

/// A node is known by what it is made from and not by its number, which depends on the order in which a compiler
/// evaluates the arguments of a call.
template <class Graph>
void add_graph(key_hash& hash, Graph const& graph) {
    key_hash made[Graph::size];
    for (int n = 0; n < graph.size; ++n) {
        auto const& each = graph.nodes[n];
        key_hash& own = made[n];
        own.add(each.kind, each.kind == node_kind::argument ? n : n - each.stage, each.axis,
                std::bit_cast<std::uint64_t>(each.real_value), each.integer_value);
        if (each.kind == node_kind::range || each.kind == node_kind::level)
            own.add(each.lo.from, made[each.lo.distance].value, each.hi.from, made[each.hi.distance].value,
                    made[each.source].value);
        if (each.kind != node_kind::stage) continue;
        add_trace(own, graph.body(n));
        for (int input = 0; input < graph.body(n).arity; ++input) own.add(made[graph.input(n, input)].value);
    }
    hash.add(graph.arguments, graph.size, graph.result_count);
    for (int const result : graph.results) hash.add(made[result].value);
}

template <class... Elements>
void add_elements(key_hash& hash, mp::mp_list<Elements...>) {
    [[maybe_unused]] int const in_order[] = {
        0, (hash.add(number<Elements>, real<element_of<Elements>>, integer<element_of<Elements>>,
                     std::is_signed_v<element_of<Elements>>, sizeof(element_of<Elements>)),
            0)...};
}

/// All that does not depend on a run's values.
template <class Job>
key_hash hash_of_job_type() {
    key_hash hash;
    hash.add_text(program_name<Job>());
    for (int axis = 0; axis < Job::rank; ++axis) hash.add_text(dimension_names<typename Job::domain_type>[axis]);
    add_graph(hash, Job::program::captured::graph);
    [&]<class Memory, class Domain, class... Members>(composite<Memory, Domain, Members...> const*) {
        add_elements(hash, mp::mp_list<typename Members::element_type...>{});
        hash.add(Members::padded...);
    }(static_cast<decltype(Job::arguments) const*>(nullptr));
    hash.add(uncertain_by_outputs<Job::rank>(Job::regions_type::per_output_axes));
    return hash;
}

/// Of the strides, only those count that decide which code runs: 0, 1 or any other.
template <class Job>
key_hash program_key(Job const& work) {
    static key_hash const of_type = hash_of_job_type<Job>();
    key_hash hash = of_type;
    auto const kinds = [](point<Job::rank> const& strides) {
        index digits = 0;
        for (index const stride : strides.along) digits = 3 * digits + (stride == 0 || stride == 1 ? stride : 2);
        return digits;
    };
    work.arguments.members.unpack(
        [&](auto const&... each) { hash.add(work.in_place, kinds(each.stride_values())...); });
    return hash;
}

}  // namespace isotach::detail
