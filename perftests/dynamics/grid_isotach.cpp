// One problem on the grid in Isotach, with its default plan. The build defines PROBLEM and REAL.
#include <string_view>
#include <vector>

#include "dynamics/fields.hpp"
#include "dynamics/grid_programs.hpp"
#include "dynamics/versions.hpp"

namespace perftests::dynamics {
namespace {

template <class Real>
void run(grid_arrays<Real> const& arrays) {
    constexpr std::string_view problem = PROBLEM;
    auto& f = *static_cast<std::vector<grid_field<Real>>*>(arrays.fields);
    iso::domain const cells{i.range(0, arrays.size.ni), j.range(0, arrays.size.nj), k.range(0, arrays.size.nk)};
    if constexpr (problem == "two_steps")
        iso::run<two_steps>(backend{}, cells, iso::into(f[1]), f[0]);
    else if constexpr (problem == "star")
        iso::run<star>(backend{}, cells, iso::into(f[1]), f[0]);
    else
        iso::run<les::tendencies<problem == "les_weno">>(backend{}, cells, iso::into(f[4], f[5], f[6], f[7]), f[0],
                                                         f[1], f[2], f[3], les::rx, les::ry, les::rz, les::length2);
}

bool const is_enrolled = enrol<grid_arrays<REAL>>(PROBLEM, "isotach/run", run<REAL>);

}  // namespace
}  // namespace perftests::dynamics
