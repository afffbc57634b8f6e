// Vertical advection in GridTools: a forward and a backward pass, with k-caches.
#include "advection.hpp"

#include <cstddef>

#include "peers/gridtools.hpp"

namespace perftests {
namespace {

using all_levels = gt::stencil::axis<1>::full_interval;

template <class T>
struct forward_sweep {
    using c = inout_accessor<0, extent<0, 0, 0, 0, -1, 0>>;
    using d = inout_accessor<1, extent<0, 0, 0, 0, -1, 0>>;
    using stage = in_accessor<2>;
    using u = in_accessor<3, extent<0, 0, 0, 0, -1, 1>>;
    using w = in_accessor<4, extent<0, 1, 0, 0, 0, 1>>;
    using pos = in_accessor<5>;
    using tend = in_accessor<6>;
    using param_list = make_param_list<c, d, stage, u, w, pos, tend>;

    /// `Below` and `Above` are the offsets of the adjacent levels, or zero where there is none.
    template <int Below, int Above, class Eval>
    [[gnu::flatten]] GT_FUNCTION static void step(Eval& at) {
        eliminated<T> below{};
        T lower = 0;
        T upper = 0;
        if constexpr (Below != 0) {
            below = {at(c(0, 0, Below)), at(d(0, 0, Below))};
            lower = face_weight<T>(at(w()), at(w(1, 0, 0)));
        }
        if constexpr (Above != 0) upper = face_weight<T>(at(w(0, 0, Above)), at(w(1, 0, Above)));
        auto const level = eliminate_level<T, T>(below, lower, upper, at(u(0, 0, Below)), at(u()), at(u(0, 0, Above)),
                                                 source_term<T, T>(at(pos()), at(tend()), at(stage())));
        at(c()) = level.c;
        at(d()) = level.d;
    }

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, all_levels::first_level /*levels*/) {
        step<0, 1>(at);
    }
    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, all_levels::modify<1, -1> /*levels*/) {
        step<-1, 1>(at);
    }
    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, all_levels::last_level /*levels*/) {
        step<-1, 0>(at);
    }
};

/// `x` holds the forward sweep's `d` on entry.
template <class T>
struct backward_sweep {
    using stage = inout_accessor<0>;
    using x = inout_accessor<1, extent<0, 0, 0, 0, 0, 1>>;
    using c = in_accessor<2>;
    using pos = in_accessor<3>;
    using param_list = make_param_list<stage, x, c, pos>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, all_levels::modify<0, -1> /*levels*/) {
        T const solution = at(x()) - at(c()) * at(x(0, 0, 1));
        at(x()) = solution;
        at(stage()) = new_stage<T, T>(solution, at(pos()));
    }
    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, all_levels::last_level /*levels*/) {
        at(stage()) = new_stage<T, T>(at(x()), at(pos()));
    }
};

template <class T>
struct sweeps {
    static constexpr std::size_t fields = 5;

    auto operator()(auto stage, auto u, auto w, auto pos, auto tend) const {
#ifdef __CUDACC__
        // The solution lives in a k-cache alone, and never reaches memory.
        GT_DECLARE_TMP(T, c, d, x);
        auto const backward = gt::stencil::execute_backward()
                                  .k_cached(x)
                                  .stage(assign(), x, d)
                                  .stage(backward_sweep<T>(), stage, x, c, pos);
#else
        // The CPU backend ignores k-caches, so overwriting `d` saves a temporary.
        GT_DECLARE_TMP(T, c, d);
        auto const backward = gt::stencil::execute_backward().stage(backward_sweep<T>(), stage, d, c, pos);
#endif
        auto const forward = gt::stencil::execute_forward()
                                 .k_cached(gt::stencil::cache_io_policy::flush(), c, d)
                                 .k_cached(gt::stencil::cache_io_policy::fill(), u)
                                 .stage(forward_sweep<T>(), c, d, stage, u, w, pos, tend);
        return gt::stencil::multi_pass(forward, backward);
    }
};

#ifdef __CUDACC__
bool const enrolled = enrol_peer<sweeps, gpu<256, 1>>("advection", "gpu256x1") &&
                      enrol_peer<sweeps, gpu<128, 1>>("advection", "gpu128x1") &&
                      enrol_peer<sweeps, gpu<64, 8>>("advection", "gpu64x8");
#else
bool const enrolled = enrol_peer<sweeps, gt::stencil::cpu_ifirst<>>("advection", "ijk") &&
                      enrol_peer<sweeps, gt::stencil::cpu_ifirst<>, data_stores>("advection", "ikj");
#endif

}  // namespace
}  // namespace perftests
