// The tangent of a stage. It takes the stage's inputs and then the changes of the active ones, and gives its results
// and then their changes. A program is captured before its types are known, so a body writes its IR when it is called.
#pragma once

#include <isotach/derivative/derived_scan.hpp>
#include <isotach/transform/prune.hpp>

#include <type_traits>

namespace isotach::detail {

/// `Active` lists a piece's active inputs, of which those from `Inputs` on are a scan's state. The changes of these
/// come last. `Changed` lists the active results.
template <class Piece, int Inputs, int States, int Results, class Active, class Changed>
struct tangent_recipe;

template <class Piece, int Inputs, int States, int Results, int... Active, int... Changed>
struct tangent_recipe<Piece, Inputs, States, Results, int_list<Active...>, int_list<Changed...>> {
    static constexpr int place_of(int input) { return input < Inputs ? input : (input + ... + int{Active < Inputs}); }

    static constexpr int place_of_change(int input) {
        int const before = (0 + ... + int{Active < input});
        return ((Active != input) && ...) ? -1 : before + Inputs + (input < Inputs ? 0 : States);
    }

    template <class Domain, class... Values>
    struct pass {
        static constexpr bool is_typed = !any_holds<std::is_same_v<Values, symbol>...>;
        static constexpr int result_count = Results + sizeof...(Changed);

        template <int... N>
        static auto source(int_list<N...>)
            -> piece_ir<Piece, Domain, mp::mp_list<type_at<mp::mp_list<Values...>, place_of(N)>...>>;

        static constexpr void write(code_writer& writer, int* results) {
            auto const& body = ir_code<decltype(source(first_ints<Inputs + States>{}))>;
            value_type const types[] = {type_of<Values>...};
            value_kind strongest = value_kind::untyped;
            ((strongest = max_of(strongest, types[place_of_change(Active)].kind)), ...);
            forward_sweep sweep(writer, body.code, body.size, strongest);
            int const direction = sweep.add_direction();
            bool* const is_active = sweep.activity(direction);
            for (int n = 0; n < body.size; ++n)
                is_active[n] = body[n].op == opcode::read && place_of_change(body[n].number) >= 0 &&
                               (!is_typed || is_real(body[n].type));
            spread_activity(body.code, 0, body.size, is_active);

            for (int n = 0; n < body.size; ++n) {
                sweep.take(n);
                if (!body[n].is_read()) continue;
                instruction change = writer.code[sweep.moved[n]];
                writer.code[sweep.moved[n]].number = place_of(body[n].number);
                if (!is_active[n]) continue;
                change.number = place_of_change(body[n].number);
                change.type = types[change.number];
                sweep.change(direction, n) = writer.like(writer.code.add(change), sweep.moved[n]);
            }
            for (int n = 0; n < Results; ++n)
                results[n] = body.results[n] == no_value ? writer.number(0) : sweep.moved[body.results[n]];
            int* next = results + Results;
            for (int const n : {Changed...})
                *next++ = body.results[n] != no_value && is_active[body.results[n]]
                              ? sweep.change(direction, body.results[n])
                              : writer.zero(writer.type_of(results[n]));
        }
    };
};

/// Only the results `Kept`.
template <class Recipe, int... Kept>
struct recipe_for_results {
    template <class Domain, class... Values>
    struct pass {
        using whole = typename Recipe::template pass<Domain, Values...>;
        static constexpr bool is_typed = whole::is_typed;
        static constexpr int result_count = sizeof...(Kept);

        static constexpr void write(code_writer& writer, int* results) {
            int all[whole::result_count]{};
            whole::write(writer, all);
            ((*results++ = all[Kept]), ...);
        }
    };
};

/// The body that `Recipe::pass` writes for the values that its inputs give.
template <class Recipe, class Domain>
struct derived {
    template <class Value>
    using in_trace = mp::mp_eval_if<std::is_same<Value, symbol>, symbol, traced_value, Value>;

    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const {
        using pass = typename Recipe::template pass<Domain, in_trace<decltype(inputs())>...>;
        return replayed<written_by<pass>, Domain>{}(inputs...);
    }
};

template <class Recipe, class Domain, int Arity, int... Kept>
struct pruned<derived<Recipe, Domain>, Domain, Arity, Kept...> : derived<recipe_for_results<Recipe, Kept...>, Domain> {
};

/// The state of the scan `Body`, which takes `Arity` inputs, and then the changes of its components `Changed`.
template <class Body, int Arity, int Results, int... Changed>
struct state_with_changes {
    static constexpr int size = Results + sizeof...(Changed);

