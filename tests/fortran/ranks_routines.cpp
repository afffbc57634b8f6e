// The routine of ranks_test.f90.
#include <isotach/interop/communicator.hpp>

#include "programs.hpp"

void ranks_routines(iso::fortran_module& m) {
    m.add(
        "step",
        [](auto backend, auto cells, auto next, auto u, double& total) {
            iso::run<smooth>(backend, cells, iso::into(next), u, 2.0);
            total = iso::reduce<itself>(backend, cells, iso::op::sum, next);
        },
        iso::out<double>("next", i, j, k), iso::inout<double>("u", i, j, k), iso::out<double>("total"),
        iso::communicator("comm", iso::periodic(i)));
}
