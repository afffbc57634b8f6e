// Diffusion in GridTools: staged with cached temporaries, and fused by hand into one stage.
#include "diffusion.hpp"

#include <cstddef>

#include "peers/diffusion_stages.hpp"
#include "peers/gridtools.hpp"

namespace perftests {
namespace {

struct whole_diffusion {
    using out = inout_accessor<0>;
    using u = in_accessor<1, extent<-2, 2, -2, 2>>;
    using nu = in_accessor<2>;
    using param_list = make_param_list<out, u, nu>;

    /// Reads each point once: on a GPU, the compiler does not merge repeated reads.
    template <class Eval>
    [[gnu::flatten]] GT_FUNCTION static void apply(Eval&& at) {
        auto const centre = at(u());
        auto const east = at(u(1, 0));
        auto const west = at(u(-1, 0));
        auto const north = at(u(0, 1));
        auto const south = at(u(0, -1));
        auto const north_east = at(u(1, 1));
        auto const north_west = at(u(-1, 1));
        auto const south_east = at(u(1, -1));
        auto const south_west = at(u(-1, -1));

        auto const lap = five_point(centre, east, west, north, south);
        auto const lap_east = five_point(east, at(u(2, 0)), centre, north_east, south_east);
        auto const lap_west = five_point(west, centre, at(u(-2, 0)), north_west, south_west);
        auto const lap_north = five_point(north, north_east, north_west, at(u(0, 2)), centre);
        auto const lap_south = five_point(south, south_east, south_west, centre, at(u(0, -2)));
        auto const along_i = limited(centre, east, lap, lap_east) - limited(west, centre, lap_west, lap);
        auto const along_j = limited(centre, north, lap, lap_north) - limited(south, centre, lap_south, lap);
        at(out()) = centre - at(nu()) * (along_i + along_j);
    }
};

template <class T>
struct fused {
    static constexpr std::size_t fields = 3;

    auto operator()(auto out, auto u, auto nu) const {
        return gt::stencil::execute_parallel().stage(whole_diffusion(), out, u, nu);
    }
};

#ifdef __CUDACC__
bool const enrolled = enrol_peer<stages::diffusion, gpu<64, 8>>("diffusion", "staged_gpu64x8") &&
                      enrol_peer<stages::diffusion, gpu_horizontal<256, 8>>("diffusion", "staged_horizontal256x8") &&
                      enrol_peer<stages::diffusion, gpu_horizontal<128, 16>>("diffusion", "staged_horizontal128x16") &&
                      enrol_peer<fused, gpu<64, 8>>("diffusion", "fused_gpu64x8") &&
                      enrol_peer<fused, gpu_horizontal<256, 8>>("diffusion", "fused_horizontal256x8") &&
                      enrol_peer<fused, gpu_horizontal<128, 4>>("diffusion", "fused_horizontal128x4");
#else
using cpu = gt::stencil::cpu_ifirst<>;
bool const enrolled = enrol_peer<stages::diffusion, cpu>("diffusion", "staged_ijk") &&
                      enrol_peer<stages::diffusion, cpu, data_stores>("diffusion", "staged_ikj") &&
                      enrol_peer<fused, cpu>("diffusion", "fused_ijk") &&
                      enrol_peer<fused, cpu, data_stores>("diffusion", "fused_ikj");
#endif

}  // namespace
}  // namespace perftests
