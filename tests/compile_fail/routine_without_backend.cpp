// takes the backend, the domain and then each parameter
#include <isotach/interop/fortran.hpp>

#include "misuse.hpp"

void misuse(iso::fortran_module& m) {
    m.add("f", [](auto) {}, iso::in<double>("u", i));  // <-
}
