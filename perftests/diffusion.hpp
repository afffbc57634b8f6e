// The arithmetic of flux-limited diffusion for the twins and the peers, on numbers or compiler vectors.
#pragma once

namespace perftests {

template <class Value>
constexpr Value five_point(Value centre, Value east, Value west, Value north, Value south) {
    return 4 * centre - (east + west + north + south);
}

/// The flux between a point and its upper neighbour, from `u` and its Laplacian at both.
template <class Value>
constexpr Value limited(Value u, Value u_next, Value lap, Value lap_next) {
    Value const flux = lap_next - lap;
    return flux * (u_next - u) > 0 ? Value{} : flux;
}

}  // namespace perftests
