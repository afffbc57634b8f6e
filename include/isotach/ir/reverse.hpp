// Reverse differentiation of a typed function: from seeds of its results, the adjoint of each point that it reads.
// The reverse of a `when` block runs under the same condition. A loop is not reversed: it carries the derivatives of
// its variables by all that it uses, so it needs no memory of its passes.
#pragma once

#include <isotach/ir/forward.hpp>

#include <cstdint>

namespace isotach::detail {

/// `scale * value`. It stands for 0 wherever `witness` is 0, though a partial may have made it NaN there.
struct adjoint_term {
    int value = no_value, witness = no_value;
    double scale = 1;
};

/// The adjoint of an input at an offset is `scale * value`.
template <int Rank>
struct deposit {
    int input = 0;
    offset<Rank> at;
    int value = no_value;
    double scale = 1;
};

/// Where the copy of a function finds one of its inputs.
template <int Rank>
struct input_place {
    int number = 0;
    offset<Rank> at;  // Added to no other offset.
    bool is_active = false;
};

template <class Function, int Rank>
class reverse_sweep {
public:
    /// Copies the function.
    constexpr reverse_sweep(code_writer& writer, Function const& body, input_place<Rank> const* inputs)
        : writer_(writer),
          body_(body),
          inputs_(inputs),
          hash_(body),
          blocks_(body),
          forward_(writer, body.code, body.size, value_kind::field),
          first_term_(body.size, -1) {
        for (int n = 0; n < body.size; ++n)
            is_active_[n] = body[n].op == opcode::read && inputs[body[n].number].is_active;
        spread_activity(body.code, 0, body.size, is_active_);
        for (int n = 0; n < body.size; ++n) n = body[n].op == opcode::loop ? copy_loop(n) : (copy(n), n);
    }

    constexpr void seed(int result, int value) {
        int const own = writer_.like(value, forward_.moved[body_.results[result]]);
        give(body_.results[result], {own, own}, result);
    }

    /// Writes the reverse. Deposits come in an order that does not depend on that of the function's reads.
    constexpr void run(growing<deposit<Rank>>& deposits) {
        for (int n = body_.size - 1; n >= 0; --n) {
            int const opener = blocks_.opener[n];
            if (body_[n].op == opcode::end && body_[opener].op == opcode::loop)
                n = opener;
            else if (body_[n].op == opcode::end)
                writer_.add(opcode::when, {}, forward_.moved[body_[opener].operands[0]]);
            else if (body_[n].op == opcode::when)
                writer_.add(opcode::end, {});
            else if (first_term_[n] >= 0)
                reverse(n, total_of(n));
        }
        for (int n = 0; n < sites_.size(); ++n) {
            if (first_term_[body_.size + n] < 0) continue;
            adjoint_term const total = settled(total_of(body_.size + n));
            deposit<Rank> const made{sites_[n].input, sites_[n].at, total.value, total.scale};
            int place = deposits.add(made);
            for (; place > 0 && comes_before(made, deposits[place - 1]); --place) deposits[place] = deposits[place - 1];
            deposits[place] = made;
        }
    }

    static constexpr bool comes_before(deposit<Rank> const& a, deposit<Rank> const& b) {
        for (int axis = Rank - 1; axis >= 0 && a.input == b.input; --axis)
            if (a.at[axis] != b.at[axis]) return a.at[axis] < b.at[axis];
        return b.input > a.input;  // `input <` would name a template.
    }

private:
    struct listed_term {
        adjoint_term term;
        std::uint64_t key = 0;
        int next = -1;
    };

    /// The derivative of a loop's variable by a target, after the loop.
    struct loop_slope {
        int carried = 0, target = 0, value = 0;
    };

    constexpr void copy(int n) {
        forward_.take(n);
        if (body_[n].op != opcode::read) return;
        input_place<Rank> const& place = inputs_[body_[n].number];
        writer_.code[forward_.moved[n]].number = place.number;
        if (place.at != offset<Rank>{}) forward_.moved[n] = writer_.read(place.number, body_[n].type, place.at);
    }

    /// A target is a value of the function, or after those a point of an input.
    constexpr int target_at(int input, offset<Rank> const& at) {
        for (int n = 0; n < sites_.size(); ++n)
            if (sites_[n].input == input && sites_[n].at == at) return body_.size + n;
        sites_.add({input, at});
        return first_term_.add(-1);
    }

