// The IR as text, with a line for each value. Index maps stand in their reads, and literals where they are used.
#pragma once

#include <isotach/ir/function.hpp>

#include <iomanip>
#include <limits>
#include <ostream>
#include <span>
#include <string>

namespace isotach::detail {

class ir_printer {
public:
    /// There is a name for each axis and for each input.
    template <class Function>
    ir_printer(Function const& body, std::span<std::string const> axes, std::span<std::string const> inputs)
        : code_(body.code, body.size), results_(body.results, Function::result_count), axes_(axes), inputs_(inputs) {}

    void write(std::ostream& out, std::string indent) const {
        for (int n = 0; n < static_cast<int>(code_.size()); ++n) {
            instruction const& each = code_[n];
            if (each.is_term() || each.op == opcode::literal) continue;
            if (each.op == opcode::end) indent.resize(indent.size() - 2);
            out << indent;
            if (each.op == opcode::when || each.op == opcode::loop) indent += "  ";
            if (!each.is_mark()) out << '%' << number_of(n) << ": " << spell(each.type) << " = ";
            out << (each.is_read() ? inputs_[each.number] : opcode_table[static_cast<int>(each.op)].name);
            if (each.op == opcode::cast) out << '<' << element_names[each.constant.element] << '>';
            if (each.op == opcode::loop) out << '<' << each.constant.bits << '>';
            out << '(';
            if (each.is_read())
                write_map(out, each.operands[0]);
            else
                write_list(out,
                           {each.operands, static_cast<std::size_t>(opcode_table[static_cast<int>(each.op)].arity)});
            out << ")\n";
        }
        out << indent << "return ";
        write_list(out, results_);
        out << '\n';
    }

    static std::string spell(value_type type) {
        constexpr char const* kinds[] = {"", "", "weak ", "uniform ", ""};
        return type.kind == value_kind::untyped
                   ? "any"
                   : std::string(kinds[static_cast<int>(type.kind)]) + element_names[type.element];
    }

private:
    static constexpr char const* element_names[] = {"bool",   "int8",  "uint8",  "int16", "uint16", "int",
                                                    "uint32", "int64", "uint64", "float", "double"};

    /// Among the values that have a line.
    int number_of(int value) const {
        int count = 0;
        for (instruction const& each : code_.first(value))
            count += each.is_term() || each.is_mark() || each.op == opcode::literal ? 0 : 1;
        return count;
    }

    void write_value(std::ostream& out, int value) const {
        if (value == no_value)
            out << "literal";
        else if (code_[value].op != opcode::literal)
            out << '%' << number_of(value);
        else if (code_[value].constant.element >= element_code<float>)
            out << std::defaultfloat << std::setprecision(std::numeric_limits<double>::digits10)
                << code_[value].constant.as<double>();
        else
            out << code_[value].constant.bits;
    }

    void write_list(std::ostream& out, std::span<int const> values) const {
        for (int const& value : values) write_value(out << (&value == values.data() ? "" : ", "), value);
    }

    void write_map(std::ostream& out, int term) const {
        if (term == no_value) return;
        instruction const& each = code_[term];
        write_map(out, each.operands[0]);
        if (each.operands[0] != no_value) out << ", ";
        if (each.op == opcode::neighbour) return write_value(out, each.operands[1]);
        if (each.op == opcode::lookup) return write_value(out << "at ", each.operands[1]);
        std::string const axis = each.number < 0 ? "absent" : axes_[each.number];
        if (each.op == opcode::scale) {
            auto const [times, plus, over, only_multiples] = axis_scale::with(each.constant.bits);
            out << '(' << times << " * " << axis << (plus < 0 ? " - " : " + ") << max_of(plus, -plus) << ") / " << over;
            return void(out << (only_multiples ? " exactly" : ""));
        }
        out << axis;
        if (auto const by = each.constant.bits; by != 0) out << (by < 0 ? " - " : " + ") << (by < 0 ? -by : by);
        if (each.op != opcode::bounded) return;
        write_value(out << " + bounded<" << each.lo << ", " << each.hi << ">(", each.operands[1]);
        out << ')';
    }

    std::span<instruction const> code_;
    std::span<int const> results_;
    std::span<std::string const> axes_, inputs_;
};

}  // namespace isotach::detail
