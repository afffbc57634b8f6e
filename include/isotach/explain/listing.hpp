// A program's IR as text: its nodes, and the typed instructions of each stage.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/derivative/derived_scan.hpp>
#include <isotach/ir/print.hpp>
#include <isotach/language/recurrence.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace isotach::detail {

/// The second body of a scan, with the components of its `State` as its first inputs.
template <class Next, class State, class Components = std::make_index_sequence<component_count<State>>>
struct with_state;

template <class Next, class State, std::size_t... N>
struct with_state<Next, State, std::index_sequence<N...>> {
    template <class... Probes>
    constexpr auto operator()(Probes const&... all) const {
        return call(tuple<Probes...>(all...), std::make_index_sequence<sizeof...(Probes) - sizeof...(N)>{});
    }

private:
    template <std::size_t... Input>
    static constexpr auto call(auto const& all, std::index_sequence<Input...>) {
        auto const state = shaped_like<State>([&](auto m) { return item<decltype(m)::value>(all)(); });
        return Next{}(state, item<sizeof...(N) + Input>(all)...);
    }
};

/// The same for a piece of a derived scan, which takes them last.
template <class Piece, int States>
struct with_state_last {
    template <class... Probes>
    constexpr auto operator()(Probes const&... all) const {
        return [&]<int... N>(std::integer_sequence<int, N...>) {
            return Piece{}(item<(N + States) % sizeof...(N)>(tuple<Probes...>(all...))...);
        }(std::make_integer_sequence<int, sizeof...(Probes)>{});
    }
};

template <class TypedGraph>
class listing {
    using program = typename TypedGraph::program_graph_type;
    using domain_type = typename program::domain_type;
    using names = std::vector<std::string>;
    static constexpr auto const& graph = program::graph;

    template <int Node>
    using traced_node = traced_value<value_for<typename TypedGraph::template element<Node>, one_lane>>;

public:
    listing(std::ostream& out, char const* const* arguments, member_spellers const* members)
        : out_(out), arguments_(arguments), members_(members) {
        for (int axis = 0; axis < program::rank; ++axis) axes_.emplace_back(dimension_names<domain_type>[axis]);
    }

    void write() const {
        [&]<int... Node>(std::integer_sequence<int, Node...>) {
            [[maybe_unused]] int const in_order[] = {(write_node<Node>(), 0)...};
        }(std::make_integer_sequence<int, graph.size>{});
        out_ << "  return";
        for (int const& result : graph.results) out_ << (&result == graph.results ? " " : ", ") << name(result);
        out_ << '\n';
    }

private:
    static std::string name(int node) { return 'f' + std::to_string(node); }

    static std::string spell(limit const& at) {
        if (at.from == anchor::given) return "given";
        return (at.from == anchor::start ? "start + " : at.from == anchor::end ? "end - " : "") + name(at.distance);
    }

    template <int Node>
    void write_node() const {
        constexpr auto node = graph.nodes[Node];
        if constexpr (node.kind == node_kind::stage && node.stage != Node) {
            return;
        } else if constexpr (node.kind == node_kind::stage) {
            for (int n = 0; n < graph.body(Node).results; ++n) out_ << (n == 0 ? "  " : ", ") << name(Node + n);
            out_ << " = " << spell_stage(graph, Node) << '\n';
            write_bodies<Node>(static_cast<body_of<program, Node> const*>(nullptr));
        } else {
            out_ << "  " << name(Node) << ": " << ir_printer::spell(type_of<traced_node<Node>>) << " = ";
            describe(Node);
            if constexpr (node.kind == node_kind::uniform)
                write_bodies<Node>(static_cast<body_of<program, Node> const*>(nullptr));
        }
    }

    void describe(int n) const {
        auto const& node = graph.nodes[n];
        switch (node.kind) {
            case node_kind::argument:
                out_ << label{"input", n + 1, arguments_[n], members_}.spelled().text;
                break;
            case node_kind::position:
                out_ << "position along " << axes_[node.axis];
                break;
            case node_kind::range:
                if (node.is_switch())
                    out_ << "everywhere if " << name(node.lo.distance);
                else
                    out_ << axes_[node.axis] << " in [" << spell(node.lo) << ", " << spell(node.hi) << ')';
                break;
            case node_kind::level:
                out_ << name(node.source) << " at " << axes_[node.axis] << " = "
                     << (node.is_lookup() ? "any" : spell(node.lo));
                break;
            case node_kind::unused:
                out_ << "unused";
                break;
            case node_kind::uniform:
                out_ << "computed on the host";
                break;
            case node_kind::real_number:
                out_ << node.real_value;
                break;
            default:
                out_ << node.integer_value;
        }
        out_ << (node.is_staggered ? ", staggered\n" : "\n");
    }

