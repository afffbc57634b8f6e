// What derivatives.py times: two adjoints on Isotach's own fields, which the caller fills through DLPack.
#include <isotach/interop/python.hpp>

#include <array>

#include "advection_program.hpp"
#include "dynamics/fields.hpp"

namespace perftests {

struct adjoint_fields {
    using backend = dynamics::backend;
    using field = dynamics::grid_field<double>;

    adjoint_fields(int nx, int ny, int nz) : cells{i.range(0, nx), j.range(0, ny), k.range(0, nz)} {
        for (field& each : inner) each = iso::make_field<double>(backend{}, cells);
        for (field& each : wide) each = iso::make_field<double>(backend{}, cells.grown(2, i, j));
    }

    /// By `wide[0]`, into `wide[1]`. The seed is `inner[0]`.
    void diffusion() {
        iso::run<iso::adjoint<perftests::diffusion, 0>>(backend{}, cells, iso::into(wide[1]), wide[0], inner[1],
                                                        inner[0]);
        backend{}.wait();
    }

    /// The same, by the vertical wind.
    void advection() {
        iso::run<iso::adjoint<perftests::advection, 2>>(backend{}, cells, iso::into(wide[1]), inner[1], inner[2],
                                                        wide[0], inner[3], inner[4], inner[0]);
        backend{}.wait();
    }

    iso::domain<iso::dimension<"i">, iso::dimension<"j">, iso::dimension<"k">> cells;
    std::array<field, 5> inner;
    std::array<field, 2> wide;
};

}  // namespace perftests

void routines(isotach::python_module& m) {
    using fields = perftests::adjoint_fields;
    constexpr auto inside = nanobind::rv_policy::reference_internal;
    nanobind::class_<fields>(m.module(), "fields")
        .def(nanobind::init<int, int, int>())
        .def("diffusion", &fields::diffusion)
        .def("advection", &fields::advection)
        .def(
            "inner", [](fields& self, std::size_t n) -> fields::field& { return self.inner.at(n); }, inside)
        .def("wide", [](fields& self, std::size_t n) -> fields::field& { return self.wide.at(n); }, inside);
}