    /// Calls `visit(target, condition)` for each point that a read may take. Without `tests` there are no conditions.
    template <class Visit>
    constexpr void for_each_site(int input, int term, offset<Rank> at, int condition, bool tests, Visit const& visit) {
        if (term == no_value) return visit(target_at(input, at), condition);
        instruction const& each = body_[term];
        for (int further = each.lo; further <= each.hi; ++further) {
            offset<Rank> moved = at;
            if (each.number >= 0) moved[each.number] += static_cast<int>(each.constant.bits) + further;
            int both = condition;
            if (tests && each.op == opcode::bounded) {
                int const is_taken =
                    writer_.apply(opcode::equal, forward_.moved[each.operands[1]], writer_.number(further));
                both = condition == no_value ? is_taken : writer_.apply(opcode::both, condition, is_taken);
            }
            for_each_site(input, each.operands[0], moved, both, tests, visit);
        }
    }

    template <class Visit>
    constexpr void for_each_site(int read, bool tests, Visit const& visit) {
        for_each_site(body_[read].number, body_[read].operands[0], {}, no_value, tests, visit);
    }

    /// Each active value from outside, and each point that the loop reads, is a direction. Returns the loop's end.
    constexpr int copy_loop(int loop) {
        int end = loop;
        while (body_[end].op != opcode::end || blocks_.opener[end] != loop) ++end;
        growing<int> targets;
        int first = -1;
        auto const direction_of = [&](int target) {
            for (int n = 0; n < targets.size(); ++n)
                if (targets[n] == target) return first + n;
            int const direction = forward_.add_direction();
            if (targets.add(target) == 0) first = direction;
            return direction;
        };
        auto const is_active_read = [&](int n) { return body_[n].op == opcode::read && is_active_[n]; };
        for (int n = loop; n < end; ++n) {
            if (is_active_read(n))
                for_each_site(n, false, [&](int target, int) { forward_.activity(direction_of(target))[n] = true; });
            for (int const operand : body_[n].operands) {
                if (operand == no_value || operand > loop || !is_active_[operand]) continue;
                int const direction = direction_of(operand);
                forward_.activity(direction)[operand] = true;
                forward_.change(direction, operand) = writer_.number(1.0);
            }
        }
        for (int n = 0; n < targets.size(); ++n) spread_activity(body_.code, loop, end, forward_.activity(first + n));

        for (int n = loop; n <= end; ++n) {
            copy(n);
            if (!is_active_read(n)) continue;
            for_each_site(n, true, [&](int target, int condition) {
                int& change = forward_.change(direction_of(target), n);
                int const own = condition == no_value ? writer_.number(1.0)
                                                      : writer_.apply(opcode::choose, condition, writer_.number(1.0),
                                                                      writer_.number(0.0));
                change = change == no_value ? own : writer_.apply(opcode::add, change, own);
            });
        }
        for (int carried = loop; carried < end; ++carried)
            for (int n = 0;
                 n < targets.size() && body_[carried].op == opcode::carried && blocks_.opener[carried] == loop; ++n)
                if (int const change = forward_.change(first + n, carried); change != no_value)
                    slopes_.add({carried, targets[n],
                                 writer_.add(opcode::exit, writer_.type_of(change), change, forward_.moved[end])});
        forward_.forget_directions();
        return end;
    }

    /// Terms are summed in the order of their keys, which unlike that of the instructions is the same for all
    /// compilers.
    constexpr void give(int target, adjoint_term const& term, std::uint64_t key) {
        if (target < body_.size && !is_active_[target]) return;
        int const added = terms_.add({term, key});
        int* link = &first_term_[target];
        while (*link >= 0 && terms_[*link].key <= key) link = &terms_[*link].next;
        terms_[added].next = *link;
        *link = added;
    }

    constexpr adjoint_term settled(adjoint_term term) {
        if (term.value != term.witness) {
            int const is_live = writer_.apply(opcode::unequal, term.witness, writer_.number(0));
            term.witness = term.value = writer_.apply(opcode::choose, is_live, term.value, writer_.number(0.0));
        }
        return term;
    }

