// The arguments of one Python call: which object stands for which parameter, and what it holds.
#pragma once

#include <isotach/interop/python/borrowed.hpp>
#include <isotach/interop/routine.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace isotach::detail {

/// Calls `visit` with a value of that type.
template <class Visit>
void with_element(element_type element, Visit const& visit) {
    using all = mp::mp_list<double, float, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                            std::uint16_t, std::uint32_t, std::uint64_t>;
    mp::mp_for_each<all>([&](auto zero) {
        if (element == element_type_of<decltype(zero)>) visit(zero);
    });
}

/// A number that the body only writes is the call's result, and no argument.
inline bool is_passed(foreign_parameter const& declared) { return declared.is_array() || declared.use != intent::out; }

class python_arguments {
public:
    /// All overloads have the names of `any`.
    explicit python_arguments(routine const& any) : given_(any.parameters.size()), bound_(any.parameters.size()) {
        call.arguments = bound_;
    }

    foreign_call call;

    /// Sorts the objects out. The communicator comes first, so that other ranks hear of any later mistake.
    void take(routine const& any, nb::args const& positional, nb::kwargs const& named) {
        auto const& declared = any.parameters;
        std::size_t used = 0;
        for (std::size_t n = 0; n < declared.size(); ++n)
            if (is_passed(declared[n]) && used < positional.size()) given_[n].object = positional[used++];
        if (any.join_ranks != nullptr) take_communicator(any, named);
        if (used < positional.size())
            refuse<wrong_type>(any.site, "%s takes %zu positional arguments, but got %zu", any.name.c_str(), used,
                               positional.size());
        for (auto const& [key, value] : named) take_keyword(any, nb::str(key).c_str(), value);
        for (std::size_t n = 0; n < declared.size(); ++n)
            if (is_passed(declared[n]) && !given_[n].object.is_valid())
                refuse<wrong_type>(any.site, "%s needs the argument %s", any.name.c_str(), declared[n].name.c_str());
    }

    /// How many of its parameters, from the first on, have the right type and rank.
    std::size_t fit(routine const& candidate) {
        std::size_t n = 0;
        for (foreign_parameter const& declared : candidate.parameters) {
            slot& each = given_[n];
            bool const is_array = is_passed(declared) && !is_number(each.object);
            if (declared.use != intent::communicator && is_array != declared.is_array()) break;
            if (declared.is_array()) {
                dlpack::tensor const& found = borrow(each, declared, candidate.site).tensor();
                if (found.type != dlpack::type_of(declared.element) || found.rank != declared.rank) break;
            }
            ++n;
        }
        return n;
    }

    void bind(routine const& chosen) {
        foreign_parameter const& leader = chosen.parameters[chosen.first_array];
        for (std::size_t n = 0; n < given_.size(); ++n) {
            foreign_parameter const& declared = chosen.parameters[n];
            if (declared.is_array()) {
                borrowed_array const& array = borrow(given_[n], declared, chosen.site);
                array.bind(declared, bound_[n], chosen.site);
                if (n == chosen.first_array) call.device = array.device();
                if (array.device() != call.device)
                    refuse(chosen.site, "%s must be where %s is, %s, but is %s", declared.name.c_str(),
                           leader.name.c_str(), place(call.device).c_str(), place(array.device()).c_str());
                require_same_directions(chosen, n);
                read_lower(given_[n].lower, declared, bound_[n].lower, chosen.site);
            } else if (declared.use != intent::communicator) {
                read_number(n, declared, chosen.site);
            }
        }
        if (!call.waits && call.device < 0)
            refuse(chosen.site, "a stream is for arrays on a GPU; these are on the host");
        read_lower(lower_, leader, call.lower, chosen.site);
        read_domain(leader, chosen.site);
        call.last_is_fastest = is_last_fastest(bound_[chosen.first_array], leader.rank);
    }

