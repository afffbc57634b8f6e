// Reverse differentiation of a typed function: from seeds of its results, the adjoint of each point that it reads.
// The reverse of a `when` block runs under the same condition. A loop is not reversed: it carries the derivatives of
// its variables by all that it uses, so it needs no memory of its passes.
#pragma once

#include <isotach/ir/forward.hpp>

#include <cstdint>

namespace isotach::detail {

/// `scale * value`. It stands for 0 wherever `witness` is 0, though a partial may have made it NaN there. It is also 0
/// unless `condition`, which tests for a missing neighbour, is `holds`.
struct adjoint_term {
    int value = no_value, witness = no_value;
    double scale = 1;
    int condition = no_value;
    bool holds = true;

    constexpr bool joins(adjoint_term const& other) const {
        return witness == other.witness && condition == other.condition && holds == other.holds;
    }
};

/// The adjoint of an input at a point is `scale * value`, and times any `factor` where `value` is not 0. At a
/// neighbour, it means nothing if that is missing.
template <int Rank>
struct deposit {
    int input = 0;
    offset<Rank> at;
    std::uint64_t key = 0;  // Of the neighbour or the look-up that leads there.
    int read = no_value;    // One of the reads.
    bool is_lookup = false;
    int value = no_value, factor = no_value;
    double scale = 1;
    scale_codes<Rank> scales{};  // Which come before `at`.

    constexpr bool is_at(deposit const& other) const {
        return input == other.input && at == other.at && key == other.key && scales == other.scales;
    }
};

/// Where the copy of a function finds one of its inputs.
template <int Rank>
struct input_place {
    int number = 0;
    offset<Rank> at;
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

    /// Writes the reverse. Deposits come in an order that does not depend on that of the function's reads. If it
    /// `factors`, those at neighbours keep what their slots share apart from the rest.
    constexpr void run(growing<deposit<Rank>>& deposits, bool factors) {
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
            deposit<Rank> made = sites_[n];
            adjoint_term total = total_of(body_.size + n);
            made.read = forward_.moved[made.read];
            if (!made.is_lookup && tests_chain(total, made.read)) total.condition = no_value;
            if (factors && made.key != 0 && !made.is_lookup && total.condition == no_value)
                made.factor = without(total.value, total.witness), total.value = total.witness;
            made.value = settled(total).value, made.scale = total.scale;
            int place = deposits.add(made);
            for (; place > 0 && comes_before(made, deposits[place - 1]); --place) deposits[place] = deposits[place - 1];
            deposits[place] = made;
        }
    }

    static constexpr bool comes_before(deposit<Rank> const& a, deposit<Rank> const& b) {
        for (int axis = Rank - 1; axis >= 0 && a.input == b.input; --axis)
            if (a.at[axis] != b.at[axis]) return a.at[axis] < b.at[axis];
        return a.input == b.input ? b.key > a.key : b.input > a.input;  // `input <` would name a template.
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
        int& made = forward_.moved[n];
        writer_.code[made].number = place.number;
        if (place.at != offset<Rank>{})
            made = writer_.read(place.number, body_[n].type, place.at, writer_.code[made].operands[0]);
    }

    /// Whether a term's condition only says that a neighbour on the way to `read` is present.
    constexpr bool tests_chain(adjoint_term const& term, int read) const {
        for (int n = read; n != no_value && term.condition != no_value && !term.holds;) {
            if (n == writer_.code[term.condition].operands[0]) return true;
            n = writer_.code[n].operands[writer_.code[n].op == opcode::neighbour ? 1 : 0];
        }
        return false;
    }

    /// A term's value over its witness, or `no_value` for 1. The witness is always in an operation's first operand.
    constexpr int without(int value, int witness) {
        if (value == witness) return no_value;
        instruction const each = writer_.code[value];
        int const first = without(each.operands[0], witness);
        if (each.op == opcode::cast) return first;
        if (each.op == opcode::multiply)
            return first == no_value ? each.operands[1] : writer_.apply(each.op, first, each.operands[1]);
        int const second = without(each.operands[1], witness), one = writer_.number(1.0);
        return writer_.apply(each.op, first == no_value ? one : first, second == no_value ? one : second);
    }

    /// A target is a value of the function, or after those a point of an input.
    constexpr int target_at(deposit<Rank> site) {
        for (int n = 0; n < sites_.size(); ++n) {
            if (!sites_[n].is_at(site)) continue;
            if (!site.is_lookup || sites_[n].read == site.read) return body_.size + n;
            ++site.key;  // Two blocks each have their own indices.
        }
        sites_.add(site);
        return first_term_.add(-1);
    }

