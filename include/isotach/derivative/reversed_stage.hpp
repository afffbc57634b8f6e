// The adjoint of a stage: a stage with the same pieces, which gathers the adjoints of its results and multiplies them
// by its partial derivatives. That of a scan is a scan the other way, whose state also carries the adjoint of the
// state.
#pragma once

#include <isotach/derivative/derived_scan.hpp>
#include <isotach/derivative/flows.hpp>
#include <isotach/ir/reverse.hpp>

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

/// The deposits of all pieces of a stage, at most `Capacity`. Those that differ only by a factor share a slot.
template <int Rank, int Pieces, int Capacity>
struct slot_table {
    /// In each piece, `scale * value` or nothing.
    struct by_piece {
        offset<Pieces> value = offset<Pieces>::all(no_value);
        coordinates<double, Pieces> scale{};
        value_type type;

        constexpr bool is_same(by_piece const& other) const {
            for (int n = 0; n < Pieces; ++n)
                if (value[n] != other.value[n] || scale[n] != other.scale[n]) return false;
            return type == other.type;
        }
    };

    struct site : deposit<Rank> {
        by_piece adjoint;
        int slot = 0;
    };

    int site_count = 0, slot_count = 0;
    site sites[Capacity + 1];
    by_piece slots[Capacity + 1];

    constexpr void note(int piece, deposit<Rank> const& made, value_type type) {
        int n = 0;
        while (n < site_count && (sites[n].input != made.input || sites[n].at != made.at)) ++n;
        if (n == site_count) static_cast<deposit<Rank>&>(sites[site_count++]) = made;
        sites[n].adjoint.type = type;
        sites[n].adjoint.value[piece] = made.value, sites[n].adjoint.scale[piece] = made.scale;
    }

    /// The slot of a carried state is its adjoint itself.
    constexpr void add_carry(int input, value_type type) {
        slots[slot_count].type = type;
        for (int n = 0; n < site_count; ++n)
            if (sites[n].input == input) slots[slot_count] = sites[n].adjoint;
        ++slot_count;
    }

    /// Gives a slot to each site of the first `inputs`. Its scale is that of the first piece which has it.
    constexpr void share_slots(int inputs) {
        int const carries = slot_count;
        for (int n = 0; n < site_count; ++n) {
            if (sites[n].input >= inputs) continue;
            by_piece own = sites[n].adjoint;
            for (double& scale : own.scale.along) scale /= sites[n].scale;
            int& slot = sites[n].slot = carries;
            while (slot < slot_count && !slots[slot].is_same(own)) ++slot;
            if (slot == slot_count) slots[slot_count++] = own;
        }
    }
};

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
            if (is_read[Form::inputs + n] && Layout::active.of[stage + n]) found.add(n);
        return found;
    }();

    template <class Piece>
    static constexpr void reverse(code_writer& writer, growing<deposit<rank>>& deposits) {
        input_place<rank> places[sizeof...(In)] = {{In, {}, Layout::active.of[Form::node_of(In)]}...};
        for (int n = Form::inputs; n < first_source; ++n)
            places[n].at[program::graph.scan_order_of(stage).axis] = -Form::direction;
        reverse_sweep sweep(writer, ir_code<cleaned<Piece>>, places);
        for (int node = Unit; node < Unit + nodes; ++node) {
            value_type const type = Layout::adjoint_type(node);
            int seed = inflow<Layout, Unit, Unit + nodes>.gather(writer, node, first_source, type);
            if (int const carry = carried.find(node - stage); carry >= 0)
                seed = writer.plus(seed, writer.read(first_carry + carry, type, offset<rank>{}));
            if (seed != no_value) sweep.seed(node - stage, seed);
        }
        sweep.run(deposits);
    }

    static constexpr auto tabulate() {
        slot_table<rank, sizeof...(Pieces), (Form::states + ... + points_read(ir_code<cleaned<Pieces>>))> made;
        int piece = 0;
        auto const note = [&]<class Piece>(std::type_identity<Piece>) {
            code_writer writer{true};
            growing<deposit<rank>> deposits;
            reverse<Piece>(writer, deposits);
            for (int n = 0; n < deposits.size(); ++n)
                made.note(piece, deposits[n], Layout::adjoint_type(Form::node_of(deposits[n].input)));
            ++piece;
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
        static constexpr int result_count = table.slot_count;

        static constexpr void write(code_writer& writer, int* results) {
            growing<deposit<rank>> deposits;
            reverse<type_at<mp::mp_list<Pieces...>, Piece>>(writer, deposits);
            for (int n = 0; n < result_count; ++n) {
                auto const& slot = table.slots[n];
                results[n] = slot.value[Piece] == no_value
                                 ? writer.zero(slot.type)
                                 : writer.converted(writer.times(slot.scale[Piece], slot.value[Piece]), slot.type);
            }
        }
    };

    template <int... Piece, int... Slot>
    static auto body_from(int_list<Piece...>, int_list<Slot...>) {
        using body = typename Form::body;
        if constexpr (Form::direction == 0)
            return typename leaves_of<body>::template with<replayed<written_by<pass<Piece>>, domain_type>...>{};
        else
            return derived_scan<-Form::direction, true, typename body::piece_ranges,
                                fixed_state<table.slots[Slot].type.element...>,
                                replayed<written_by<pass<Piece>>, domain_type>...>{};
    }

public:
    /// The body's results are what a scan carries, and then the slots.
    static constexpr int carries = carried.count, slots = table.slot_count - carries;

    static auto body() { return body_from(first_ints<sizeof...(Pieces)>{}, first_ints<table.slot_count>{}); }

    static constexpr auto flows() {
        flow_list<rank, table.site_count> out;
        for (int n = 0; n < table.site_count; ++n)
            if (auto const& site = table.sites[n]; Form::inputs > site.input)
                out.add({Form::node_of(site.input), Unit, site.slot - carries, site.at, site.scale, site.adjoint.type});
        return out;
    }
};

template <class Layout, int Unit>
struct reversed_unit<Layout, Unit, node_kind::stage> {
    using form = stage_form<typename Layout::program, node_at<typename Layout::program, Unit>.stage>;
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
