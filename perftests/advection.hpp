// The arithmetic of implicit vertical advection for the twins and the peers.
// `Value` is `T` or a compiler vector of `T`.
#pragma once

namespace perftests {

/// One over the time step.
template <class T>
inline constexpr T advection_rate = static_cast<T>(0.15);

/// A level's equation after the forward sweep: `x(k) + c * x(k + 1) = d`.
template <class Value>
struct eliminated {
    Value c;
    Value d;
};

/// The weight of the face below a level, from that level's `w` at i and i + 1.
template <class Value>
constexpr Value face_weight(Value w, Value w_east) {
    return (w + w_east) / 8;
}

/// The part of the right-hand side that needs no other level.
template <class T, class Value>
constexpr Value source_term(Value pos, Value tend, Value stage) {
    return advection_rate<T> * pos + tend + stage;
}

/// One step of the forward sweep. `lower` and `upper` weigh the level's two faces. At an end of the column the weight
/// is zero, and the values beyond it may be any finite numbers.
template <class T, class Value>
constexpr eliminated<Value> eliminate_level(eliminated<Value> below, Value lower, Value upper, Value u_below, Value u,
                                            Value u_above, Value source) {
    Value const d = source + lower * (u_below - u) - upper * (u_above - u);
    Value const pivot = 1 / (advection_rate<T> + lower - upper + lower * below.c);
    return {upper * pivot, (d + lower * below.d) * pivot};
}

/// The new `stage`, from the solution `x`.
template <class T, class Value>
constexpr Value new_stage(Value x, Value pos) {
    return advection_rate<T> * (x - pos);
}

}  // namespace perftests
