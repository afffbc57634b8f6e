// What the examples that are Python modules share. Fields go back to Python as they are; see docs/guides/python.md.
#pragma once

#include <isotach/interop/python.hpp>

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>

namespace examples {

namespace nb = nanobind;

/// The `count` elements of an array in C's order, in place.
template <class T = double>
std::span<T const> elements(nb::handle given, std::size_t count) {
    nb::ndarray<T const, nb::c_contig, nb::device::cpu> array;
    if (!nb::try_cast(given, array, false) || array.size() != count)
        throw std::runtime_error("the model needs an array of its type, in C's order, of size " +
                                 std::to_string(count));
    return {array.data(), count};
}

/// Python only notes a Ctrl-C, so a long call has to ask.
inline void stop_if_interrupted() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace examples
