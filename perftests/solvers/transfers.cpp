// Restriction and prolongation, beside plain loops on the same fields.
#include <iostream>
#include <string>

#include "solvers/cases.hpp"

namespace perftests {

inline constexpr iso::stencil restricted = [](auto u) {
    auto const square = [&](auto z) {
        return u(2 * i, 2 * j, z) + u(2 * i + 1, 2 * j, z) + u(2 * i, 2 * j + 1, z) + u(2 * i + 1, 2 * j + 1, z);
    };
    return 0.125 * (square(2 * k) + square(2 * k + 1));
};

inline constexpr iso::stencil prolonged = [](auto u, auto e) {
    auto const square = [&](auto z) {
        return e(i / 2, j / 2, z) + e((i + 1) / 2, j / 2, z) + e(i / 2, (j + 1) / 2, z) +
               e((i + 1) / 2, (j + 1) / 2, z);
    };
    return u() + 0.125 * (square(k / 2) + square((k + 1) / 2));
};

inline constexpr iso::stencil differs = [](auto a, auto b) { return iso::abs(a() - b()) > 1e-14; };

/// Its indices start at 0.
struct plain_array {
    double* __restrict__ first;
    iso::index pitch, depth;

    explicit plain_array(auto& field) : first(field.origin()), pitch(field.stride(j)), depth(field.stride(k)) {}
    ISOTACH_HOST_DEVICE double& operator()(int x, int y, int z) const { return first[x + (pitch * y) + (depth * z)]; }
};

struct plain_restriction {
    plain_array out, u;

    ISOTACH_HOST_DEVICE void operator()(int x, int y, int z) const {
        auto const square = [&](int c) {
            return u(2 * x, 2 * y, c) + u((2 * x) + 1, 2 * y, c) + u(2 * x, (2 * y) + 1, c) +
                   u((2 * x) + 1, (2 * y) + 1, c);
        };
        out(x, y, z) = 0.125 * (square(2 * z) + square((2 * z) + 1));
    }
};

/// It takes the two fine points of a coarse one, so that a compiler can vectorise it.
struct plain_prolongation {
    plain_array out, u, e;

    ISOTACH_HOST_DEVICE void operator()(int x, int y, int z) const {
        auto const column = [&](int a) {
            return e(a, y / 2, z / 2) + e(a, (y + 1) / 2, z / 2) + e(a, y / 2, (z + 1) / 2) +
                   e(a, (y + 1) / 2, (z + 1) / 2);
        };
        double const own = column(x), next = column(x + 1), even = u(2 * x, y, z), odd = u((2 * x) + 1, y, z);
        out(2 * x, y, z) = even + (0.25 * own);
        out((2 * x) + 1, y, z) = odd + (0.125 * (own + next));
    }
};

#ifdef __CUDACC__
template <class Point>
__global__ void plain_kernel(int length, Point point) {
    int const x = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
    if (x < length) point(x, static_cast<int>((blockIdx.y * blockDim.y) + threadIdx.y), static_cast<int>(blockIdx.z));
}

template <class Point>
void plain_loops(int length, int size, Point point) {
    plain_kernel<<<dim3((length + 63) / 64, size / 4, size), dim3(64, 4), 0, backend{}.stream()>>>(length, point);
}
#else
template <class Point>
void plain_loops(int length, int size, Point point) {
#pragma omp parallel for collapse(2) firstprivate(point)
    for (int z = 0; z < size; ++z)
        for (int y = 0; y < size; ++y)
#pragma omp simd
            for (int x = 0; x < length; ++x) point(x, y, z);
}
#endif

bool time_transfers() {
    backend const device;
    bool agree = true;
    for (int const size : {64, 256}) {
        int const half = size / 2;
        auto u = filled(cube_of(size), 0.1), fine = filled(cube_of(size), 0), plain_fine = filled(cube_of(size), 0);
        auto e = filled(cube_of(half + 1), 0.2), coarse = filled(cube_of(half), 0),
             plain_coarse = filled(cube_of(half), 0);
        take_turns("restriction_" + std::to_string(size),
                   {{"isotach", [&] { iso::run<restricted>(device, cube_of(half), iso::into(coarse), u); }},
                    {"plain",
                     [&] { plain_loops(half, half, plain_restriction{plain_array(plain_coarse), plain_array(u)}); }}});
        take_turns("prolongation_" + std::to_string(size),
                   {{"isotach", [&] { iso::run<prolonged>(device, cube_of(size), iso::into(fine), u, e); }},
                    {"plain", [&] {
                         plain_loops(half, size,
                                     plain_prolongation{plain_array(plain_fine), plain_array(u), plain_array(e)});
                     }}});
        agree &= !iso::reduce<differs>(device, cube_of(half), iso::op::any, coarse, plain_coarse) &&
                 !iso::reduce<differs>(device, cube_of(size), iso::op::any, fine, plain_fine);
    }
    if (!agree) std::cerr << "a transfer differs from its plain loops\n";
    return agree;
}

}  // namespace perftests
