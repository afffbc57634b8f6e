// The backend that a sweep's sources are compiled for, and how they tell the timed program's jobs from others.
// A problem is a class template on the backend, with a constructor from a backend and a shape, and `step()`.
#pragma once

#include <isotach/isotach.hpp>
#include <type_traits>

namespace perftests::plans {

namespace iso = isotach;

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif

/// A run with bundles takes the program through a stand-in.
template <auto const& Program, class Taken>
inline constexpr bool is_program = std::is_same_v<Taken, std::remove_cvref_t<decltype(Program)>>;

template <auto const& Program, auto const& Inner, class Outputs, class Inputs>
inline constexpr bool is_program<Program, iso::detail::program_on_components<Inner, Outputs, Inputs>> =
    is_program<Program, std::remove_cvref_t<decltype(Inner)>>;

template <auto const& Program, class ProgramGraph>
inline constexpr bool captures = false;

template <auto const& Program, auto const& Taken, class Domain, int Arguments>
inline constexpr bool captures<Program, iso::detail::captured_graph<Taken, Domain, Arguments>> =
    is_program<Program, std::remove_cvref_t<decltype(Taken)>>;

template <auto const& Program, class Job>
concept job_of = captures<Program, typename Job::program::captured>;

}  // namespace perftests::plans
