// The adjoint of a stage: a stage with the same pieces, which gathers the adjoints of its results and multiplies them
// by its partial derivatives. That of a scan is a scan the other way, whose state also carries the adjoint of the
// state.
#pragma once

#include <isotach/derivative/derived_scan.hpp>
#include <isotach/derivative/gather_plan.hpp>
#include <isotach/derivative/slot_table.hpp>

namespace isotach::detail {

/// A pass that only cleans up, so that equal values are one and share their adjoint.
template <class Source>
struct copying {
    static constexpr bool is_typed = true;
    static constexpr int result_count = ir_code<Source>.result_count;

    static constexpr void write(code_writer& writer, int* results) {
        for (int n = 0; n < ir_code<Source>.size; ++n) writer.code.add(ir_code<Source>[n]);
        for (int n = 0; n < result_count; ++n) results[n] = ir_code<Source>.results[n];
    }
};

/// At least the number of points that a body can read.
template <class Function>
constexpr int points_read(Function const& body) {
    int total = 0;
    for (int n = 0; n < body.size; ++n) {
        int points = body[n].op == opcode::read ? 1 : 0;
        for (int term = body[n].operands[0]; points > 0 && term != no_value; term = body[term].operands[0])
            points *= body[term].hi - body[term].lo + 1;
        total += points;
    }
    return total;
}

/// Whether a body looks an input up that `is_wanted`, in a loop or anywhere.
template <class Function>
constexpr bool looks_up(Function const& body, bool const* is_wanted, bool only_in_loops) {
    nesting const blocks(body);
    for (int n = 0; n < body.size; ++n) {
        if (body[n].op != opcode::read || !is_wanted[body[n].number]) continue;
        int block = blocks.opener[n];
        while (block != no_value && body[block].op != opcode::loop) block = blocks.opener[block];
        for (int term = body[n].operands[0]; term != no_value; term = body[term].operands[0])
            if (body[term].op == opcode::lookup && (block != no_value || !only_in_loops)) return true;
    }
    return false;
}

template <bool IsOutsideLoops>
constexpr void require_one_index() {
    static_assert(IsOutsideLoops,
                  "isotach: an adjoint has no gradient by a look-up table that iterate reads; read it before the loop, "
                  "or use with_slopes, stop_gradient or the tangent");
}

template <bool IsPlain>
constexpr bool require_plain_weights() {
    static_assert(IsPlain,
                  "isotach: an adjoint takes no piece along slot, and no gradient through a scan, a level or a look-up "
                  "of a field with slot; pass its isotach::slices");
    return IsPlain;
}

/// A state of fields with the elements `Codes`.
template <int... Codes>
struct fixed_state {
    static constexpr int size = sizeof...(Codes);
    template <class Starts, class...>
    using state = tuple<merged<decltype(std::declval<Starts const&>()()), value<element_with<Codes>, one_lane>>...>;
};

/// A piece takes the inputs of the stage, a scan's results, the slots that it gathers, and what a scan carries.
template <class Layout, int Unit, class Form, class Pieces = typename Form::pieces,
          class Inputs = first_ints<Form::inputs + Form::states>>
class reversed_pieces;

template <class Layout, int Unit, class Form, class... Pieces, int... In>
class reversed_pieces<Layout, Unit, Form, mp::mp_list<Pieces...>, int_list<In...>> {
    using program = typename Layout::program;
    using domain_type = typename Layout::domain_type;
    static constexpr int rank = Layout::rank, stage = node_at<program, Unit>.stage, nodes = Layout::nodes_in_unit(Unit);
    static constexpr int first_source = sizeof...(In);
    static constexpr int first_carry = first_source + inflow<Layout, Unit, Unit + nodes>.source_count;

    using values =
        mp::mp_list<traced_value<value_for<typename Layout::typed::template element<Form::node_of(In)>, one_lane>>...>;
    template <class Piece>
    using cleaned = written_by<copying<piece_ir<Piece, domain_type, values>>>;

    static constexpr int first_initial = Form::inputs - Form::initial_count;

    /// Whether an input has a derivative. A state has that of the initial one too.
    static constexpr bool has_derivative(int input) {
        int const state = input - Form::inputs;
        return Layout::active.of[Form::node_of(input)] ||
               (state >= 0 && state < Form::initial_count && Layout::active.of[Form::node_of(first_initial + state)]);
    }

    /// The components of a scan's state that have a derivative and go into the next level.
    static constexpr auto carried = [] {
        bool is_read[sizeof...(In)]{};
        auto const note = [&](auto const& body) {
            for (int n = 0; n < body.size; ++n)
                if (body[n].op == opcode::read) is_read[body[n].number] = true;
        };
        (note(ir_code<cleaned<Pieces>>), ...);
        node_list<Form::states + 1> found;
        for (int n = 0; n < Form::states; ++n)
            if (is_read[Form::inputs + n] && has_derivative(Form::inputs + n)) found.add(n);
        return found;
    }();