    template <class... Accessors>
    using own = components_of<decltype(Body{}(std::declval<Accessors const&>()...))>;
    template <class Own>
    using extended = mp::mp_rename<mp::mp_push_back<Own, type_at<Own, Changed>...>, tuple>;
    template <class... Accessors>
    using state = extended<mp::mp_apply<own, mp::mp_take_c<mp::mp_list<Accessors...>, Arity>>>;
};

/// `Active` is the program's `activity`.
template <class ProgramGraph, auto const& Active, int Stage>
class tangent_stage {
    using form = stage_form<ProgramGraph, Stage>;
    using domain_type = typename ProgramGraph::domain_type;

    static constexpr auto changed = [] {
        node_list<form::results> found;
        for (int n = 0; n < form::results; ++n)
            if (Active.of[Stage + n]) found.add(n);
        return found;
    }();

    static constexpr auto active = [] {
        node_list<form::inputs + form::states + 1> found;
        auto const* const reads = ProgramGraph::graph.body(Stage).inputs.begin() + form::conditions;
        for (int n = 0; n < form::inputs + form::states; ++n)
            if (Active.of[form::node_of(n)] && (n >= form::inputs || reads[n].is_read())) found.add(n);
        return found;
    }();

    static constexpr int active_inputs = active.count - (form::states > 0 ? changed.count : 0);

    template <class Piece, class In, class Out>
    using of_piece = derived<tangent_recipe<Piece, form::inputs, form::states, form::results, In, Out>, domain_type>;

    template <class... Pieces, int... In, int... Out>
    static auto body_from(mp::mp_list<Pieces...>, int_list<In...>, int_list<Out...>) {
        using in = int_list<active[In]...>;
        using out = int_list<changed[Out]...>;
        using body = typename form::body;
        if constexpr (form::direction == 0)
            return typename leaves_of<body>::template with<of_piece<Pieces, in, out>...>{};
        else
            return derived_scan<
                form::direction, false, typename body::piece_ranges,
                state_with_changes<body, form::conditions + form::inputs, form::results, changed[Out]...>,
                of_piece<Pieces, in, out>...>{};
    }

    static constexpr auto trace() {
        if constexpr (changed.count == 0)
            return copied_body<ProgramGraph, Stage>;
        else
            return registration<decltype(body_from(typename form::pieces{}, first_ints<active.count>{},
                                                   first_ints<changed.count>{})),
                                domain_type, form::conditions + form::inputs + active_inputs>::trace;
    }

public:
    /// `moved` and `change` have the node of `owner` for each of the program's, and for its change.
    static constexpr void add_to(recorder<ProgramGraph::rank>& owner, int* moved, int* change) {
        constexpr int arity = form::conditions + form::inputs;
        int inputs[arity + active_inputs + 1]{};
        for (int n = 0; n < arity; ++n) inputs[n] = moved[form::node_of(n - form::conditions)];
        for (int n = 0; n < active_inputs; ++n) inputs[arity + n] = change[form::node_of(active[n])];
        constexpr call_site site = ProgramGraph::graph.nodes[Stage].site;
        constexpr char const* name = ProgramGraph::graph.nodes[Stage].name;
        int const first = owner.add_stage(trace(), inputs, site);
        if (*name != '\0') owner.name_stage(first, name, site);
        for (int n = 0; n < form::results; ++n) moved[Stage + n] = first + n;
        for (int n = 0; n < changed.count; ++n) change[Stage + changed[n]] = first + form::results + n;
    }
};

}  // namespace isotach::detail