    void write_conditions(int stage, int piece) const {
        auto const [lo, hi] = graph.body(stage).pieces.conditions_of(piece);
        for (int n = lo; n < hi; ++n) out_ << (n == lo ? "   where " : " and ") << name(graph.input(stage, n));
        out_ << (lo == hi ? "   elsewhere\n" : "\n");
    }

    template <int Node, class Body>
    void write_bodies(Body const*) const {
        constexpr int conditions = graph.body(Node).pieces.conditions();
        int piece = 0;
        mp::mp_for_each<mp::mp_transform<mp::mp_identity, typename leaves_of<Body>::list>>(
            [&]<class Leaf>(mp::mp_identity<Leaf>) {
                if (conditions > 0) write_conditions(Node, piece++);
                write_body<Leaf, Node>({}, mp::mp_list<>{},
                                       std::make_integer_sequence<int, graph.body(Node).arity - conditions>{});
            });
    }

    template <int Node, int Direction, class First, class Next>
    void write_bodies(scan_body<Direction, First, Next> const*) const {
        using state = typename TypedGraph::template result<Node, one_lane>;
        using inputs = std::make_integer_sequence<int, graph.body(Node).arity - 1>;
        write_conditions(Node, 0);
        write_body<First, Node>({}, mp::mp_list<>{}, inputs{});
        out_ << "   on the levels " << (Direction > 0 ? "above" : "below") << '\n';
        [&]<int... N>(std::integer_sequence<int, N...>) {
            write_body<with_state<Next, state>, Node>({"previous " + name(Node + N)...},
                                                      mp::mp_list<traced_node<Node + N>...>{}, inputs{});
        }(results_of<program, Node>{});
    }

    template <int Node, int Direction, int Ranges, class Shape, class Body>
    void write_bodies(recurrence<Direction, Ranges, Shape, Body> const*) const {
        using inputs =
            typename recurrence<Direction, Ranges, Shape, Body>::template inputs_among<graph.body(Node).arity>;
        out_ << "   from";
        for (int n = graph.body(Node).arity - component_count<Shape>; n < graph.body(Node).arity; ++n)
            out_ << ' ' << name(graph.input(Node, n));
        out_ << (Direction > 0 ? ", upwards\n" : ", downwards\n");
        if (Ranges > 0) write_conditions(Node, 2);
        [&]<int... N>(std::integer_sequence<int, N...>) {
            write_body<with_state<Body, Shape>, Node>({"previous " + name(Node + N)...},
                                                      mp::mp_list<traced_node<Node + N>...>{}, inputs{});
        }(each_component<Shape>{});
    }

    template <int Node, int Direction, bool HasOwnStart, class Ranges, class Typing, class... Pieces>
    void write_bodies(derived_scan<Direction, HasOwnStart, Ranges, Typing, Pieces...> const*) const {
        out_ << "   from " << name(graph.input(Node, 0)) << (Direction > 0 ? ", upwards\n" : ", downwards\n");
        int piece = 0;
        [&]<int... N>(std::integer_sequence<int, N...>) {
            using states = mp::mp_list<traced_node<Node + N>...>;
            names const previous{"previous " + name(Node + N)...};
            using inputs = std::make_integer_sequence<int, stage_form<program, Node>::inputs>;
            ((write_conditions(Node, piece++),
              write_body<with_state_last<Pieces, sizeof...(N)>, Node>(previous, states{}, inputs{})),
             ...);
        }(results_of<program, Node>{});
    }

    /// The body takes `Leading`, and then the stage's inputs after its conditions. If a typed trace fails, the untyped
    /// one stands in.
    template <class Body, int Node, class... Leading, int... N>
    void write_body(names inputs, mp::mp_list<Leading...>, std::integer_sequence<int, N...>) const {
        constexpr int first = graph.body(Node).pieces.conditions();
        for (int n = 0; n < int{sizeof...(N)}; ++n) inputs.push_back(name(graph.input(Node, first + n)));
        using typed = ir_of<Body, domain_type, mp::mp_list<Leading..., traced_node<graph.input(Node, first + N)>...>>;
        using untyped = untyped_ir<Body, domain_type, sizeof...(Leading) + sizeof...(N)>;
        ir_printer(ir_code<std::conditional_t<is_constant<typename typed::trial>, typed, untyped>>, axes_, inputs)
            .write(out_, "    ");
    }

    std::ostream& out_;
    char const* const* arguments_;
    member_spellers const* members_;
    names axes_;
};

}  // namespace isotach::detail
