// A fill on the cubed sphere, beside a periodic one of the same fields.
#include <isotach/panels/panels.hpp>

#include <iostream>
#include <string>

#include "solvers/cases.hpp"

namespace perftests {

inline constexpr iso::dimension<"panel"> panel;

bool time_exchange() {
    backend const device;
    bool agree = true;
    for (int const size : {48, 192}) {
        iso::domain const cells{i.range(0, size), j.range(0, size), k.range(0, 64), panel.range(0, 6)};
        auto const sphere = iso::cubed_sphere(iso::domain{i.range(0, size), j.range(0, size), panel.range(0, 6)});
        auto const make = [&] {
            auto made = iso::make_field<double>(device, cells.grown(3, i, j));
            iso::copy(device, cells, iso::into(made), 1.0);
            return made;
        };
        auto h = make(), q = make(), u = make(), v = make();
        auto const through_links = [&] {
            iso::fill_halo(device, cells, sphere, iso::into(h, q), iso::vector_pair(iso::into(u, v), iso::arakawa::a));
        };
        through_links();
        agree &= iso::reduce(device, h.bounds(), iso::op::sum, h) == static_cast<double>(h.bounds().size());
        take_turns("exchange_" + std::to_string(size),
                   {{"cube", through_links}, {"periodic", [&] {
                                                  iso::fill_halo(device, cells, iso::into(h, q, u, v), iso::periodic(i),
                                                                 iso::periodic(j));
                                              }}});
    }
    if (!agree) std::cerr << "a fill on the cube leaves points out\n";
    return agree;
}

}  // namespace perftests
