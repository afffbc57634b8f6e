// The smallest Isotach program that runs diffusion; compile_time.py compiles it beside peers/minimal.cpp.
#include <isotach/isotach.hpp>

namespace iso = isotach;
using iso::dims::i;
using iso::dims::j;
using iso::dims::k;

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif

constexpr iso::stencil laplacian = [](auto u) { return 4 * u() - (u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1)); };

template <auto d>
constexpr iso::stencil limited_flux = [](auto u, auto lap) {
    auto flux = lap(d + 1) - lap();
    return iso::where(flux * (u(d + 1) - u()) > 0, 0, flux);
};

constexpr iso::stencil update = [](auto u, auto nu, auto fx, auto fy) {
    return u() - nu() * (fx() - fx(i - 1) + fy() - fy(j - 1));
};

constexpr auto diffusion = [](auto u, auto nu) {
    auto lap = laplacian(u);
    return update(u, nu, limited_flux<i>(u, lap), limited_flux<j>(u, lap));
};

int main(int argc, char** /*argv*/) {
    iso::index const n = iso::index{64} * argc;
    iso::domain const interior{i.range(0, n), j.range(0, n), k.range(0, n)};
    auto const u = iso::make_field<double>(backend{}, interior.grown(2, i, j));
    auto const nu = iso::make_field<double>(backend{}, interior);
    auto out = iso::make_field<double>(backend{}, interior);
    iso::run<diffusion>(backend{}, interior, iso::into(out), u, nu);
}
