// The derivative of each operation by each of its operands. Tangents and adjoints share this table, and so agree on
// ties. Where a function has a finite value but no finite slope, as `sqrt` at 0, the slope counts as 0.
#pragma once

#include <isotach/ir/writer.hpp>

namespace isotach::detail {

/// Whether an instruction's value changes smoothly with its operand `which`.
constexpr bool has_partial(instruction const& each, int which) {
    switch (each.op) {
        case opcode::remainder:
        case opcode::floor:
        case opcode::ceil:
        case opcode::trunc:
        case opcode::round:
        case opcode::stopped:
            return false;
        case opcode::choose:
            return which > 0;
        case opcode::sloped:
            return which < 2;
        case opcode::copysign:
        case opcode::assign:
            return which == 0;
        case opcode::cast:
            return which == 0 && each.constant.element >= element_code<float>;
        default:
            return each.op < opcode::cast && (each.op < opcode::below || each.op > opcode::opposite);
    }
}

/// It is `scale * factor` where `condition` is `holds`, and passes nothing elsewhere. Either value may be absent.
struct partial {
    double scale = 1;
    int factor = no_value;
    int condition = no_value;
    bool holds = true;
};

/// That of a literal is one too, unless it could overflow.
constexpr int reciprocal_of(code_writer& writer, int x, opcode division) {
    if (writer.is_typed && writer.code[x].op == opcode::literal)
        if (auto const given = writer.code[x].constant.as<double>();
            max_of(given, -given) > 1e-30 && max_of(given, -given) < 1e30)
            return writer.number(1 / given);
    return writer.apply(division, writer.number(1.0), x);
}

/// Of the value `result` that `writer` has. It writes what the partial needs.
constexpr partial partial_of(code_writer& writer, int result, int which) {
    using enum opcode;
    instruction const each = writer.code[result];
    int const a = each.operands[0], b = each.operands[1], y = result;
    auto const f = [&](opcode op, int first, int second = no_value) { return writer.apply(op, first, second); };
    auto const one = [&] { return writer.number(1.0); };
    auto const inverse = [&](int x) { return f(divide, one(), x); };
    auto const is_zero = [&](int x) { return f(equal, x, writer.number(0)); };
    auto const unless_zero = [&](int x, int slope) {
        return writer.apply(choose, is_zero(x), writer.number(0.0), slope);
    };
    auto const times = [](int factor, double scale = 1) { return partial{scale, factor}; };
    auto const only = [](int condition, bool holds) { return partial{1, no_value, condition, holds}; };
    switch (each.op) {
        case subtract:
            return {which == 0 ? 1.0 : -1.0};
        case negate:
            return {-1};
        case multiply:
            return times(which == 0 ? b : a);
        case divide:
        case fast_divide: {
            int const reciprocal = reciprocal_of(writer, b, each.op);
            return which == 0 ? times(reciprocal) : times(f(multiply, y, reciprocal), -1);
        }
        case choose:
            return only(a, which == 1);
        case absolute:
            return times(f(copysign, one(), a));
        case minimum:
            return only(f(below, b, a), which == 1);
        case maximum:
            return only(f(below, a, b), which == 1);
        case sloped:
            return times(which == 0 ? no_value : each.operands[2]);
        case power: {
            if (which == 1) return times(unless_zero(y, f(multiply, y, f(log, a))));
            int const is_linear = f(equal, b, writer.number(1));
            int const at_zero =
                writer.add(cast, {writer.type_of(is_linear).kind, writer.type_of(y).element}, is_linear);
            return times(writer.apply(choose, is_zero(a), at_zero, f(multiply, b, f(divide, y, a))));
        }
        case copysign:
            return times(f(multiply, f(copysign, one(), a), f(copysign, one(), y)));
        case sqrt:
            return times(unless_zero(y, inverse(y)), 0.5);
        case fmod:
            return which == 0 ? partial{} : times(f(round, f(divide, f(subtract, y, a), b)));
        case exp:
            return times(y);
        case expm1:
            return times(f(exp, a));
        case log:
            return times(inverse(a));
        case log1p:
            return times(inverse(f(add, one(), a)));
        case log10:
            return times(inverse(a), 0.434294481903251827651);
        case cbrt:
            return times(unless_zero(y, inverse(f(multiply, y, y))), 1.0 / 3);
        case hypot:
            return times(unless_zero(y, f(divide, which == 0 ? a : b, y)));
        case sin:
            return times(f(cos, a));
        case cos:
            return times(f(sin, a), -1);
        case tan:
            return times(f(add, one(), f(multiply, y, y)));
        case asin:
        case acos: {
            int const root = f(sqrt, f(multiply, f(subtract, one(), a), f(add, one(), a)));
            return times(unless_zero(root, inverse(root)), each.op == asin ? 1 : -1);
        }
        case atan:
            return times(inverse(f(add, one(), f(multiply, a, a))));
        case atan2: {
            int const length = f(hypot, a, b);
            int const slope = f(divide, f(divide, which == 0 ? b : a, length), length);
            return times(unless_zero(length, slope), which == 0 ? 1 : -1);
        }
        case sinh:
            return times(f(cosh, a));
        case cosh:
            return times(f(sinh, a));
        case tanh:
            return times(f(multiply, f(subtract, one(), y), f(add, one(), y)));
        case erf:
            return times(f(exp, f(negate, f(multiply, a, a))), 1.128379167095512573896);
        default:
            return {};
    }
}

}  // namespace isotach::detail
