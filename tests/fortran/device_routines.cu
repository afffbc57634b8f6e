// The routines of device_test.f90.
#include "programs.hpp"

#include <type_traits>

void device_routines(iso::fortran_module& m) {
    m.add<smooth>("smooth", iso::out<double>("next", i, j, k), iso::in<double>("u", i, j, k), iso::in<double>("nu"));
    m.add(
        "mass",
        [](auto backend, auto cells, auto u, double& total, int& on_gpu) {
            total = iso::reduce<itself>(backend, cells, iso::op::sum, u);
            on_gpu = std::is_same_v<decltype(backend), iso::cuda>;
        },
        iso::in<double>("u", i, j, k), iso::out<double>("total"), iso::out<int>("on_gpu"));
}