    constexpr adjoint_term where(int condition, bool holds, adjoint_term term) {
        int const value = settled(term).value, zero = writer_.number(0.0);
        term.witness = term.value =
            writer_.apply(opcode::choose, condition, holds ? value : zero, holds ? zero : value);
        return term;
    }

    constexpr adjoint_term times(adjoint_term term, int factor) {
        term.value = writer_.apply(opcode::multiply, term.value, factor);
        return term;
    }

    /// A number stays apart from the value, so that reads whose adjoints differ only by such share one. It stays well
    /// within the range of a float.
    constexpr adjoint_term scaled(adjoint_term term, double by) {
        auto const is_moderate = [](double x) { return max_of(x, -x) > 1e-12 && max_of(x, -x) < 1e12; };
        if (is_moderate(by) && is_moderate(by * term.scale)) return {term.value, term.witness, by * term.scale};
        return times(term, writer_.number(by));
    }

    constexpr adjoint_term sum(adjoint_term a, adjoint_term const& b) {
        if (a.value == no_value) return b;
        if (a.value == b.value && a.scale != -b.scale) return {a.value, a.witness, a.scale + b.scale};
        bool const is_settled = a.value == a.witness && b.value == b.witness;
        int const other = a.scale == b.scale || a.scale == -b.scale
                              ? b.value
                              : writer_.apply(opcode::multiply, b.value, writer_.number(b.scale / a.scale));
        a.value = writer_.apply(a.scale == -b.scale ? opcode::subtract : opcode::add, a.value, other);
        if (is_settled) a.witness = a.value;
        return a;
    }

    /// Terms with one witness are added before it is consulted.
    constexpr adjoint_term total_of(int target) {
        adjoint_term total;
        for (int first = first_term_[target]; first >= 0; first = terms_[first].next) {
            adjoint_term group = terms_[first].term;
            for (int* link = &terms_[first].next; *link >= 0;) {
                listed_term& later = terms_[*link];
                if (later.term.witness == terms_[first].term.witness) {
                    group.witness = later.term.witness;
                    group = sum(group, later.term);
                    *link = later.next;
                } else {
                    link = &later.next;
                }
            }
            bool const is_alone = total.value == no_value && terms_[first].next < 0;
            total = sum(total, is_alone ? group : settled(group));
        }
        return total;
    }

    constexpr void reverse(int n, adjoint_term const& total) {
        instruction const& each = body_[n];
        std::uint64_t const key = hash_.of[n] << 2;
        if (each.op == opcode::read)
            return for_each_site(n, true, [&](int target, int condition) {
                give(target, condition == no_value ? total : where(condition, true, total), key);
            });
        if (each.op == opcode::exit) {
            for (int m = 0; m < slopes_.size(); ++m)
                if (slopes_[m].carried == each.operands[0])
                    give(slopes_[m].target, settled(times(total, slopes_[m].value)), key);
            return;
        }
        for (int which = 0; which < 3; ++which) {
            int const operand = each.operands[which];
            if (operand == no_value || !is_active_[operand] || !has_partial(each, which)) continue;
            adjoint_term term = through(partial_of(writer_, forward_.moved[n], which), total);
            bool const is_settled = term.value == term.witness;
            term.value = writer_.like(term.value, forward_.moved[operand]);
            if (is_settled) term.witness = term.value;
            give(operand, term, key + which);
        }
    }

    constexpr adjoint_term through(partial const& slope, adjoint_term term) {
        if (slope.condition != no_value) return where(slope.condition, slope.holds, term);
        term = scaled(term, slope.scale);
        if (slope.factor == no_value) return term;
        instruction const& factor = writer_.code[slope.factor];
        return factor.op == opcode::literal ? scaled(term, factor.constant.template as<double>())
                                            : times(term, slope.factor);
    }

    code_writer& writer_;
    Function const& body_;
    input_place<Rank> const* inputs_;
    fingerprints<Function> hash_;
    nesting<Function> blocks_;
    forward_sweep forward_;
    bool is_active_[Function::capacity + 1]{};
    growing<int> first_term_;  // Of each target.
    growing<listed_term> terms_;
    growing<deposit<Rank>> sites_;
    growing<loop_slope> slopes_;
};

}  // namespace isotach::detail