    static constexpr int slot_axis = Layout::mesh_axis >= 0 ? rank - 1 : -1;
    static constexpr interval<int> own_slots = Layout::slots_of(Unit);
    static constexpr bool is_active[sizeof...(In)] = {has_derivative(In)...};
    static constexpr bool has_slots[sizeof...(In)] = {node_at<program, Form::node_of(In)>.has_slots...};
    static constexpr int places = (looks_up(ir_code<cleaned<Pieces>>, is_active, false) || ...) ? max_dimensions : 0;
    static constexpr int capacity =
        (own_slots.hi - own_slots.lo) * (Form::states + ... + points_read(ir_code<cleaned<Pieces>>));

    /// The indices of a look-up. Those of an argument include its neighbour.
    static constexpr void find_indices(code_writer& writer, deposit<rank> const& made, int* indices) {
        for (int n = writer.code[made.read].operands[0]; n != no_value; n = writer.code[n].operands[0]) {
            instruction const term = writer.code[n];
            if (term.op == opcode::lookup) indices[term.constant.element] = term.operands[1];
            if (term.op != opcode::neighbour || Form::node_of(made.input) >= program::graph.arguments) continue;
            instruction const entry = writer.code[term.operands[1]];
            indices[neighbour_place] = writer.read(entry.number, entry.type, offset<rank>{}, entry.operands[0]);
        }
    }

    /// Calls `note(own slot, deposit, indices)` for each site. A stage with `slot` is reversed for each index along it.
    template <class Piece>
    static constexpr void reverse(code_writer& writer, auto const& note) {
        for (int own_slot = own_slots.lo; own_slot < own_slots.hi; ++own_slot) {
            input_place<rank> inputs[sizeof...(In)] = {{In, {}, is_active[In]}...};
            for (int n = 0; n < first_source; ++n) {
                if (n >= Form::inputs && Form::initial_count == 0)
                    inputs[n].at[program::graph.scan_order_of(stage).axis] = -Form::direction;
                if (has_slots[n]) inputs[n].at[slot_axis] = own_slot;
            }
            reverse_sweep sweep(writer, ir_code<cleaned<Piece>>, inputs);
            for (int node = Unit; node < Unit + nodes; ++node) {
                value_type const type = Layout::adjoint_type(node);
                int seed = inflow<Layout, Unit, Unit + nodes>.gather(writer, node, own_slot, first_source, type);
                if (int const carry = carried.find(node - stage); carry >= 0)
                    seed = writer.plus(seed, writer.read(first_carry + carry, type, offset<rank>{}));
                if (seed != no_value) sweep.seed(node - stage, seed);
            }
            growing<deposit<rank>> deposits;
            sweep.run(deposits, Form::conditions == 0);
            for (int n = 0; n < deposits.size(); ++n) {
                auto indices = offset<max_dimensions>::all(no_value);
                if (deposits[n].is_lookup) find_indices(writer, deposits[n], indices.along);
                note(own_slot, deposits[n], indices.along);
            }
        }
    }

    static constexpr auto tabulate() {
        require_one_index<!(looks_up(ir_code<cleaned<Pieces>>, is_active, true) || ...)>();
        require_plain_weights<Form::direction == 0 || !node_at<program, Unit>.has_slots>();
        slot_table<rank, sizeof...(Pieces), capacity, places> made;
        made.has_blocks = program::graph.body(stage).has_blocks;
        int piece = 0;
        auto const note = [&]<class Piece>(std::type_identity<Piece>) {
            code_writer writer{true};
            reverse<Piece>(writer, [&](int own_slot, deposit<rank> const& each, int const* indices) {
                made.note(writer, piece, own_slot, each, Layout::adjoint_type(Form::node_of(each.input)), indices);
            });
            made.code_sizes[piece++] = writer.code.size();
        };
        (note(std::type_identity<Pieces>{}), ...);
        for (int n = 0; n < carried.count; ++n)
            made.add_carry(Form::inputs + carried[n], Layout::adjoint_type(stage + carried[n]));
        made.share_slots(Form::inputs);
        return made;
    }

    static constexpr auto table = tabulate();

    template <int Piece>
    struct pass {
        static constexpr bool is_typed = true;
        static constexpr int result_count = table.slot_count, capacity = table.code_sizes[Piece] + 3 * result_count;

