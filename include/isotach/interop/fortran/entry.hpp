// What a generated `extern "C"` function does: it finds its routine, calls it, and turns an exception into `stat` and
// `errmsg`, or into an `error stop`.
#pragma once

#include <isotach/interop/fortran/descriptors.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <new>
#include <span>
#include <vector>

namespace isotach::detail {

/// `Module` is generated. It names the `descriptor` and its `character` type, and has `define` and `stop`.
template <class Module>
class fortran_entries {
public:
    using descriptor = typename Module::descriptor;

    template <std::uint64_t Code, std::size_t Count>
    static void call(char const* name, fortran_argument<descriptor> const (&arguments)[Count],
                     fortran_options<descriptor> const& options) noexcept {
        char message[4096];
        int status = 0;
        try {
            static fortran_routine const& called = find(Code);
            std::array<foreign_argument, Count> values{};
            run(called, arguments, options, values);
        } catch (...) {
            status = describe_failure(name, message);
        }
        if (options.stat != nullptr) *options.stat = status;
        if (status == 0) return;
        std::size_t const length = std::strlen(message);
        if (options.stat == nullptr) return Module::stop(message, static_cast<int>(length));
        if (!is_string(options.errmsg)) return;
        std::memset(options.errmsg->base_addr, ' ', options.errmsg->elem_len);
        std::memcpy(options.errmsg->base_addr, message, min_of<std::size_t>(length, options.errmsg->elem_len));
    }

private:
    static fortran_routine const& find(std::uint64_t code) {
        // Never destroyed, since one thread may stop the program while others are in a call.
        static auto const& routines = *new std::vector<fortran_routine>(routines_of(Module::define));
        for (fortran_routine const& each : routines)
            if (each.code() == code) return each;
        throw error(
            "isotach: the C++ library no longer has this routine with these parameters; generate the Fortran "
            "module again");
    }

    static void run(fortran_routine const& called, fortran_argument<descriptor> const* arguments,
                    fortran_options<descriptor> const& options, std::span<foreign_argument> values) {
        foreign_call call;
        call.arguments = values;
        try {
            read_call(called, arguments, options, call);
            called.prepare(call);
        } catch (...) {
            call.failure = std::current_exception();
        }
        called.run(call);
    }

    /// Of the exception that is being handled. Returns `stat`.
    template <std::size_t Size>
    [[gnu::cold]] static int describe_failure(char const* name, char (&message)[Size]) {
        auto const note = [&](char const* cause, int status) {
            std::snprintf(message, Size, "%s: %s", name, cause);
            return status;
        };
        try {
            throw;
        } catch (out_of_memory const& thrown) {
            return note(thrown.what(), 2);
        } catch (std::bad_alloc const&) {
            return note("out of memory", 2);
        } catch (std::exception const& thrown) {
            return note(thrown.what(), 1);
        } catch (...) {
            return note("an exception that is no std::exception", 1);
        }
    }

    static bool is_string(descriptor const* given) {
        return given != nullptr && given->base_addr != nullptr && given->rank == 0 && given->type == Module::character;
    }
};

}  // namespace isotach::detail
