// Writing instructions in a pass, which works out their types from those of their operands, and cleaning up after it.
#pragma once

#include <isotach/ir/function.hpp>

namespace isotach::detail {

/// An array for use at compile time, where `std::vector` takes many times the steps that compilers allow.
template <class T>
class growing {
public:
    constexpr explicit growing(int count = 0, T const& fill = {}) : items_(new T[count + 16]), room_(count + 16) {
        while (size_ < count) items_[size_++] = fill;
    }
    growing(growing const&) = delete;
    growing& operator=(growing const&) = delete;
    constexpr ~growing() { delete[] items_; }

    constexpr int size() const { return size_; }
    constexpr T& operator[](int n) const { return items_[n]; }

    /// Returns its place.
    constexpr int add(T item) {
        if (size_ == room_) {
            T* const larger = new T[room_ *= 4];
            for (int n = 0; n < size_; ++n) larger[n] = items_[n];
            delete[] items_;
            items_ = larger;
        }
        items_[size_] = item;
        return size_++;
    }

private:
    T* items_;
    int room_, size_ = 0;
};

constexpr bool is_real(value_type type) { return type.element >= element_code<float>; }

/// In untyped code all types are `untyped`, and an operand that is `no_value` is a literal.
struct code_writer {
    bool is_typed;
    growing<instruction> code{};

    constexpr value_type type_of(int value) const { return value == no_value ? value_type{} : code[value].type; }

    constexpr int add(opcode op, value_type type, int a = no_value, int b = no_value, int c = no_value) {
        instruction made;
        made.op = op, made.operands[0] = a, made.operands[1] = b, made.operands[2] = c;
        if (is_typed) made.type = type;
        if (op == opcode::cast) made.constant.element = type.element;
        return code.add(made);
    }

    constexpr int literal(value_type type, constant_number constant) {
        int const made = add(opcode::literal, type);
        code[made].constant = constant;
        return made;
    }

    template <class T>
    constexpr int number(T x) {
        return literal({value_kind::plain, element_code<T>}, constant_number::of(x));
    }

    constexpr int zero(value_type type) { return literal(type, constant_number::of(0)); }

    /// A comparison, or an operation whose result is real. It promotes as core/operation.hpp does.
    constexpr int apply(opcode op, int a, int b = no_value, int c = no_value) {
        value_kind kind = value_kind::plain;
        bool single = false;
        bool wider = false;
        int const operands[] = {a, b, c};
        for (int n = 0; n < 3; ++n) {
            value_type const own = type_of(operands[n]);
            kind = max_of(kind, own.kind);
            if (own.kind != value_kind::field || own.element == element_code<bool> || (op == opcode::choose && n == 0))
                continue;
            (own.element == element_code<float> ? single : wider) = true;
        }
        bool const compares = op >= opcode::below && op <= opcode::opposite;
        int const element = compares           ? element_code<bool>
                            : single && !wider ? element_code<float>
                                               : element_code<double>;
        return add(op, {kind, element}, a, b, c);
    }

    /// Either may be absent.
    constexpr int plus(int a, int b) { return a == no_value ? b : b == no_value ? a : apply(opcode::add, a, b); }

    constexpr int times(double scale, int value) {
        return scale == 1    ? value
               : scale == -1 ? apply(opcode::negate, value)
                             : apply(opcode::multiply, number(scale), value);
    }

    /// `value` in the precision of `model`, if both come from fields.
    constexpr int like(int value, int model) {
        value_type const own = type_of(value), wanted = type_of(model);
        bool const differs = own.kind == value_kind::field && wanted.kind == value_kind::field && own != wanted;
        return differs ? add(opcode::cast, wanted, value) : value;
    }

    /// `type` is of no weaker kind than the value's own.
    constexpr int converted(int value, value_type type) {
        if (!is_typed || type_of(value) == type) return value;
        bool const narrows = type_of(value).kind == value_kind::field && type_of(value).element != type.element;
        return add(narrows ? opcode::cast : opcode::assign, type, value);
    }

    /// A read of `input`, `by` points from where the index map `map` leads.
    template <int Rank>
    constexpr int read(int input, value_type type, offset<Rank> const& by, int map = no_value) {
        for (int axis = 0; axis < Rank; ++axis) {
            if (by[axis] == 0) continue;
            map = add(opcode::shift, {}, map);
            code[map].number = axis, code[map].constant.bits = by[axis];
        }
        int const made = add(opcode::read, type, map);
        code[made].number = input;
        return made;
    }
};

/// The function of `results`, without the reads and the blocks that they do not need. The code fits `Capacity`.
template <int Capacity, int Results>
constexpr auto finished(code_writer const& written, int const* results) {
    function<Capacity, Results> all;
    all.size = written.code.size();
    for (int n = 0; n < all.size; ++n) (all.code[n] = written.code[n]).is_optional = written.code[n].is_read();

    nesting const blocks(all);
    bool is_needed[Capacity + 1]{};
    for (int n = 0; n < Results; ++n) is_needed[results[n]] = true;
    for (int n = all.size - 1; n >= 0; --n) {
        if (!is_needed[n]) continue;
        if (blocks.opener[n] != no_value && all[n].op != opcode::literal && !all[n].is_term())
            is_needed[blocks.opener[n]] = true;
        for (int const operand : all[n].operands)
            if (operand != no_value) is_needed[operand] = true;
    }
    for (int n = 0; n < all.size; ++n)
        if (all[n].is_mark() && !is_needed[all[n].opens_block() ? n : blocks.opener[n]]) all.code[n] = instruction{};

    auto made = slice<Results>(all, results, true);
    for (int n = 0; n < made.size; ++n) made.code[n].is_optional = false;
    return made;
}

/// A source of IR (language/probe.hpp) from a pass, whose `write(writer, results)` gives `result_count` values. One
/// that knows its `capacity` spares the run that counts.
template <class Pass>
struct written_by {
    static constexpr int count() {
        if constexpr (requires { Pass::capacity; }) {
            return Pass::capacity;
        } else {
            code_writer writer{Pass::is_typed};
            int results[Pass::result_count + 1]{};
            Pass::write(writer, results);
            return writer.code.size();
        }
    }

    static constexpr auto make() {
        code_writer writer{Pass::is_typed};
        int results[Pass::result_count + 1]{};
        Pass::write(writer, results);
        return finished<count(), Pass::result_count>(writer, results);
    }
};

}  // namespace isotach::detail
