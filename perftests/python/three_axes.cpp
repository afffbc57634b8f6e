// What three_axes.py times. As GT4Py does, it runs on its own fields, which the caller fills through DLPack.
#include <isotach/interop/python.hpp>

#include "dynamics/fields.hpp"
#include "dynamics/grid_programs.hpp"

namespace perftests::dynamics {

struct own_fields {
    own_fields(int nx, int ny, int nz, int halo)
        : out(iso::make_field<double>(backend{}, iso::domain{i.range(0, nx), j.range(0, ny), k.range(0, nz)})),
          u(iso::make_field<double>(backend{}, out.bounds().grown(halo, i, j, k))) {}

    template <auto const& Program>
    void run() {
        iso::run<Program>(backend{}, out.bounds(), iso::into(out), u);
        backend{}.wait();
    }

    grid_field<double> out, u;
};

}  // namespace perftests::dynamics

void routines(isotach::python_module& m) {
    using namespace perftests::dynamics;
    nanobind::class_<own_fields>(m.module(), "fields")
        .def(nanobind::init<int, int, int, int>())
        .def("star", &own_fields::run<star>)
        .def("two_steps", &own_fields::run<two_steps>)
        .def_prop_ro("out", [](own_fields& self) -> grid_field<double>& { return self.out; })
        .def_prop_ro("u", [](own_fields& self) -> grid_field<double>& { return self.u; });
}
