// NumPy's own protocol for arrays, for what its DLPack cannot do before version 2.1: that knows no read-only arrays.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

namespace isotach::detail {

namespace nb = nanobind;

/// An array on the memory at `data`, which keeps `owner` alive. `layout` is the rest of an `__array_interface__`.
inline nb::object numpy_view(nb::handle owner, nb::dict const& layout, nb::handle data, bool is_read_only) {
    layout["data"] = nb::make_tuple(data, is_read_only);
    nb::object const holder = nb::module_::import_("types").attr("SimpleNamespace")(
        nb::arg("__array_interface__") = layout, nb::arg("owner") = owner);
    return nb::module_::import_("numpy").attr("asarray")(holder);
}

/// The same elements without the mark that they are read-only, or else `array` itself.
inline nb::object without_read_only_mark(nb::handle array) {
    nb::object const layout = nb::getattr(array, "__array_interface__", nb::none());
    if (!nb::isinstance<nb::dict>(layout)) return nb::borrow(array);
    return numpy_view(array, nb::cast<nb::dict>(layout.attr("copy")()), nb::object(layout["data"][0]), false);
}

}  // namespace isotach::detail