    /// Nothing, the one number that the body wrote, or a tuple of them.
    nb::object results(routine const& chosen) const {
        nb::list all;
        for (std::size_t n = 0; n < given_.size(); ++n)
            if (auto const& declared = chosen.parameters[n]; !declared.is_array() && declared.is_written())
                with_element(declared.element, [&](auto value) {
                    std::memcpy(&value, given_[n].number, sizeof value);
                    all.append(value);
                });
        if (all.size() > 1) return nb::tuple(all);
        return all.size() == 1 ? nb::object(all[0]) : nb::none();
    }

private:
    struct slot {
        nb::handle object, lower;
        borrowed_array array;
        alignas(8) std::byte number[8];
    };

    /// NumPy's scalars and arrays without dimensions count.
    static bool is_number(nb::handle given) {
        if (PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr())) return true;
        return nb::hasattr(given, "item") && nb::getattr(given, "ndim", nb::none()).equal(nb::int_(0));
    }

    static std::string place(int device) { return device < 0 ? "on the host" : "on GPU " + std::to_string(device); }

    /// An axis of one point says nothing, and C's order is the usual one.
    static bool is_last_fastest(foreign_argument const& array, int rank) {
        int first = 0, last = rank - 1;
        while (first < last && array.sizes[first] < 2) ++first;
        while (first < last && array.sizes[last] < 2) --last;
        auto const magnitude = [](index stride) {
            return stride < 0 ? 0 - std::uint64_t(stride) : std::uint64_t(stride);
        };
        return first == last ? last > 0 : magnitude(array.strides[last]) <= magnitude(array.strides[first]);
    }

    borrowed_array const& borrow(slot& each, foreign_parameter const& declared, call_site site) const {
        if (!each.array.is_borrowed()) each.array.borrow(each.object, declared, call.stream, site);
        return each.array;
    }

    /// Coordinates are not matched, but latitudes that run the other way would turn a result upside down.
    void require_same_directions(routine const& chosen, std::size_t n) const {
        foreign_parameter const& declared = chosen.parameters[n];
        for (int axis = 0; axis < declared.rank; ++axis) {
            char const* const dimension = declared.dimensions[axis];
            int const own = given_[n].array.direction(dimension);
            for (std::size_t earlier = 0; own != 0 && earlier < n; ++earlier)
                if (given_[earlier].array.direction(dimension) == -own)
                    refuse(chosen.site,
                           "the coordinates of %s and %s run opposite ways along %s; reverse one with isel",
                           chosen.parameters[earlier].name.c_str(), declared.name.c_str(), dimension);
        }
    }

    void take_communicator(routine const& any, nb::kwargs const& named) {
        char const* const name = any.parameters.back().name.c_str();
        nb::handle const given = given_.back().object.is_valid() ? given_.back().object
                                                                 : nb::handle(PyDict_GetItemString(named.ptr(), name));
        int handle = 0;
        if (!given.is_valid() || !nb::hasattr(given, "py2f") || !nb::try_cast(given.attr("py2f")(), handle))
            refuse<wrong_type>(any.site, "%s needs the argument %s, a communicator of mpi4py", any.name.c_str(), name);
        bound_.back().data = std::memcpy(given_.back().number, &handle, sizeof handle);
    }

    void take_keyword(routine const& any, std::string_view key, nb::handle value) {
        if (key == "stream") return read_stream(value, any.site);
        nb::handle* target = key == "domain" ? &domain_ : key == "lower" ? &lower_ : nullptr;
        for (std::size_t n = 0; n < given_.size(); ++n) {
            foreign_parameter const& declared = any.parameters[n];
            if (!key.starts_with(declared.name) || !is_passed(declared)) continue;
            std::string_view const rest = key.substr(declared.name.size());
            if (rest.empty()) target = &given_[n].object;
            if (rest == "_lower") target = &given_[n].lower;
        }
        if (target == nullptr || target->is_valid())
            refuse<wrong_type>(any.site, "%s got %s argument %.*s", any.name.c_str(),
                               target == nullptr ? "the unknown" : "two values for the", int(key.size()), key.data());
        *target = value;
    }

    /// A handle, a stream of CuPy or PyTorch, or whatever follows CUDA's stream protocol.
    void read_stream(nb::handle given, call_site site) {
        if (given.is_none()) return;
        nb::object const handle = nb::hasattr(given, "cuda_stream") ? given.attr("cuda_stream")
                                  : nb::hasattr(given, "ptr")       ? given.attr("ptr")
                                  : nb::hasattr(given, "__cuda_stream__")
                                      ? nb::object(given.attr("__cuda_stream__")()[1])
                                      : nb::borrow(given);
        std::uintptr_t address = 0;
        if (!nb::try_cast(handle, address, false))
            refuse<wrong_type>(site, "stream must be a CUDA stream or its handle; found %s", nb::repr(given).c_str());
        std::memcpy(static_cast<void*>(&call.stream), &address, sizeof address);
        call.waits = false;
    }

    void read_number(std::size_t n, foreign_parameter const& declared, call_site site) {
        slot& each = given_[n];
        bound_[n].data = each.number;
        if (is_passed(declared))
            with_element(declared.element, [&](auto value) {
                if (!read_exactly(each.object, value))
                    refuse<wrong_type>(site, "%s must be a number that fits %s; found %.100s", declared.name.c_str(),
                                       dlpack::name_of(dlpack::type_of(declared.element)).c_str(),
                                       nb::repr(each.object).c_str());
                std::memcpy(each.number, &value, sizeof value);
            });
    }

    /// A real may be rounded, but nothing is cut to an integer.
    template <class T>
    static bool read_exactly(nb::handle given, T& value) {
        if (!is_number(given)) return false;
        bool const is_plain = PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr());
        return nb::try_cast(is_plain ? nb::borrow(given) : given.attr("item")(), value, real<T>);
    }

    /// Calls `read(axis, value)` for each entry of a dict by dimension.
    template <class Read>
    static void read_by_dimension(nb::handle given, char const* what, foreign_parameter const& array, call_site site,
                                  Read const& read) {
        if (!given.is_valid() || given.is_none()) return;
        bool is_valid = nb::isinstance<nb::dict>(given);
        if (is_valid)
            for (auto const& [key, value] : nb::borrow<nb::dict>(given)) {
                int const axis = axis_named(array.dimensions, nb::str(key).c_str());
                is_valid = is_valid && axis >= 0 && read(axis, value);
            }
        if (!is_valid)
            refuse(site, "%s of %s (%s); found %.200s", what, array.name.c_str(), borrowed_array::listed(array).c_str(),
                   nb::repr(given).c_str());
    }

    static bool read_index(nb::handle given, index& value) { return read_exactly(given, value) && value != no_index; }

    static void read_lower(nb::handle given, foreign_parameter const& array, foreign_indices& lower, call_site site) {
        read_by_dimension(given, "lower bounds must be a dict of integers, by the dimensions", array, site,
                          [&](int axis, nb::handle value) { return read_index(value, lower[axis]); });
    }

    void read_domain(foreign_parameter const& leader, call_site site) {
        // A range such as range(1, -1) is meant as a slice, and not as empty.
        auto const read_range = [&](int axis, nb::handle value) {
            return PyRange_Check(value.ptr()) && value.attr("step").equal(nb::int_(1)) &&
                   read_index(value.attr("start"), call.lo[axis]) && read_index(value.attr("stop"), call.hi[axis]) &&
                   (call.hi[axis] >= 0 || call.lo[axis] < 0);
        };
        read_by_dimension(domain_,
                          "domain must be a dict of range(lo, hi), which never counts from the end, by the dimensions",
                          leader, site, read_range);
    }

    std::vector<slot> given_;
    std::vector<foreign_argument> bound_;
    nb::handle domain_, lower_;
};

}  // namespace isotach::detail
