// takes a number that is out or inout by reference
#include <isotach/interop/fortran.hpp>

#include "misuse.hpp"

void misuse(iso::fortran_module& m) {
    m.add("f", [](auto, auto, auto, double) {}, iso::in<double>("u", i), iso::out<double>("total"));  // <-
}
