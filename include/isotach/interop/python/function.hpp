// The routines of one name as a Python function.
#pragma once

#include <isotach/interop/python/arguments.hpp>
#include <isotach/interop/python/keep_alive.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <string>
#include <utility>
#include <vector>

namespace isotach::detail {

class python_function {
public:
    /// `mark` is null for a routine without GPU code.
    void add(routine made, stream_marker mark) {
        if (mark != nullptr) mark_stream_ = mark;
        require_keywords(made);
        auto const is_alike = [](foreign_parameter const& a, foreign_parameter const& b) {
            return a.name == b.name && a.use == b.use && is_passed(a) == is_passed(b);
        };
        auto const has_same_arrays = [](foreign_parameter const& a, foreign_parameter const& b) {
            return a.rank == b.rank && (a.rank == 0 || a.element == b.element);
        };
        for (routine const& earlier : overloads_)
            if (!std::ranges::equal(earlier.parameters, made.parameters, is_alike) ||
                std::ranges::equal(earlier.parameters, made.parameters, has_same_arrays))
                refuse(made.site,
                       "routines called %s need the same parameters, but for the element type or rank of an array",
                       made.name.c_str());
        overloads_.push_back(std::move(made));
    }

    nb::object operator()(nb::args const& positional, nb::kwargs const& named) const {
        try {
            return call(positional, named);
        } catch (wrong_type const& thrown) {
            throw nb::type_error(thrown.what());
        } catch (out_of_memory const& thrown) {
            PyErr_SetString(PyExc_MemoryError, thrown.what());
            throw nb::python_error();
        } catch (error const& thrown) {
            throw nb::value_error(thrown.what());
        }
    }

    /// For `help` and nanobind's generator of stubs.
    std::string signature() const {
        std::string text = "def " + overloads_.front().name + "(", options, results;
        for (std::size_t n = 0; n < overloads_.front().parameters.size(); ++n) {
            foreign_parameter const& first = overloads_.front().parameters[n];
            bool const may_be_array =
                std::ranges::any_of(overloads_, [&](auto& each) { return each.parameters[n].is_array(); });
            char const* const numbers[] = {"int", "int", "float", "bool"};
            std::string const type = may_be_array || first.use == intent::communicator
                                         ? "object"
                                         : numbers[static_cast<int>(first.element.kind)];
            if (is_passed(first)) text += first.name + ": " + type + ", ";
            if (may_be_array) options += first.name + "_lower: dict[str, int] | None = None, ";
            if (!first.is_array() && first.is_written()) results += (results.empty() ? "" : ", ") + type;
        }
        return text + "*, domain: dict[str, range] | None = None, lower: dict[str, int] | None = None, " + options +
               "stream: object = None) -> " +
               (results.empty()                          ? "None"
                : results.find(',') == std::string::npos ? results
                                                         : "tuple[" + results + "]");
    }

    /// A line for each overload.
    std::string description() const {
        std::string text;
        char const* const intents[] = {"in", "out", "inout"};
        for (routine const& each : overloads_)
            for (foreign_parameter const& declared : each.parameters) {
                text += declared.name + ": ";
                text += declared.use == intent::communicator
                            ? "communicator"
                            : intents[static_cast<int>(declared.use)] +
                                  (" " + dlpack::name_of(dlpack::type_of(declared.element)));
                if (declared.is_array()) text += "[" + borrowed_array::listed(declared) + "]";
                text += &declared == &each.parameters.back() ? "\n" : "; ";
            }
        return text;
    }

private:
    static void require_keywords(routine const& made) {
        std::vector<std::string> taken;
        for (foreign_parameter const& each : made.parameters) {
            taken.push_back(each.name);
            if (each.is_array()) taken.push_back(each.name + "_lower");
        }
        for (std::string const& name : taken)
            if (name == "domain" || name == "lower" || name == "stream" || std::ranges::count(taken, name) > 1)
                refuse(made.site, "%s would have two arguments called %s; rename the parameter", made.name.c_str(),
                       name.c_str());
    }

    nb::object call(nb::args const& positional, nb::kwargs const& named) const {
        routine const* chosen = &overloads_.front();
        python_arguments given(*chosen);
        try {
            given.take(*chosen, positional, named);
            if (overloads_.size() > 1)
                chosen =
                    &*std::ranges::max_element(overloads_, {}, [&](routine const& each) { return given.fit(each); });
            given.bind(*chosen);
        } catch (...) {
            given.call.failure = std::current_exception();
        }
        std::exception_ptr failure;
        try {
            nb::gil_scoped_release const released;
            (*chosen)(given.call);
        } catch (...) {
            failure = std::current_exception();
        }
        // A body that throws may have queued work before.
        if (mark_stream_ != nullptr && given.call.device >= 0 && !given.call.failure && (failure || !given.call.waits))
            keep_arrays(given, chosen->site, failure);
        if (failure) std::rethrow_exception(failure);
        return given.results(*chosen);
    }

    /// The call's own failure comes before one of this.
    void keep_arrays(python_arguments const& given, call_site site, std::exception_ptr& failure) const {
        try {
            if (auto const wait = mark_stream_(given.call, site)) keep_until(wait, given.capsules());
        } catch (...) {
            if (!failure) failure = std::current_exception();
        }
    }

    std::vector<routine> overloads_;
    stream_marker mark_stream_ = nullptr;
};

}  // namespace isotach::detail
