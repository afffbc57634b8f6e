// The two routines that replace the Fortran model's loops in loops.f90.
#include <isotach/interop/fortran.hpp>
#include <isotach/isotach.hpp>

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

inline constexpr iso::stencil laplacian = [](auto u) { return u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1) - 4 * u(); };
inline constexpr auto hyperdiffuse = [](auto u, auto nu) { return u - nu * laplacian(laplacian(u)); };

inline constexpr auto eliminate = iso::scan(
    iso::forward(k), [](auto, auto b, auto c, auto d) { return iso::tuple(c() / b(), d() / b()); },
    [](auto previous, auto a, auto b, auto c, auto d) {
        auto [cp, dp] = previous;
        auto pivot = 1 / (b() - a() * cp);
        return iso::tuple(c() * pivot, (d() - a() * dp) * pivot);
    });
inline constexpr auto substitute = iso::scan(
    iso::backward(k), [](auto, auto d) { return d(); }, [](auto above, auto c, auto d) { return d() - c() * above; });
inline constexpr auto tridiagonal = [](auto a, auto b, auto c, auto d) {
    auto [cp, dp] = eliminate(a, b, c, d);
    return substitute(cp, dp);
};

void dynamics(iso::fortran_module& m) {
    m.add<hyperdiffuse>("diffuse", iso::out<double>("next", i, j, k), iso::in<double>("u", i, j, k),
                        iso::in<double>("nu"));
    m.add<tridiagonal>("solve", iso::out<double>("x", i, j, k), iso::in<double>("below", i, j, k),
                       iso::in<double>("diagonal", i, j, k), iso::in<double>("above", i, j, k),
                       iso::in<double>("rhs", i, j, k));
}
