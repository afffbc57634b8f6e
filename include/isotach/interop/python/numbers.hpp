// Python's numbers as those of C++. A real may be rounded, but nothing else of a number is lost on the way.
#pragma once

#include <isotach/interop/parameters.hpp>

#include <nanobind/nanobind.h>

#include <boost/mp11/algorithm.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace isotach::detail {

namespace nb = nanobind;

/// Calls `visit` with a value of that type.
template <class Visit>
void with_element(element_type element, Visit const& visit) {
    using all = boost::mp11::mp_list<double, float, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                                     std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;
    boost::mp11::mp_for_each<all>([&](auto zero) {
        if (element == element_type_of<decltype(zero)>) visit(zero);
    });
}

inline bool is_builtin_number(nb::handle given) { return PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr()); }

/// NumPy's scalars and arrays without dimensions count.
inline bool is_scalar(nb::handle given) {
    return is_builtin_number(given) ||
           (nb::hasattr(given, "item") && nb::getattr(given, "ndim", nb::none()).equal(nb::int_(0)));
}

/// As the quantities of pint, astropy and unyt have. xarray's objects are asked for what they hold.
inline bool has_unit(nb::handle given) {
    nb::object const held = nb::hasattr(given.type(), "dims") ? nb::getattr(given, "data", given) : nb::borrow(given);
    return nb::hasattr(held, "units") || nb::hasattr(held, "unit");
}

/// What a scalar has that its `item()` would drop, as the end of a message. Null if there is nothing.
inline char const* lost_from_scalar(nb::handle given) {
    if (is_builtin_number(given)) return nullptr;
    nb::object const kind = nb::getattr(nb::getattr(given, "dtype", nb::none()), "kind", nb::none());
    char const letter = nb::isinstance<nb::str>(kind) ? *nb::str(kind).c_str() : 'f';
    if (letter == 'm' || letter == 'M')
        return ", which is a time; divide a difference by its unit, such as numpy.timedelta64(1, 's')";
    if (std::strchr("biuf", letter) == nullptr) return ", whose dtype is not that of a real or an integer";
    if (nb::hasattr(given.type(), "mask") && PyObject_IsTrue(given.attr("mask").ptr()) != 0) return ", which is masked";
    if (nb::getattr(given, "requires_grad", nb::none()).is(Py_True)) return ", which requires a gradient; detach() it";
    if (has_unit(given)) return ", which has a unit; pass its magnitude in the unit that the routine expects";
    return nullptr;
}

/// False if it is no number, or would be cut to an integer, or would overflow or vanish as a real.
template <class T>
bool read_number(nb::handle given, T& value) {
    if (!is_scalar(given) || lost_from_scalar(given) != nullptr) return false;
    nb::object const plain = is_builtin_number(given) ? nb::borrow(given) : given.attr("item")();
    if constexpr (real<T>) {
        double wide = 0;
        if (!nb::try_cast(plain, wide)) return false;
        // A long double can be beyond a double's range too.
        if ((wide == 0 || std::isinf(wide)) && !plain.equal(nb::float_(wide))) return false;
        double const magnitude = std::abs(wide);
        if (std::isfinite(wide) && magnitude > 0 &&
            (magnitude > std::numeric_limits<T>::max() || magnitude < std::numeric_limits<T>::denorm_min()))
            return false;
        value = static_cast<T>(wide);
        return true;
    } else {
        return nb::try_cast(plain, value, false);
    }
}

}  // namespace isotach::detail
