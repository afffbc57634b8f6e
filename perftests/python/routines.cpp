// What from_python.py times.
#include <isotach/interop/python.hpp>

#include "../programs.hpp"

namespace perftests {

/// The same run on owning fields, which the caller fills through DLPack.
template <class Backend>
struct own_fields {
    using box = decltype(iso::domain{i.range(0, 0), j.range(0, 0), k.range(0, 0)});
    using field = iso::field<double, typename Backend::memory_space, box>;

    own_fields(int nx, int ny, int nz)
        : out(iso::make_field<double>(Backend{}, box{i.range(0, nx), j.range(0, ny), k.range(0, nz)})),
          u(iso::make_field<double>(Backend{}, out.bounds().grown(2, i, j))),
          nu(iso::make_field<double>(Backend{}, out.bounds())) {}

    void run() { iso::run<diffusion>(Backend{}, out.bounds(), iso::into(out), u, nu); }

    static void define(nanobind::module_& m, char const* name) {
        nanobind::class_<own_fields>(m, name)
            .def(nanobind::init<int, int, int>())
            .def("run", &own_fields::run)
            .def_prop_ro("out", [](own_fields& self) -> field& { return self.out; })
            .def_prop_ro("u", [](own_fields& self) -> field& { return self.u; })
            .def_prop_ro("nu", [](own_fields& self) -> field& { return self.nu; });
    }

    field out, u, nu;
};

void add_routines(iso::python_module& m) {
    m.add<diffusion>("diffuse", iso::out<double>("out", k, j, i), iso::in<double>("u", k, j, i),
                     iso::in<double>("nu", k, j, i));
    own_fields<iso::openmp>::define(m.module(), "cpu");
#ifdef __NVCC__
    own_fields<iso::cuda>::define(m.module(), "cuda");
#endif
}

}  // namespace perftests

void routines(isotach::python_module& m) { perftests::add_routines(m); }
