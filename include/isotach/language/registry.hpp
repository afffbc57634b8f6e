// The way back from a trace, which is a value that a graph can hold, to the type of its body.
//
// Naming a body's trace defines a friend function whose return type is the body, and which is found by the trace's
// address. So a program is captured in one pass over plain values, with no list of types to merge, and its variables
// all have one type: loops such as `u = step(u)` work.
#pragma once

#include <isotach/language/trace.hpp>

#include <type_traits>

namespace isotach::detail {

// The friend is meant to be no template.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1301
#endif

template <auto Trace>
struct body_key {
    friend constexpr auto registered_body(body_key);
};

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <class Body, class Domain, int Arity>
struct registration {
    static constexpr body_trace<Domain::rank> const* trace = &trace_of<Body, Domain, Arity>;

    friend constexpr auto registered_body(body_key<&trace_of<Body, Domain, Arity>>) {
        return std::type_identity<Body>{};
    }
};

template <auto Trace>
using body_with = typename decltype(registered_body(body_key<Trace>{}))::type;

}  // namespace isotach::detail
