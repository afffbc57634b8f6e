// The results of a reversed stage. Each point that a piece reads is a *site*, whose adjoint lies in a slot. Sites whose
// adjoints differ only by a number share one.
#pragma once

#include <isotach/ir/reverse.hpp>
#include <isotach/language/reads.hpp>

namespace isotach::detail {

/// Among the indices of a read in a look-up table, the place of the neighbour at which it lies.
inline constexpr int neighbour_place = max_dimensions - 1;

/// Whether two values are made alike.
constexpr bool is_same_value(code_writer const& writer, int a, int b) {
    if (a == b || a == no_value || b == no_value) return a == b;
    instruction own = writer.code[a];
    instruction const& other = writer.code[b];
    for (int n = 0; n < 3; ++n) own.operands[n] = other.operands[n];
    if (!(own == other) || own.is_mark() || own.op == opcode::carried) return false;
    for (int n = 0; n < 3; ++n)
        if (!is_same_value(writer, writer.code[a].operands[n], other.operands[n])) return false;
    return true;
}

/// It has at most `Capacity` sites, with `Places` indices each.
template <int Rank, int Pieces, int Capacity, int Places>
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
        int own_slot = 0;  // The index along `slot` of the stage's point.
        path chain{};
        by_piece adjoint, indices[Places + 1];
        int slot = 0, factor_number = -1;
        offset<max_dimensions> index_slots = offset<max_dimensions>::all(-1);
    };

    bool has_blocks = false;
    int site_count = 0, slot_count = 0, factor_count = 0;
    site sites[Capacity + 1];
    by_piece slots[Capacity * (1 + Places) + 1];
    int code_sizes[Pieces]{};
    int factors[Capacity + 1]{};  // Only a stage of one piece has any.

    /// An earlier site's value stands for one that is made alike, unless a block may have skipped it.
    constexpr int first_like(code_writer const& writer, int piece, int value) const {
        for (int n = 0; n < site_count && !has_blocks; ++n)
            if (is_same_value(writer, sites[n].adjoint.value[piece], value)) return sites[n].adjoint.value[piece];
        return value;
    }

    /// `indices` has a value or `no_value` for each place.
    constexpr void note(code_writer const& writer, int piece, int own_slot, deposit<Rank> const& made, value_type type,
                        int const* indices) {
        int n = 0;
        while (n < site_count && (!sites[n].is_at(made) || sites[n].own_slot != own_slot)) ++n;
        site& own = sites[n];
        if (n == site_count) {
            static_cast<deposit<Rank>&>(sites[site_count++]) = made;
            own.own_slot = own_slot, own.chain = chain_before(writer.code, writer.code[made.read]);
        }
        own.adjoint.type = type;
        own.adjoint.value[piece] = first_like(writer, piece, made.value), own.adjoint.scale[piece] = made.scale;
        for (int place = 0; place < Places; ++place) {
            if (indices[place] == no_value) continue;
            own.indices[place].type = {value_kind::field, element_code<double>};
            own.indices[place].value[piece] = indices[place], own.indices[place].scale[piece] = 1;
        }
        if (made.factor == no_value) return;
        int& number = own.factor_number = 0;
        while (number < factor_count && (has_blocks || !is_same_value(writer, factors[number], made.factor))) ++number;
        if (number == factor_count) factors[factor_count++] = made.factor;
    }

    /// The slot of a carried state is its adjoint itself.
    constexpr void add_carry(int input, value_type type) {
        slots[slot_count].type = type;
        for (int n = 0; n < site_count; ++n)
            if (sites[n].input == input) slots[slot_count] = sites[n].adjoint;
        ++slot_count;
    }

    /// Gives slots to each site of the first `inputs`. Its scale is that of the first piece which has it.
    constexpr void share_slots(int inputs) {
        int const carries = slot_count;
        auto const shared = [&](by_piece const& own) {
            int slot = carries;
            while (slot < slot_count && !slots[slot].is_same(own)) ++slot;
            if (slot == slot_count) slots[slot_count++] = own;
            return slot - carries;
        };
        for (int n = 0; n < site_count; ++n) {
            if (sites[n].input >= inputs) continue;
            by_piece own = sites[n].adjoint;
            for (double& scale : own.scale.along) scale /= sites[n].scale;
            sites[n].slot = shared(own);
            for (int place = 0; place < Places; ++place)
                if (sites[n].indices[place].type.kind == value_kind::field)
                    sites[n].index_slots[place] = shared(sites[n].indices[place]);
        }
    }
};

}  // namespace isotach::detail
