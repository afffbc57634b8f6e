// Four steps in GridTools: four stages with cached temporaries, after the twin's fill.
#include "four_steps.hpp"

#include <cstddef>
#include <string>

#include "peers/gridtools.hpp"

namespace perftests {
namespace {

template <class T>
struct one_step {
    using out = inout_accessor<0>;
    using u = in_accessor<1, extent<-1, 1, -1, 1>>;
    using param_list = make_param_list<out, u>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = diffused<T>(at(u()), at(u(1, 0)), at(u(-1, 0)), at(u(0, 1)), at(u(0, -1)));
    }
};

template <class T>
struct staged_steps {
    static constexpr std::size_t fields = 2;

    auto operator()(auto out, auto u) const {
        GT_DECLARE_TMP(T, first, second, third);
        return gt::stencil::execute_parallel()
            .ij_cached(first, second, third)
            .stage(one_step<T>(), first, u)
            .stage(one_step<T>(), second, first)
            .stage(one_step<T>(), third, second)
            .stage(one_step<T>(), out, third);
    }
};

template <class Backend>
struct fill_and_run {
    void operator()(auto const& fields) const {
        wrap(fields.arrays[1], fields.size);
        run_peer<staged_steps, Backend>{}(fields);
    }
};

template <class Backend, template <class> class Storage = padded_arrays>
bool enrol_steps(char const* variant) noexcept {
    return enrol<Storage>("four_steps", std::string("gridtools/") + variant, fill_and_run<Backend>{});
}

#ifdef __CUDACC__
bool const enrolled =
    enrol_steps<gpu<64, 8>>("staged_gpu64x8") && enrol_steps<gpu_horizontal<128, 16>>("staged_horizontal128x16");
#else
using cpu = gt::stencil::cpu_ifirst<>;
bool const enrolled = enrol_steps<cpu>("staged_ijk") && enrol_steps<cpu, data_stores>("staged_ikj");
#endif

}  // namespace
}  // namespace perftests