        static constexpr void write(code_writer& writer, int* results) {
            reverse<type_at<mp::mp_list<Pieces...>, Piece>>(writer, [](auto const&...) {});
            for (int n = 0; n < result_count; ++n) {
                auto const& slot = table.slots[n];
                results[n] = slot.value[Piece] == no_value
                                 ? writer.zero(slot.type)
                                 : writer.converted(writer.times(slot.scale[Piece], slot.value[Piece]), slot.type);
            }
        }
    };

    struct routed {
        gather_plan<rank, Layout::mesh_axis >= 0 || places != 0 ? table.site_count : 0> plan;
        flow_list<rank, table.site_count> out;
        node_list<Form::initial_count + 1> starts;  // The carries that go to the initial state, and follow the slots.
    };

    static constexpr routed route() {
        routed made;
        chained_flow<rank> all[table.site_count + 1];
        int count = 0, slot_count = table.slot_count - carried.count;
        for (int n = 0; n < table.site_count && Form::initial_count > 0; ++n) {
            int const state = table.sites[n].input - Form::inputs;
            if (state < 0 || !is_active[first_initial + state]) continue;
            made.starts.add(carried.find(state));
            made.out.add(
                {Form::node_of(first_initial + state), Unit, slot_count++, {}, 1, table.sites[n].adjoint.type});
        }
        for (int n = 0; n < table.site_count; ++n) {
            auto const& site = table.sites[n];
            if (site.input >= Form::inputs) continue;
            int const target = Form::node_of(site.input);
            chained_flow<rank>& own = all[count++] = {
                {target, Unit, site.slot, site.at, site.scale, site.adjoint.type, 0, site.index_slots, site.scales},
                site.chain,
                site.factor_number};
            if (has_slots[site.input]) own.target_slot = site.own_slot + own.at[slot_axis];
            if (slot_axis >= 0) own.at[slot_axis] = 0;
            for (int link = 0; link < own.chain.depth; ++link)
                own.chain.tables[link] = Form::node_of(own.chain.tables[link]);
            if (site.is_lookup && target < program::graph.arguments) own.chain = {};
            if (site.is_lookup && target >= program::graph.arguments)
                made.plan.sum_levels(own, program::graph.nodes[target].axis, slot_count);
        }
        count = made.plan.follow_chains(all, count, slot_count);
        for (int n = 0; n < count; ++n) made.out.add(static_cast<flow<rank> const&>(all[n]));
        return made;
    }

    static constexpr routed routes = route();

    template <int... Piece, int... Slot>
    static auto body_from(int_list<Piece...>, int_list<Slot...>) {
        using body = typename Form::body;
        if constexpr (Form::direction == 0)
            return typename leaves_of<body>::template with<replayed<written_by<pass<Piece>>, domain_type>...>{};
        else
            return derived_scan<-Form::direction, true, typename Form::ranges,
                                fixed_state<table.slots[Slot].type.element...>,
                                replayed<written_by<pass<Piece>>, domain_type>...>{};
    }

public:
    /// The body's results are what a scan carries, and then the slots.
    static constexpr int carries = carried.count, slots = table.slot_count - carries;

    static auto body() { return body_from(first_ints<sizeof...(Pieces)>{}, first_ints<table.slot_count>{}); }

    static constexpr auto plan = routes.plan;
    static constexpr auto starts = routes.starts;
    static constexpr auto flows() { return routes.out; }

    /// All factors have the widest precision among the stage's results.
    static constexpr value_type factor_type = [] {
        value_type widest = Layout::adjoint_type(Unit);
        for (int node = Unit; node < Unit + nodes; ++node)
            widest.element = max_of(widest.element, Layout::adjoint_type(node).element);
        return widest;
    }();

    /// It takes the inputs of the stage.
    struct factors {
        static constexpr bool is_typed = true;
        static constexpr int result_count = table.factor_count, capacity = table.code_sizes[0] + result_count;

        static constexpr void write(code_writer& writer, int* results) {
            reverse<mp::mp_first<mp::mp_list<Pieces...>>>(writer, [](auto const&...) {});
            for (int n = 0; n < result_count; ++n) results[n] = writer.converted(table.factors[n], factor_type);
        }
    };
};

template <class Layout, int Unit>
struct reversed_unit<Layout, Unit, node_kind::stage> {
    using form = reversed_form<stage_form<typename Layout::program, node_at<typename Layout::program, Unit>.stage>>;
    using pieces = reversed_pieces<Layout, Unit, form>;

    static constexpr auto flows() {
        if constexpr (inflow<Layout, Unit, Unit + Layout::nodes_in_unit(Unit)>.count > 0)
            return pieces::flows();
        else
            return flow_list<Layout::rank, 0>{};
    }

    static constexpr auto out = flows();
};

}  // namespace isotach::detail
