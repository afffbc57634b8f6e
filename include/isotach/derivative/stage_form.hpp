// One form for every stage, in which it is differentiated: a list of pieces, each a function of the stage's inputs and,
// in a scan, of the state on the level before. From it follows which nodes are active: those that have a derivative.
#pragma once

#include <isotach/ir/forward.hpp>
#include <isotach/language/capture.hpp>
#include <isotach/language/formula.hpp>
#include <isotach/language/nodes.hpp>
#include <isotach/language/outline.hpp>
#include <isotach/language/piecewise.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <int... N>
using int_list = std::integer_sequence<int, N...>;
template <int Count>
using first_ints = std::make_integer_sequence<int, Count>;

/// The accessor of a condition that is known.
template <class Truth, bool Holds>
struct fixed_condition {
    constexpr Truth operator()() const { return Holds; }
    static constexpr bool holds_in_all_lanes() { return Holds; }
};

/// One piece of a scan, for its trace.
template <class Body, int Piece, int Conditions, int Inputs>
struct scan_piece {
    template <class... Probes>
    constexpr auto operator()(Probes const&... all) const {
        return call(tuple<Probes const*...>(&all...), first_ints<Conditions>{}, first_ints<Inputs>{});
    }

private:
    template <class Probes, int... Condition, int... In>
    static constexpr auto call(Probes const& all, int_list<Condition...>, int_list<In...>) {
        using truth = decltype((*item<Inputs>(all))() == 0);
        using state = decltype(Body{}(fixed_condition<truth, Body::holds(Piece, Condition)>{}..., *item<In>(all)...));
        auto const previous = shaped_like<state>([&]<int N>(std::integral_constant<int, N>) {
            auto const read = (*item<Inputs + N>(all))();
            item<Inputs + N>(all)->make_optional();
            return read;
        });
        return Body::template step<true>(converted<state>(previous),
                                         fixed_condition<truth, Body::holds(Piece, Condition)>{}..., *item<In>(all)...);
    }
};

template <class ProgramGraph, int Stage>
struct stage_form {
    using body = body_of<ProgramGraph, Stage>;
    static constexpr int direction = ProgramGraph::graph.body(Stage).pieces.direction;
    static constexpr int conditions = ProgramGraph::graph.body(Stage).pieces.conditions();
    static constexpr int inputs = arity_at<ProgramGraph, Stage> - conditions;
    static constexpr int results = result_count_at<ProgramGraph, Stage>;
    static constexpr int states = direction == 0 ? 0 : results;

    template <int... Piece>
    static auto scan_pieces(int_list<Piece...>) -> mp::mp_list<scan_piece<body, Piece, conditions, inputs>...>;

    using pieces =
        std::conditional_t<direction == 0, typename leaves_of<body>::list,
                           decltype(scan_pieces(first_ints<ProgramGraph::graph.body(Stage).pieces.count>{}))>;

    /// The node behind a piece's input.
    static constexpr int node_of(int input) {
        return input < inputs
                   ? edges_of<ProgramGraph>.along[node_at<ProgramGraph, Stage>.first_input + conditions + input]
                   : Stage + input - inputs;
    }
};

template <class Scan>
using ranges_of_pieces = typename Scan::piece_ranges;

/// The form in which a stage is reversed.
template <class Form>
struct reversed_form : Form {
    using ranges = mp::mp_eval_or<void, ranges_of_pieces, typename Form::body>;
    static constexpr int initial_count = 0, own_conditions = Form::conditions;
};

/// A scan with one body is reversed only once, and not again for its first level. So it has only the later pieces, with
/// the last `own_conditions`, and gets the state before each level from a stage of its own. The initial state is its
/// last `initial_count` inputs.
template <class Form>
    requires requires { typename Form::body::later_ranges; }
struct reversed_form<Form> : Form {
    using ranges = typename Form::body::later_ranges;
    using pieces = mp::mp_drop_c<typename Form::pieces, mp::mp_size<typename Form::pieces>::value / 2>;
    static constexpr int initial_count = Form::body::initial_count, own_conditions = ranges::size();
};

/// In a typed trace, arithmetic on `zero_like` has to be kept, since not all of it can be folded.
template <class Piece>
struct keeping_zeros {
    template <class First, class... Rest>
    constexpr auto operator()(First const& first, Rest const&... rest) const {
        first.owner->keeps_zeros = true;
        return Piece{}(first, rest...);
    }
};

/// The IR of a piece whose inputs give `Values`.
template <class Piece, class Domain, class Values>
using piece_ir = ir_of<std::conditional_t<std::is_same_v<mp::mp_first<Values>, symbol>, Piece, keeping_zeros<Piece>>,
                       Domain, Values>;

/// A merged expression, which no later pass takes apart.
template <class Formula>
struct as_stencil : Formula {};

/// The body with which a stage of a merged program joins another program.
template <class ProgramGraph, int Stage, class Body = body_of<ProgramGraph, Stage>>
inline constexpr auto copied_body =
    registration<std::conditional_t<is_formula<Body>, as_stencil<Body>, Body>, typename ProgramGraph::domain_type,
                 arity_at<ProgramGraph, Stage>>::trace;

template <class ProgramGraph>
class activity {
public:
    bool of[ProgramGraph::graph.size]{};

    /// Only the nodes in `is_real` can be active.
    constexpr activity(bool const* of_arguments, bool const* is_real) {
        for_each_number(first_ints<ProgramGraph::graph.size>{}, [&]<int N>(std::integral_constant<int, N>) {
            constexpr auto node = node_at<ProgramGraph, N>;
            if constexpr (node.kind == node_kind::argument)
                of[N] = of_arguments[N];
            else if constexpr (node.kind == node_kind::level)
                of[N] = of[node.source];
            else if constexpr (is_stage_at<ProgramGraph, N>)
                spread<N>(typename stage_form<ProgramGraph, N>::pieces{});
            of[N] &= is_real[N];
        });
    }

private:
    template <int Stage, class... Pieces>
    constexpr void spread(mp::mp_list<Pieces...>) {
        using form = stage_form<ProgramGraph, Stage>;
        constexpr int count = form::inputs + form::states;
        bool inputs[count + 1]{};
        for (bool again = true; std::exchange(again, false);) {
            for (int n = 0; n < count; ++n)
                if (of[form::node_of(n)] && !inputs[n]) again = inputs[n] = true;
            if (again)
                (spread_activity(ir_code<untyped_ir<Pieces, typename ProgramGraph::domain_type, count>>, inputs,
                                 of + Stage),
                 ...);
        }
    }
};

}  // namespace isotach::detail
