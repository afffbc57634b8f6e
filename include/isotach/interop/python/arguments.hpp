// The arguments of one Python call: which object stands for which parameter, and what it holds.
#pragma once

#include <isotach/interop/python/borrowed.hpp>
#include <isotach/interop/python/coordinates.hpp>
#include <isotach/interop/python/keywords.hpp>
#include <isotach/interop/python/numbers.hpp>
#include <isotach/interop/routine.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace isotach::detail {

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
            bool const is_array = is_passed(declared) && !is_scalar(each.object);
            if (declared.use != intent::communicator && is_array != declared.is_array()) break;
            if (declared.is_array()) {
                dlpack::tensor const& found = borrow(each, declared, candidate.site).tensor();
                if (found.type != dlpack::type_of(declared.element) || found.rank != declared.rank) break;
            }
            ++n;
        }
        return n;
    }

    /// Leaves the call ready to be made.
    void bind(routine const& chosen) {
        std::vector<labelled_array> labelled;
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
                if (array.has_coordinates()) labelled.push_back({given_[n].object, n, &declared});
                read_own_lower(given_[n].lower, declared, bound_[n], chosen.site);
            } else if (declared.use != intent::communicator) {
                take_number(n, declared, chosen.site);
            }
        }
        if (!call.waits && call.device < 0)
            refuse(chosen.site, "a stream is for arrays on a GPU; these are on the host");
        read_lower(lower_, leader, call.lower, chosen.site);
        read_domain(domain_, leader, call, chosen.site);
        call.last_is_fastest = is_last_fastest(bound_[chosen.first_array], leader.rank);
        if (labelled.size() > 1) call.alignments = alignments_ = align_by_coordinates(labelled, chosen.site);
        chosen.prepare(call);
        require_agreeing_coordinates(labelled, call, chosen.site);
    }

    /// What keeps the arrays' elements alive.
    nb::list capsules() const {
        nb::list all;
        for (slot const& each : given_)
            if (each.array.is_borrowed()) all.append(each.array.capsule());
        return all;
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
        if (key == "stream") return read_stream(value, call, any.site);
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

    void take_number(std::size_t n, foreign_parameter const& declared, call_site site) {
        slot& each = given_[n];
        bound_[n].data = each.number;
        if (is_passed(declared))
            with_element(declared.element, [&](auto value) {
                if (!read_number(each.object, value)) {
                    char const* const cause = is_scalar(each.object) ? lost_from_scalar(each.object) : nullptr;
                    refuse<wrong_type>(site, "%s must be a number that fits %s; found %.100s%s", declared.name.c_str(),
                                       dlpack::name_of(dlpack::type_of(declared.element)).c_str(),
                                       nb::repr(each.object).c_str(), cause != nullptr ? cause : "");
                }
                std::memcpy(each.number, &value, sizeof value);
            });
    }

    std::vector<slot> given_;
    std::vector<foreign_argument> bound_;
    std::vector<alignment_by_coordinates> alignments_;
    nb::handle domain_, lower_;
};

}  // namespace isotach::detail
