// What the hand-tuned CUDA versions of ICON's programs share. They take doubles on 80 levels.
// LF: the levels are contiguous, and otherwise the mesh is.
// Exact: IEEE division and square root, and otherwise Newton's forms without a branch, for normal operands.
#pragma once

#include "dynamics/constants.hpp"
#include "dynamics/device_words.hpp"
#include "dynamics/versions.hpp"

namespace perftests::dynamics::twin {

constexpr int K = 80;
using In = double const*;
using Ix = int const*;

template <bool LF>
PERFTESTS_DEVICE int at(int n, int z, int stride) {
    return LF ? n * stride + z : n + z * stride;
}
template <bool LF, int S, class T>
PERFTESTS_DEVICE T slot(T const* p, int n, int j, int stride) {
    return __ldg(p + at<LF>(n, j, LF ? S : stride));
}
PERFTESTS_DEVICE void prefetch(In p) { asm volatile("prefetch.global.L2 [%0];" ::"l"(p)); }
PERFTESTS_DEVICE double lesser(double a, double b) { return a < b ? a : b; }
template <bool Exact>
PERFTESTS_DEVICE double divide(double a, double x) {
    if (Exact) return a / x;
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    double e = fma(-x, r, 1.);
    return a * fma(fma(e, e, e), r, r);
}
template <bool Exact>
PERFTESTS_DEVICE double root(double x) {
    if (Exact) return sqrt(x);
    double r;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x + 1e-300));
    double g = x * r, e = fma(-g, r, 1.);
    return fma(fma(e, 0.375, 0.5) * e, g, g);
}

// A pack holds the levels that a thread works on at once, so that their loads are in flight together.
// Mesh first: 4 consecutive levels. Levels first: 16 lanes share an element and take 5 levels each, 16 apart.
template <bool LF>
struct Pack {
    static constexpr int size = LF ? 5 : 4, gap = LF ? 16 : 1;
    double v[size];
    PERFTESTS_DEVICE double& operator[](int i) { return v[i]; }
    static PERFTESTS_DEVICE Pack load(In p, int n, int z, int s) {
        Pack r;
        p += at<LF>(n, z, s);
        PERFTESTS_UNROLL for (int i = 0; i < size; ++i) r[i] = __ldg(p + i * (LF ? gap : s));
        return r;
    }
    PERFTESTS_DEVICE void store(double* p, int n, int z, int s) const {
        p += at<LF>(n, z, s);
        PERFTESTS_UNROLL for (int i = 0; i < size; ++i) p[i * (LF ? gap : s)] = v[i];
    }
#define PERFTESTS_ELEMENTWISE(o)                                            \
    friend PERFTESTS_DEVICE Pack operator o(Pack a, Pack b) {               \
        PERFTESTS_UNROLL for (int i = 0; i < size; ++i) a[i] = a[i] o b[i]; \
        return a;                                                           \
    }                                                                       \
    friend PERFTESTS_DEVICE Pack operator o(double a, Pack b) {             \
        PERFTESTS_UNROLL for (int i = 0; i < size; ++i) b[i] = a o b[i];    \
        return b;                                                           \
    }
    PERFTESTS_ELEMENTWISE(+) PERFTESTS_ELEMENTWISE(-) PERFTESTS_ELEMENTWISE(*)
#undef PERFTESTS_ELEMENTWISE
};

// One element's neighbours and weights, held in registers across levels.
template <bool LF, int S>
struct Row {
    int to[S];
    double w[S];
    PERFTESTS_DEVICE Row(Ix table, In weight, int n, int s) {
        PERFTESTS_UNROLL for (int j = 0; j < S; ++j) to[j] = slot<LF, S>(table, n, j, s),
                                                     w[j] = slot<LF, S>(weight, n, j, s);
    }
    PERFTESTS_DEVICE Pack<LF> sum(In x, int z, int s) const {
        auto r = w[0] * Pack<LF>::load(x, to[0], z, s);
        PERFTESTS_UNROLL for (int j = 1; j < S; ++j) r = r + w[j] * Pack<LF>::load(x, to[j], z, s);
        return r;
    }
};

template <bool LF>
using arrays = icon_arrays<LF ? layout::levels_first : layout::mesh_first, double>;

/// Enrols `Prepare<LF, Exact>::of` in its four forms.
template <template <bool, bool> class Prepare>
bool enrol_forms(char const* problem) noexcept {
    enrol_prepared<arrays<false>>(problem, "twin/exact", Prepare<false, true>::of);
    enrol_prepared<arrays<false>>(problem, "twin/inexact", Prepare<false, false>::of);
    enrol_prepared<arrays<true>>(problem, "twin/exact", Prepare<true, true>::of);
    return enrol_prepared<arrays<true>>(problem, "twin/inexact", Prepare<true, false>::of);
}

}  // namespace perftests::dynamics::twin
