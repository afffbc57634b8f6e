// Forward differentiation: a copy of a function in which each value is followed by its change along some directions.
// A value is active if it has one. Blocks keep their marks, and a loop carries the changes of its variables.
#pragma once

#include <isotach/ir/partials.hpp>

namespace isotach::detail {

/// Extends `is_active` to all that is computed from it among the instructions from `begin` to before `end`.
constexpr void spread_activity(instruction const* code, int begin, int end, bool* is_active) {
    for (bool again = true; again;) {
        again = false;
        for (int n = begin; n < end; ++n) {
            instruction const& each = code[n];
            auto const has = [&](int which) {
                return each.operands[which] != no_value && is_active[each.operands[which]];
            };
            if (each.op == opcode::next && has(1) && !has(0)) again = is_active[each.operands[0]] = true;
            if (each.op == opcode::carried || each.op == opcode::exit) is_active[n] |= has(0);
            for (int which = 0; which < 3; ++which) is_active[n] |= has(which) && has_partial(each, which);
        }
    }
}

/// Sets the results that depend on the inputs which are active.
template <class Function>
constexpr void spread_activity(Function const& body, bool const* inputs, bool* results) {
    bool is_active[Function::capacity + 1]{};
    for (int n = 0; n < body.size; ++n) is_active[n] = body[n].op == opcode::read && inputs[body[n].number];
    spread_activity(body.code, 0, body.size, is_active);
    for (int n = 0; n < Function::result_count; ++n)
        results[n] |= body.results[n] != no_value && is_active[body.results[n]];
}

/// Copies instructions to a writer, in order.
class forward_sweep {
public:
    growing<int> moved;  // What stands for each.

    /// Changes that a loop carries are of `least_kind` at least.
    constexpr forward_sweep(code_writer& writer, instruction const* code, int size, value_kind least_kind)
        : moved(size, no_value), writer_(writer), code_(code), size_(max_of(size, 1)), least_kind_(least_kind) {}

    /// Returns its number. Nothing is active along it.
    constexpr int add_direction() {
        for (int n = 0; n < size_; ++n) changes_.add(no_value), is_active_.add(false);
        return changes_.size() / size_ - 1;
    }

    constexpr bool* activity(int direction) const { return &is_active_[direction * size_]; }
    constexpr int& change(int direction, int n) const { return changes_[direction * size_ + n]; }

    /// Only directions from here on are followed.
    constexpr void forget_directions() { first_ = changes_.size() / size_; }

    /// Copies instruction `n`. The caller sets the changes of reads.
    constexpr void take(int n) {
        instruction each = code_[n];
        if (each.op == opcode::loop) start_changes(n);
        for (int& operand : each.operands)
            if (operand != no_value)
                operand = operand == last_next_ && each.op != opcode::exit ? last_link_ : moved[operand];
        moved[n] = writer_.code.add(each);
        if (each.op == opcode::next) last_next_ = n, last_link_ = moved[n];
        for (int direction = first_; direction < changes_.size() / size_; ++direction) follow(direction, n);
    }

private:
    constexpr value_type carried_type(int carried) const {
        return {max_of(code_[carried].type.kind, least_kind_), code_[carried].type.element};
    }

    constexpr int change_as(int direction, int n, value_type type) const {
        bool const has_one = n != no_value && change(direction, n) != no_value;
        return has_one ? writer_.converted(change(direction, n), type) : writer_.zero(type);
    }

    /// The first changes of a loop's variables have to exist before it.
    constexpr void start_changes(int loop) {
        for (int n = loop + 1; code_[n].op == opcode::carried || code_[n].op == opcode::literal; ++n)
            for (int direction = first_; direction < changes_.size() / size_; ++direction)
                if (activity(direction)[n])
                    change(direction, n) = change_as(direction, code_[n].operands[0], carried_type(n));
    }

    constexpr void follow(int direction, int n) {
        instruction const& each = code_[n];
        int const a = each.operands[0];
        if (each.op == opcode::next && activity(direction)[a]) {
            int const value = change_as(direction, each.operands[1], carried_type(a));
            last_link_ = writer_.add(opcode::next, {}, change(direction, a), value, last_link_);
        }
        if (!activity(direction)[n] || each.is_read()) return;
        int& own = change(direction, n);
        if (each.op == opcode::carried)
            own = writer_.add(opcode::carried, carried_type(n), own);
        else if (each.op == opcode::exit)
            own = writer_.add(opcode::exit, carried_type(a), change(direction, a), moved[each.operands[1]]);
        else
            own = writer_.like(change_of_operation(direction, n), moved[n]);
    }

    /// The conditions of an operation's partials exclude each other.
    constexpr int change_of_operation(int direction, int n) {
        int total = no_value;
        int condition = no_value;
        int sides[2] = {no_value, no_value};
        for (int which = 0; which < 3; ++which) {
            int const operand = code_[n].operands[which];
            if (operand == no_value || !activity(direction)[operand] || !has_partial(code_[n], which)) continue;
            partial const slope = partial_of(writer_, moved[n], which);
            int term = change(direction, operand);
            if (code_[n].op == opcode::choose || slope.condition != no_value) {
                condition = slope.condition, sides[slope.holds ? 0 : 1] = term;
                continue;
            }
            if (slope.factor != no_value) term = writer_.apply(opcode::multiply, slope.factor, term);
            if (slope.scale != 1 && slope.scale != -1)
                term = writer_.apply(opcode::multiply, writer_.number(slope.scale), term);
            if (total != no_value)
                total = writer_.apply(slope.scale == -1 ? opcode::subtract : opcode::add, total, term);
            else
                total = slope.scale == -1 ? writer_.apply(opcode::negate, term) : term;
        }
        if (total != no_value) return total;
        for (int& side : sides)
            if (side == no_value) side = writer_.number(0.0);
        return writer_.apply(opcode::choose, condition, sides[0], sides[1]);
    }

    code_writer& writer_;
    instruction const* code_;
    int size_;
    value_kind least_kind_;
    growing<int> changes_;
    growing<bool> is_active_;
    int first_ = 0;
    int last_next_ = no_value, last_link_ = no_value;  // A loop's chain of `next` also passes through the changes.
};

}  // namespace isotach::detail