    /// Calls `visit(target, condition)` for each point that a read may take. Without `tests` there are no conditions.
    template <class Visit>
    constexpr void for_each_site(deposit<Rank> site, int term, int condition, bool tests, Visit const& visit) {
        if (term == no_value) return visit(target_at(site), condition);
        instruction const& each = body_[term];
        site.is_lookup |= each.op == opcode::lookup;
        if (each.op == opcode::lookup || each.op == opcode::neighbour)
            site.key += hashed(hash_.of[each.operands[1]], each.constant.element);
        if (each.op == opcode::scale && each.number >= 0) site.scales[each.number] = each.constant.bits;
        for (int further = each.lo; further <= each.hi; ++further) {
            deposit<Rank> moved = site;
            if (each.number >= 0 && each.op != opcode::scale)
                moved.at[each.number] += static_cast<int>(each.constant.bits) + further;
            int both = condition;
            if (tests && each.op == opcode::bounded) {
                int const is_taken =
                    writer_.apply(opcode::equal, forward_.moved[each.operands[1]], writer_.number(further));
                both = condition == no_value ? is_taken : writer_.apply(opcode::both, condition, is_taken);
            }
            for_each_site(moved, each.operands[0], both, tests, visit);
        }
    }

    template <class Visit>
    constexpr void for_each_site(int read, bool tests, Visit const& visit) {
        for_each_site({body_[read].number, {}, 0, read}, body_[read].operands[0], no_value, tests, visit);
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
        return term.condition == no_value ? term : kept(term.condition, term.holds, term);
    }

    /// `term` has its own witness.
    constexpr adjoint_term kept(int condition, bool holds, adjoint_term const& term) {
        int const zero = writer_.number(0.0);
        int const made = writer_.apply(opcode::choose, condition, holds ? term.value : zero, holds ? zero : term.value);
        return {made, made, term.scale};
    }

    /// The test of a neighbour waits, since it often turns out to be needless.
    constexpr adjoint_term where(int condition, bool holds, adjoint_term term) {
        if (writer_.code[condition].op != opcode::missing) return kept(condition, holds, settled(term));
        if (term.condition != no_value) term = settled(term);
        return term.condition = condition, term.holds = holds, term;
    }

    constexpr adjoint_term times(adjoint_term term, int factor) {
        term.value = writer_.apply(opcode::multiply, term.value, factor);
        return term;
    }

    /// A number stays apart from the value, so that reads whose adjoints differ only by such share one. It stays well
    /// within the range of a float.
    constexpr adjoint_term scaled(adjoint_term term, double by) {
        auto const is_moderate = [](double x) { return max_of(x, -x) > 1e-12 && max_of(x, -x) < 1e12; };
        if (is_moderate(by) && is_moderate(by * term.scale)) return term.scale *= by, term;
        return times(term, writer_.number(by));
    }

    constexpr adjoint_term sum(adjoint_term a, adjoint_term const& b) {
        if (a.value == no_value) return b;
        if (a.value == b.value && a.scale != -b.scale) return a.scale += b.scale, a;
        bool const is_settled = a.value == a.witness && b.value == b.witness;
        int const other = a.scale == b.scale || a.scale == -b.scale
                              ? b.value
                              : writer_.apply(opcode::multiply, b.value, writer_.number(b.scale / a.scale));
        a.value = writer_.apply(a.scale == -b.scale ? opcode::subtract : opcode::add, a.value, other);
        if (is_settled) a.witness = a.value;
        return a;
    }

    /// A sum so far gets one term where the next neighbour is missing, and the same where it is present.
    constexpr void join_both_sides(int target) {
        for (int first = first_term_[target]; first >= 0; first = terms_[first].next) {
            adjoint_term& own = terms_[first].term;
            for (int* link = &terms_[first].next; *link >= 0 && own.condition != no_value; link = &terms_[*link].next) {
                adjoint_term other = terms_[*link].term;
                other.holds = !other.holds;
                if (!own.joins(other) || own.value != other.value || own.scale != other.scale) continue;
                own = {own.value, own.witness, own.scale}, *link = terms_[*link].next;
                break;
            }
        }
    }

    /// Terms with one witness are added before it is consulted.
    constexpr adjoint_term total_of(int target) {
        join_both_sides(target);
        adjoint_term total;
        for (int first = first_term_[target]; first >= 0; first = terms_[first].next) {
            adjoint_term group = terms_[first].term;
            for (int* link = &terms_[first].next; *link >= 0;) {
                listed_term& later = terms_[*link];
                if (later.term.joins(terms_[first].term)) {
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
